"""System programs that some tests use. CI installs them all, so there a missing one is a failure."""

import os
import shutil

import pytest


def lacking(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def program(name, path=None):
    return shutil.which(name, path=path) or lacking(f"the program {name}")
