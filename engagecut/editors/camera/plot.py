"""A move's path as curves over time, for a page's chart and as an SVG file."""

from pathlib import Path

import numpy as np

from engagecut.editors.camera import geometry
from engagecut.editors.camera.geometry import PAN, ROLL, TILT, ZOOM
from engagecut.editors.camera.move import Move
from engagecut.files import output_file

_MOST_POINTS = 600
_WIDTH, _ROW, _LEFT = 720, 110, 60


def curves(move: Move) -> tuple[list[float], dict[str, dict[str, list[float]]]]:
    """Times in seconds, and by title the values of the `path` and of the path with its `shake`."""
    frames = np.linspace(0, len(move.path) - 1, min(len(move.path), _MOST_POINTS))
    drawn: dict[str, dict[str, list[float]]] = {}
    for part, track in (("path", move.path), ("shake", move.path + move.shake)):
        track = geometry.sample(track - move.path[0], frames)
        for title, values in {
            "Pan right, % of the width": 100 * track[:, PAN],
            "Tilt up, % of the height": -100 * move.aspect * track[:, TILT],
            "Zoom in, %": 100 * np.expm1(np.minimum(track[:, ZOOM], 20)),
            "Roll clockwise, degrees": np.degrees(track[:, ROLL]),
        }.items():
            drawn.setdefault(title, {})[part] = values.round(3).tolist()
    return (frames / float(move.rate)).round(3).tolist(), drawn


def save_plot(move: Move, out: Path) -> None:
    times, drawn = curves(move)
    xs = np.interp(times, [0, times[-1]], [_LEFT, _WIDTH - 20])
    parts = []
    for row, (title, lines) in enumerate(drawn.items()):
        top, bottom = row * _ROW + 30, (row + 1) * _ROW - 5
        # At least a few units high, so that noise on a still axis looks like nothing.
        low, high = min(-2, *lines["shake"], *lines["path"]), max(2, *lines["shake"], *lines["path"])
        parts.append(f'<text x="{_LEFT}" y="{top - 8}" font-weight="bold">{title}</text>')
        for value, y in ((high, top + 8), (low, bottom)):
            parts.append(f'<text x="{_LEFT - 8}" y="{y}" text-anchor="end">{value:.0f}</text>')
        styles = (
            ("#ccc", 1, np.zeros(len(xs))),
            ("#c2410c", 1, lines["shake"]),
            ("#1d4ed8", 2.5, lines["path"]),
        )
        for colour, width, values in styles:
            points = " ".join(
                f"{x:.1f},{y:.1f}"
                for x, y in zip(xs, np.interp(values, [low, high], [bottom, top]), strict=True)
            )
            parts.append(
                f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="{width}"/>'
            )
    height, key = len(drawn) * _ROW + 30, f"0 to {times[-1]:.1f} s. Thick: the path. Thin: with shake."
    parts.append(f'<text x="{_LEFT}" y="{height - 10}">{key}</text>')
    with output_file(out) as scratch:
        scratch.write_text(
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}" '
            'font-family="sans-serif" font-size="13"><rect width="100%" height="100%" fill="white"/>'
            f"{''.join(parts)}</svg>\n"
        )
