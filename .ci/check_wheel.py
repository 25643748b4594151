"""Builds the wheel, installs it apart from the checkout, and uses it from an empty folder."""

import os
import re
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from urllib.request import urlopen

folder = Path(sys.argv[1])
pip = [sys.executable, "-m", "pip", "--quiet"]
subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, "."], check=True)
venv.create(folder / "venv")
python = folder / "venv/bin/python"
subprocess.run([*pip, "--python", python, "install", "--no-deps", *folder.glob("*.whl")], check=True)
# The dependencies are borrowed. A folder named in a .pth file has its own ignored, so the checkout stays out of reach.
next(folder.glob("venv/lib/*/site-packages")).joinpath("borrowed.pth").write_text(sysconfig.get_path("purelib"))

(folder / "empty").mkdir()
os.chdir(folder / "empty")
os.environ["WATTWARD_DATA_DIR"] = str(folder / "data")
where = subprocess.check_output([python, "-c", "import energy; print(energy.__file__)"], text=True)
assert where.startswith(str(folder)), where

with subprocess.Popen([folder / "venv/bin/wattward", "demo", "--port", "0"], stdout=subprocess.PIPE, text=True) as demo:
    try:
        url = next(found[1] for line in demo.stdout if (found := re.search(r" is at (http://\S+)/", line)))
        for path in ("/healthz", "/login/", "/static/site.css", "/static/plotly/plotly.min.js", "/api/v1/docs/"):
            assert urlopen(url + path).read(), path
    finally:
        demo.send_signal(signal.SIGINT)
assert demo.returncode == 0
assert not list(Path().iterdir())
print("The wheel serves the demo.")
