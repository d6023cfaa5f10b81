"""How often a SIMULATED dip on each shot of a film draws a grade: untouched, and with one shot spoilt.

python -m benchmarks.grading_advice VIDEO
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from engagecut.editors.contract import Finding
from engagecut.editors.footage import look_of, measure_footage
from engagecut.editors.grading.advise import advise
from engagecut.editors.grading.recipe import Recipe
from engagecut.editors.grading.render import render
from engagecut.media.picking import pick_photos
from engagecut.media.probe import probe

FAULTS = {"darker": {"exposure": -1.5}, "flatter": {"contrast": -0.8}, "more": {"temperature": -0.5}}


def main(path: Path) -> None:
    footage = measure_footage(probe(path), sound=False)
    shots = [shot for shot in footage.shots if len(shot) >= footage.media.require_video().rate]
    dips = [Finding(kind="dip", start_frame=shot.start, end_frame=shot.stop, evidence={}) for shot in shots]
    began = time.process_time()
    advice = advise(footage, dips)
    print(f"untouched: {len(advice)} of {len(shots)} shots, in {time.process_time() - began:.2f} CPU s")
    for _, proposal in advice:
        print("  ", proposal.start_frame, proposal.fit, proposal.cause, proposal.action)
    middles = [each.rgb for each in pick_photos(footage.media, (shot[len(shot) // 2] for shot in shots), 128)]
    for word, fault in FAULTS.items():
        found = 0
        for shot, dip, middle in zip(shots, dips, middles, strict=True):
            looks = np.column_stack([footage.colour, footage.contrast, footage.tones])
            looks[shot] = look_of(cv2.cvtColor(render(Recipe.of(fault), middle), cv2.COLOR_RGB2BGR))
            spoilt = replace(footage, colour=looks[:, :3], contrast=looks[:, 3], tones=looks[:, 4:])
            found += any(word in proposal.cause for _, proposal in advise(spoilt, [dip]))
        print(f"{Recipe.of(fault)}: named in {found} of {len(shots)} shots")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
