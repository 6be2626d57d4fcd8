"""The product's settings, with a data folder that no real study lives in."""

import atexit
import os
import shutil
import tempfile

os.environ["ADEQUA_HOME"] = tempfile.mkdtemp(prefix="adequa-tests-")
atexit.register(shutil.rmtree, os.environ["ADEQUA_HOME"], ignore_errors=True)

from evaluation_site.settings import *  # noqa: E402, F403
