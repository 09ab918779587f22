"""Reading a class: everyone gets a row of their own, with their own files."""

import unicodedata
import zipfile
from datetime import UTC, datetime

import pytest

from gradekit.classroom.downloads.exports import looks_like_class, read_class
from gradekit.model.errors import UsageError
from sample_exports import LAYOUTS, export, metadata_entry, write_folder, write_zip


@pytest.fixture(params=["folder", "zip"])
def pack(request, tmp_path):
    if request.param == "zip":
        return lambda files: write_zip(tmp_path / "download.zip", files)
    return lambda files: write_folder(tmp_path / "download", files)


def rows_of(path, **options):
    return {row.student.id: row for row in read_class(path, **options).submissions}


def contents(row):
    found = {}
    for file in row.files:
        with file.open() as stream:
            found[file.name] = stream.read().decode()
    return found


@pytest.mark.parametrize("wrapper", ["", "week 3/"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_each_student_their_files(pack, layout, wrapper):
    uploads = [{"submission.py": "one"}, {"submission.py": "two", "my_2_3_notes.txt": "notes"}]
    files = {wrapper + name: content for name, content in export(layout, uploads).items()}
    path = pack({**files, "__MACOSX/._x": "", ".DS_Store": ""})
    assert {id: contents(row) for id, row in rows_of(path).items()} == {"1": uploads[0], "2": uploads[1]}
    assert looks_like_class(path)


def test_oddments_beside_an_export_do_not_hide_it(tmp_path):
    files = {**export("gradescope", [{"a.py": ""}] * 2), "notes.txt": "", "../up.py": "", "/top/a.py": ""}
    rows = rows_of(write_zip(tmp_path / "a.zip", files))
    assert {id: len(row.files) for id, row in rows.items()} == {
        "1": 1,
        "2": 1,
        "notes.txt": 1,
        "../up.py": 0,
        "/top/a.py": 0,
    }


def test_a_folder_of_clutter_is_still_a_student(pack):
    rows = rows_of(pack({"s1.py": "", "s2/.ipynb_checkpoints/a.ipynb": ""}))
    assert rows["s2"].problem == "The folder is empty."


def test_a_folder_that_holds_only_the_download(tmp_path):
    write_zip(tmp_path / "submissions.zip", export("canvas", [{"a.py": ""}, {"a.py": ""}]))
    assert list(rows_of(tmp_path)) == ["1", "2"]


def test_plain_ids_lose_their_extension_unless_they_would_collide(pack):
    names = [
        "s1.py",
        "s.two.ipynb",
        "s3.py.txt",
        "s4.zip",
        "s5.py",
        "s5.ipynb",
        "s6.py",
        "s6/a.py",
        "s.x/a.py",
    ]
    rows = rows_of(pack(dict.fromkeys(names, "")))
    assert set(rows) == {"s1", "s.two", "s3", "s4", "s5.py", "s5.ipynb", "s6.py", "s6", "s.x"}
    assert "2 entries are named s5" in rows["s5.py"].remarks[0]


def test_a_class_of_one_keeps_its_student(pack):
    assert list(rows_of(pack({"sample1/submission.py": "", "sample1/helper.py": ""}))) == ["sample1"]


def test_names_that_only_resemble_canvas_are_not_merged(pack):
    assert set(rows_of(pack({"hw_1_2026_a.py": "", "hw_1_2026_b.py": ""}))) == {"hw_1_2026_a", "hw_1_2026_b"}


def test_two_exports_side_by_side_are_not_taken_for_two_students(pack):
    files = export("moodle", [{"a.py": ""}, {"a.py": ""}])
    rows = rows_of(pack({f"{section}/{name}": "" for section in "AB" for name in files}))
    assert ["whole Moodle export" in row.problem for row in rows.values()] == [True, True]


def test_gradescope_groups_gaps_and_damage(pack):
    metadata = "...\n".join(
        [
            metadata_entry(1, ["0042", 43], "2026-02-27 06:58:05.746365000 -08:00"),
            "submission_2:\n  :submitters:\n  - :name: !binary |-\n      5qC35pys\n"
            "    :sid: \n    :email: &1 sample2@example.edu\n  :history:\n  - !ruby/object:X {a: *1}\n",
            metadata_entry(3, [44]),
            "submission_4:\n  :submitters: [unclosed\n",
            metadata_entry(6, [45]),
            metadata_entry(7, [45]),
        ]
    )
    files = {f"submission_{n}/submission.py": str(n) for n in (1, 2, 4, 5, 6, 7)}
    rows = rows_of(pack({**files, "submission_metadata.yml": metadata}))
    assert {id: contents(row).get("submission.py") for id, row in rows.items()} == {
        **{"0042": "1", "43": "1", "sample2@example.edu": "2", "44": None},
        **{"submission_4": "4", "submission_5": "5", "45~1": "6", "45~2": "7"},
    }
    assert rows["43"].submitted == datetime(2026, 2, 27, 14, 58, 5, 746365, UTC)
    assert rows["sample2@example.edu"].student.name == "样本"
    assert "no such folder" in rows["44"].problem
    assert "does not say whose" in rows["submission_5"].remarks[0]
    assert "2 submissions have the id 45" in rows["45~1"].remarks[0]


def test_canvas_late_anonymous_typed_and_stray(pack):
    names = [
        *("sample_LATE_42_9001_submission-1.py", "sample_43_9002_a_1_2_b.py", "样本_44_text.html"),
        *("LATE_anon_aB3x9_9003_submission.py", "12345_46_9004_submission.py", "notes.txt"),
    ]
    rows = rows_of(pack(dict.fromkeys(names, "")))
    assert {id: (list(contents(row)), row.marked_late) for id, row in rows.items()} == {
        "42": (["submission-1.py"], True),
        "43": (["a_1_2_b.py"], False),
        "44": ([], False),
        "46": (["submission.py"], False),
        "anon_aB3x9": (["submission.py"], True),
        "notes.txt": (["notes.txt"], False),
    }
    assert "typed text" in rows["44"].problem
    assert "not a name that Canvas gives" in rows["notes.txt"].remarks[0]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["team_1_4242_9001_submission.py"], {"4242": ["submission.py"]}),
        (["team_1_LATE_4242_9001_a.py", "team_2_4243_text.html"], {"4242": ["a.py"], "4243": []}),
        (["team_1_4242_9001_a.py", "team_1_4242_9002_b.py"], {"4242": ["a.py", "b.py"]}),
        (["team_101_42_9001_a.py", "sample_43_9002_a.py"], {"42": ["a.py"], "43": ["a.py"]}),
        (["sample_42_9001_2026_hw.py", "other_43_9002_a.py"], {"42": ["2026_hw.py"], "43": ["a.py"]}),
        (["sample_42_9001_3_hw.py"], {"42": ["3_hw.py"]}),
        (["sample_4242_9001_12345678_hw.py"], {"4242": ["12345678_hw.py"]}),
    ],
)
def test_canvas_tells_a_groups_number_from_a_user_and_from_a_files_name(pack, names, expected):
    assert {
        id: list(contents(row)) for id, row in rows_of(pack(dict.fromkeys(names, ""))).items()
    } == expected


def test_moodle_old_flat_typed_and_namesakes(pack):
    names = [
        *("Sample_1_assignsubmission_file_/a.py", "Sample_2_assignsubmission_file/sub/a.py"),
        *("Sample_2_assignsubmission_onlinetext/onlinetext.html", ". Sample_3_assignsubmission_file_a.py"),
        *("Sample_4_assignsubmission_onlinetext/onlinetext.html", "Default group_assignsubmission_file/a.py"),
    ]
    rows = rows_of(pack(dict.fromkeys(names, "")))
    expected = {"1": ["a.py"], "2": ["sub/a.py"], "3": ["a.py"], "4": [], "Default group": ["a.py"]}
    assert {id: list(contents(row)) for id, row in rows.items()} == expected
    assert "online text" in rows["4"].problem


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-8", ["Échantillon"]),
        ("utf-8", ["样本"]),
        ("utf-8", ["样本", "Образец", "عينة", "Mẫu", "नमूना", "표본", "Δείγμα", "דוגמה"]),
        ("cp866", ["Образец Студента Один", "Образец Студента Два", "Пример Работы Три"]),
        ("cp932", ["サンプル学生いち", "サンプル学生に", "見本の学生さん"]),
    ],
)
def test_zip_names_without_a_stated_encoding(tmp_path, encoding, names):
    raw = {
        chr(ord("A") + n) * len(name.encode(encoding)): name.encode(encoding) for n, name in enumerate(names)
    }
    path = write_zip(
        tmp_path / "a.zip", {f"{k}_{n}_assignsubmission_file/a.py": "x" for n, k in enumerate(raw)}
    )
    data = path.read_bytes()
    for placeholder, name in raw.items():
        data = data.replace(placeholder.encode() + b"_", name + b"_")
    path.write_bytes(data)
    assert [(row.student.name, contents(row)) for row in rows_of(path).values()] == [
        (name, {"a.py": "x"}) for name in names
    ]


def test_ids_that_a_disk_would_confuse_get_folders_of_their_own(tmp_path):
    ids = ["Sample", "sample", "é", unicodedata.normalize("NFD", "é"), "a:b", "a?b", "x" * 300, "ok"]
    rows = read_class(write_zip(tmp_path / "a.zip", {f"{id}/a.py": id for id in ids})).submissions
    assert sorted(contents(row)["a.py"] for row in rows) == sorted(ids)
    assert len({unicodedata.normalize("NFD", row.folder.lower()) for row in rows}) == len(ids)
    assert max(len(row.folder) for row in rows) < 255
    assert {"ok", "Sample"} < {row.folder for row in rows}


def test_an_id_from_the_metadata_cannot_leave_its_folder(pack):
    files = {"submission_metadata.yml": metadata_entry(1, ["../../x", ".."]), "submission_1/a.py": ""}
    folders = [row.folder for row in rows_of(pack(files)).values()]
    assert [("/" in folder, folder.startswith(".")) for folder in folders] == [(False, False)] * 2


def test_links_and_empty_folders_have_rows_and_lead_nowhere(tmp_path):
    secret = write_folder(tmp_path / "secret", {"submission.py": "secret"})
    root = write_folder(tmp_path / "class", {"empty/": "", "inner/": "", "fine.py": ""})
    (root / "folder").symlink_to(secret)
    (root / "file.py").symlink_to(secret / "submission.py")
    (root / "inner/submission.py").symlink_to(secret / "submission.py")
    rows = rows_of(root)
    assert [id for id, row in rows.items() if row.files] == ["fine"]
    assert all("is a link" in rows[id].problem for id in ("folder", "file", "inner"))
    assert rows["empty"].problem == "The folder is empty."


def test_links_and_dots_in_a_zip_lead_nowhere(tmp_path):
    path = write_zip(tmp_path / "a.zip", {"fine.py": "", "../up.py": "", "s2/../fine.py": ""})
    link = zipfile.ZipInfo("link.py")
    link.external_attr = 0o120777 << 16
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr(link, "fine.py")
    rows = rows_of(path)
    assert {id: bool(row.problem) for id, row in rows.items()} == {
        "fine": False,
        "../up": True,
        "s2": True,
        "link": True,
    }


def test_staffs_own_paths_are_no_students(tmp_path):
    write_folder(tmp_path, {"s1.py": "", "s2.py": "", "sheet.csv": "", "runs/first/grades.csv": ""})
    assert list(rows_of(tmp_path, leave_out=[tmp_path / "runs/first", tmp_path / "sheet.csv"])) == [
        "s1",
        "s2",
    ]


@pytest.mark.parametrize(
    ("name", "message"), [("absent", "no such file"), ("cut.zip", "complete zip"), ("none", "no submissions")]
)
def test_what_is_no_class_is_refused(tmp_path, name, message):
    write_folder(tmp_path, {"cut.zip": "PK\3\4", "none/": ""})
    with pytest.raises(UsageError, match=message):
        read_class(tmp_path / name)
    assert not looks_like_class(tmp_path / name)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["s1.py", "s2.ipynb"], True),
        (["s1_submission.py", "s2_submission.py"], True),
        (["s1.py", "s2/submission.py"], True),
        (["s1.zip", "s2.zip"], True),
        (["sample_42_9001_submission.py"], True),
        (["submission.py", "helper.py"], False),
        (["submission (1).py", "submission (2).py"], False),
        (["ab_submission.py", "random.py"], False),
        (["work.py", "work.ipynb", "report.pdf"], False),
        (["kit/submission.ipynb", "kit/gradekit/a.py", "kit/subject/b.py", "kit/test_public.py"], False),
    ],
)
def test_a_class_is_told_from_one_student(pack, names, expected):
    assert looks_like_class(pack(dict.fromkeys(names, ""))) is expected
