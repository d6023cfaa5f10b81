"""python failing.py FLAG PROGRAM ...: runs engagecut, whose estimator fails once whenever FLAG appears."""

import runpy
import sys
from pathlib import Path

from engagecut.models.estimator import Estimator

flag, see = Path(sys.argv[1]), Estimator.see


def see_or_fail(estimator, picture):
    if flag.exists():
        flag.unlink()
        raise RuntimeError("scripted")
    see(estimator, picture)


Estimator.see, sys.argv = see_or_fail, sys.argv[2:]
runpy.run_path(sys.argv[0], run_name="__main__")
