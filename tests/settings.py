"""The product's settings, with a data folder that no real study lives in."""

import atexit
import os
import shutil
import tempfile

os.environ["ADEQUA_HOME"] = tempfile.mkdtemp(prefix="adequa-tests-")
# Empty turns Prolific off, so that no test can reach the real one.
os.environ["ADEQUA_PROLIFIC_URL"] = ""
# Tests run side by side, and torch's threads would spin while they wait for a busy core.
os.environ.setdefault("OMP_NUM_THREADS", "1")
atexit.register(shutil.rmtree, os.environ["ADEQUA_HOME"], ignore_errors=True)

from evaluation_site.settings import *  # noqa: E402, F403

JOB_WAIT_SECONDS = 0
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# A file, as in production: threads cannot share an in-memory database.
if not os.environ.get("DATABASE_URL"):
    DATABASES["default"]["TEST"] = {"NAME": f"{os.environ['ADEQUA_HOME']}/test.sqlite3"}  # noqa: F405
else:
    DATABASES["default"]["TEST"] = {"NAME": f"adequa_test_{os.getpid()}"}  # noqa: F405
