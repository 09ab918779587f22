"""The figures in docs/copying.md.

    python tests/classroom/measure_similarity.py real SEED
    python tests/classroom/measure_similarity.py bayes FILE...    (independently written solutions)
    python tests/classroom/measure_similarity.py time FILE...

`real` reads ../shared/real: attempts collected and labelled by Yang Hu, Umair Z. Ahmed, Sergey Mechtaev,
Ben Leong and Abhik Roychoudhury (ASE 2019). They are not in the project.
"""

import ast
import builtins
import gzip
import json
import random
import sys
import time
from collections import Counter
from pathlib import Path

from gradekit.classroom.similarity.fingerprints import Prints, prints_of
from gradekit.classroom.similarity.pairs import SOLUTION, Work, similar_pairs

ROOT = Path(__file__).parents[2]
EXERCISES = ("search", "birthdays", "sort_age")
BUILT_IN = set(dir(builtins))


def disguised(code, rng):
    """With other names, new comments, another layout and the functions in another order."""
    tree = ast.parse(code)
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id not in BUILT_IN:
            node.id += "_2"
        elif isinstance(node, ast.arg):
            node.arg += "_2"
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    rng.shuffle(functions)
    tree.body = [node for node in tree.body if node not in functions] + functions
    return ast.unparse(tree).replace(":\n", ":  # my own work\n")


def edited(code, rng, statements):
    """With so many made-up statements put in at random places."""
    tree = ast.parse(code)
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    for body in (function.body for function in rng.choices(functions, k=statements)):
        body.insert(rng.randint(0, len(body)), ast.parse(f"unused = {rng.randrange(10**6)}").body[0])
    return ast.unparse(tree)


def works_of(texts):
    return [Work(name, name, prints_of(text), frozenset()) for name, text in texts.items()]


def listed(works, given, solution):
    return {frozenset((pair.first, pair.second)) for pair in similar_pairs(works, given, solution)}


def real(name):
    """The reference, and one correct attempt for each set of names: the data does not say who wrote what."""
    exercise = json.loads(gzip.decompress((ROOT.parent / f"shared/real/{name}.json.gz").read_bytes()))
    attempts = {}
    for label, code in exercise["submissions"].items():
        if label.startswith("correct"):
            names = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
            attempts[frozenset(names - BUILT_IN)] = code
    return exercise["reference"], list(attempts.values())


def measure_real(seed):
    rng = random.Random(seed)
    data = {name: real(name) for name in EXERCISES}
    print("different attempts:", {name: len(attempts) for name, (_, attempts) in data.items()})
    for names in [*([name] for name in EXERCISES), EXERCISES]:
        solution = prints_of("\n".join(data[name][0] for name in names))
        largest = min(len(data[name][1]) for name in names)  # without using an attempt twice
        plans = [(3, 50, 1), (10, 50, 1), (largest, 1, 50)]
        for size, classes, copies in plans + ([(300, 1, 50)] if len(names) > 1 else []):
            count = Counter()
            for _ in range(classes):
                columns = [drawn(data[name][1], size, rng) for name in names]
                texts = {str(n): "\n".join(parts) for n, parts in enumerate(zip(*columns, strict=True))}
                works = works_of(texts)
                honest = listed(works, Prints(), solution)
                count["honest pairs"] += sum(SOLUTION not in pair for pair in honest)
                count["honest, with the solution"] += sum(SOLUTION in pair for pair in honest)
                planted = works_of({f"copy {n}": disguised(texts[str(n)], rng) for n in range(copies)})
                found = listed(works + planted, Prints(), solution)
                count["copies"] += copies
                count["found"] += sum({str(n), f"copy {n}"} in found for n in range(copies))
                if size >= largest:
                    ring = works_of({f"ring {n}": disguised(texts["0"], rng) for n in range(40)})
                    found = set().union(*listed(works + ring, Prints(), solution))
                    count["rings of 40 found"] += all(work.id in found for work in ring)
            print("+".join(names), f"{classes} classes of {size}:", dict(count))


def drawn(attempts, size, rng):
    """So many attempts, with repeats only once all have been used."""
    return (rng.sample(attempts, len(attempts)) * (size // len(attempts) + 1))[:size]


def bayes():
    solution = (ROOT / "examples/class/reference/submission.py").read_text()
    return prints_of((ROOT / "starter/submission.py").read_text()), solution


def with_a_third_of(source, code, rng):
    """The code, with a third of the functions that both have taken from the source."""
    theirs, mine = (
        {getattr(node, "name", node): node for node in ast.parse(text).body} for text in (source, code)
    )
    names = sorted(theirs.keys() & mine.keys())
    mine |= {name: theirs[name] for name in rng.sample(names, len(names) // 3)}
    return "\n".join(map(ast.unparse, mine.values()))


def measure_bayes(*paths):
    rng = random.Random(0)
    given, reference = bayes()
    solution = prints_of(reference)
    texts = {path: Path(path).read_text() for path in paths}
    works = works_of(texts)
    crowd = works_of({f"unlike {n}": str(list(range(20 * n, 20 * n + 20))) for n in range(50)})
    for everyone in (works, works + crowd):
        pairs = similar_pairs(everyone, given, solution)
        print(
            f"listed in a class of {len(everyone)}:", [(p.first, p.second, round(p.score, 2)) for p in pairs]
        )

    count = Counter()
    for path in paths:
        copy = works_of({"copy": disguised(texts[path], rng)})
        count["whole"] += {path, "copy"} in listed(works + copy, given, solution)
    for _ in range(30):
        source, copier = rng.sample(paths, 2)
        copy = works_of({copier: disguised(with_a_third_of(texts[source], texts[copier], rng), rng)})
        others = [work for work in works if work.id != copier]
        count["a third, of 30"] += {source, copier} in listed(others + copy, given, solution)
        count["with 50 unlike files"] += {source, copier} in listed(others + copy + crowd, given, solution)
    print("copies found:", dict(count))

    for size in (5, 20, 40, 100):
        ring = works_of({f"ring {n}": edited(texts[paths[0]], rng, 3) for n in range(size)})
        padding = works_of({f"other {n}": edited(texts[paths[1]], rng, 10) for n in range(70)})
        found = listed(works + ring + padding, given, solution)
        members = set().union(*found) & {work.id for work in ring}
        print(f"ring of {size}, each with 3 statements added: {len(members)} listed")
    leak = works_of({f"leak {n}": edited(reference, rng, 3) for n in range(100)})
    found = listed(works + leak, given, solution)
    print("100 edited references:", sum({work.id, SOLUTION} in found for work in leak), "listed")

    for bases in (3, len(paths)):
        variants = {str(n): edited(texts[paths[n % bases]], rng, 10) for n in range(300)}
        copies = {f"copy {n}": disguised(variants[str(n)], rng) for n in range(10)}
        found = listed(works_of(variants | copies), given, solution)
        planted = sum({str(n), f"copy {n}"} in found for n in range(10))
        print(f"300 variants of {bases} programs: {planted} of 10 copies, {len(found) - planted} other pairs")


def measure_time(*paths):
    def seconds(function, *arguments):
        began = time.process_time()
        return function(*arguments), round(time.process_time() - began, 4)

    print("first call, with the import:", seconds(prints_of, "")[1])
    print("dice:", seconds(prints_of, (ROOT / "examples/dice/solution.py").read_text())[1])
    given, reference = bayes()
    solution, taken = seconds(prints_of, reference)
    print("the Bayes reference:", taken)
    rng = random.Random(0)
    bases = [prints_of(Path(path).read_text()) for path in paths]
    for size, ring in [(300, 1), (3000, 1), (3000, 20), (3000, 40)]:
        works = []
        for n in range(size):  # half of each file is its base's, a tenth its own and the rest its ring's
            base = bases[n // ring % len(bases)]
            salts = rng.choices([0, n + 1, (n // ring + 1) << 12], [5, 1, 4], k=len(base.hashes))
            if ring > 1:
                salts = [salt or (n // ring + 1) << 12 for salt in salts]
            hashes = [each ^ salt for each, salt in zip(base.hashes, salts, strict=True)]
            works.append(Work(str(n), str(n), Prints(hashes, base.first_lines, base.last_lines), frozenset()))
        pairs, taken = seconds(similar_pairs, works, given, solution)
        print(f"{size} students in rings of {ring}: {taken} s, {len(pairs)} pairs")


if __name__ == "__main__":
    {"real": measure_real, "bayes": measure_bayes, "time": measure_time}[sys.argv[1]](*sys.argv[2:])
