#!/usr/bin/env bash
# Gradescope runs this once, with the network, when it builds the image.
set -euo pipefail
root="${AUTOGRADER_DIR:-/autograder}"

if [ "$(id -u)" = 0 ]; then
    if ! python3 -c 'import ctypes, ensurepip; ctypes.CDLL("libseccomp.so.2")' 2>/dev/null; then
        apt-get update
        apt-get install -y python3-venv libseccomp2
    fi
    id gradekit >/dev/null 2>&1 || useradd --system --no-create-home --shell /usr/sbin/nologin gradekit
fi

# Gradescope's own harness needs the system Python left as it is.
python3 -I "$root/source/gradekit/isolation/environment.py" "$root/venv" --or-this-one
"$root/venv/bin/python" -m pip install --quiet --no-cache-dir -r "$root/source/requirements.txt"
"$root/venv/bin/python" -m compileall -q "$root/source"
chmod 700 "$root/source"

# Prepares the sandbox, and fails the build unless the solution earns full marks in this image.
cd "$root/source"
XDG_CACHE_HOME="$PWD/cache" "$root/venv/bin/python" -m gradekit.bundles.autograder rehearse
