"""`engagecut.transitions`, which the command calls too."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from engagecut.editors.export.files import SUFFIXES
from engagecut.editors.transitions.catalog import name_of
from engagecut.editors.transitions.choices import Choice
from engagecut.editors.transitions.places import default_model, styles_folder
from engagecut.editors.transitions.recommend import recommend
from engagecut.editors.transitions.shots import STILL_S, gather
from engagecut.editors.transitions.style import find_style
from engagecut.errors import EngagecutError
from engagecut.progress import Progress, silent, span
from engagecut.settings import load_settings

OUTPUTS = (".json", *SUFFIXES)


def transitions(
    clips: str | Path | Iterable[str | Path],
    style: str | Path = "vlog",
    out: str | Path | None = None,
    *,
    shots: bool = False,
    choose: Mapping[int, str] | None = None,
    still_s: float = STILL_S,
    media: str | Path | None = None,
    model: str | Path | bool = True,
    progress: Progress = silent,
    notify: Callable[[str], None] = lambda note: None,
) -> list[Choice]:
    """Recommends a transition for each join, and writes the result to `out` if that is given.

    `clips` are videos, photos and timelines in order; with `shots`, each video is split at its cuts.
    `choose` fixes joins, which count from 1. `model` is a model's file, True for the one that you trained
    if there is one, or False for the rules. `notify` hears what the output's format could not carry.
    """
    settings = load_settings()
    paths = [Path(clip) for clip in ([clips] if isinstance(clips, str | Path) else clips)]
    if out is not None and Path(out).suffix.lower() not in OUTPUTS:
        raise EngagecutError(
            f"We cannot write {Path(out).name}. End its name in one of {', '.join(OUTPUTS)}."
        )
    found = find_style(str(style), styles_folder(settings))
    trained = default_model(settings) if model is True else Path(model) if model else None
    reading = 0.2 if str(out).lower().endswith(".mp4") else 1
    pieces = gather(paths, shots, still_s, Path(media) if media else None, span(progress, 0, reading / 2))
    name = Path(style).stem.lower()
    fixed = {join: name_of(typed) for join, typed in (choose or {}).items()}
    result = recommend(pieces, name, found, fixed, trained, span(progress, reading / 2, reading))
    if out is not None:
        inputs = [*paths, Path(style), *(shot.path for shot in pieces)]
        for note in result.write(Path(out), span(progress, reading, 1), inputs):
            notify(note)
    return result.choices
