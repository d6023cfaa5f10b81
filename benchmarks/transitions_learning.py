"""Runs `engagecut train transitions` on a synthetic corpus made from a folder of pictures.

python -m benchmarks.transitions_learning PICTURES [--seed N]
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

from engagecut.media.images import is_image, load_image
from tests.support.server import ENGAGECUT
from tests.transitions.corpus import make_corpus


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="Chooses the pictures and the editor's luck.")
    options = parser.parse_args()
    paths = sorted(filter(is_image, options.pictures.rglob("*")))[50 * options.seed :][:50]
    with tempfile.TemporaryDirectory() as scratch:
        corpus = make_corpus(Path(scratch), [load_image(path, 256).rgb8 for path in paths], 25, options.seed)
        subprocess.run([ENGAGECUT, "train", "transitions", corpus, "--out", corpus / "model.pt"], check=True)


if __name__ == "__main__":
    main()
