"""On a child's PYTHONPATH, this adds the `scripted` kind beside the real ones."""

from pathlib import Path

from engagecut.jobs import kinds

kinds.__path__.append(str(Path(__file__).parent / "kinds"))
