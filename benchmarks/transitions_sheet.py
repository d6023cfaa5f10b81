"""Draws the contact sheet of the docs: python -m benchmarks.transitions_sheet FILM SECOND FILM SECOND OUT"""

import sys
from pathlib import Path

import numpy as np
from av import VideoFrame
from PIL import Image, ImageDraw, ImageFont, ImageOps

from engagecut.editors.transitions.catalog import CATALOG, NAMES
from engagecut.editors.transitions.effect import build
from engagecut.media.probe import probe
from engagecut.media.reader import read_frames

FRAMES, SHOWN = 19, (4, 7, 10, 13)
SIZE, TILE, LABEL = (640, 360), (144, 81), 22


def footage(path: str, second: str) -> list[VideoFrame]:
    info = probe(path)
    start = round(float(second) * info.require_video().rate)
    pictures = (
        ImageOps.fit(Image.fromarray(each.rgb()), SIZE) for each in read_frames(info, start, start + FRAMES)
    )
    return [VideoFrame.from_image(picture).reformat(format="yuv420p") for picture in pictures]


def main(first: str, first_s: str, second: str, second_s: str, out: str) -> None:
    outgoing, incoming = footage(first, first_s), footage(second, second_s)
    cell = np.array([len(SHOWN) * (TILE[0] + 2) + 14, TILE[1] + LABEL])
    sheet = Image.new("RGB", tuple(cell * (3, 10) + (0, 6)), "white")
    for index, name in enumerate(NAMES[1:]):
        left, top = cell * divmod(index, 10) + (8, 0)
        ImageDraw.Draw(sheet).text(
            (left, top + 4), f"{name}: {CATALOG[name].title}", "black", ImageFont.load_default(14)
        )
        blend = build(name, *SIZE, FRAMES)
        for place, number in enumerate(SHOWN):
            picture = blend(outgoing[number], incoming[number], number).to_image()
            sheet.paste(
                picture.resize(TILE, Image.Resampling.LANCZOS), (left + place * (TILE[0] + 2), top + LABEL)
            )
    sheet.save(Path(out), quality=78)


if __name__ == "__main__":
    main(*sys.argv[1:])
