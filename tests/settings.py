import atexit
import os
import shutil
import tempfile

# Tests never see the user's own data, database or queue.
for name in ("DATABASE_URL", "REDIS_URL"):
    os.environ.pop(name, None)
os.environ["WATTWARD_DATA_DIR"] = tempfile.mkdtemp(prefix="wattward-tests-")
atexit.register(shutil.rmtree, os.environ["WATTWARD_DATA_DIR"], ignore_errors=True)
if os.environ.get("WATTWARD_TEST_DATABASE_URL"):
    os.environ["DATABASE_URL"] = os.environ["WATTWARD_TEST_DATABASE_URL"]

from energy.site.settings import *  # noqa: E402, F403
from energy.site.settings import DATA_DIR, DATABASES  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
