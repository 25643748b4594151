"""Checks that each supported Python can install the pinned versions, from wheels alone. It installs nothing.

pip cannot do this: it reads a package's conditions for the Python that runs it, whatever --python-version says.
"""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

from uv import find_uv_bin

supported = tomllib.loads(Path("pyproject.toml").read_text())["project"]["requires-python"]
first, beyond = map(int, re.findall(r"3\.(\d+)", supported))
pinned = set(re.findall(r"^[\w.-]+==[\w.+]+", Path("constraints.txt").read_text(), re.MULTILINE))
RESOLVE = [find_uv_bin(), "pip", "compile", "pyproject.toml", "--extra=test", "--constraint=constraints.txt"]
RESOLVE += ["--only-binary=:all:", "--python-platform=x86_64-manylinux_2_28", "--system-certs", "--no-progress"]
RESOLVE += ["--no-header", "--no-annotate"]

for minor in range(first, beyond):
    resolved = subprocess.run([*RESOLVE, f"--python-version=3.{minor}.0"], capture_output=True, text=True)
    if resolved.returncode:
        sys.exit(f"Python 3.{minor} does not resolve:\n{resolved.stderr}")
    if loose := set(resolved.stdout.split()) - pinned:
        sys.exit(f"Python 3.{minor} needs packages that constraints.txt does not pin: {', '.join(sorted(loose))}")
    print(f"Python 3.{minor} resolves.")
