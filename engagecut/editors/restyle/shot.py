"""Restyles one shot of a cut: searches on its middle frame, and offers the looks as suggestions."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from engagecut.editors.contract import Proposal, Suggestion
from engagecut.editors.footage import measure_footage
from engagecut.editors.project import load_project, save_suggestions
from engagecut.editors.ranking import suggestion_of
from engagecut.editors.restyle.api import restyle_into
from engagecut.editors.restyle.request import request_for
from engagecut.editors.restyle.results import Restyled, Variant
from engagecut.editors.spans import frames_of
from engagecut.errors import EngagecutError
from engagecut.files import output_folder
from engagecut.media.images import Photo
from engagecut.media.picking import pick_photos
from engagecut.media.probe import MediaInfo
from engagecut.progress import Progress, silent, span
from engagecut.settings import Settings, load_settings

_OFFERED = 3
_PLACES = (0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95)


def restyle_shot(
    project: str | Path,
    at_s: float,
    attribute: str,
    out: str | Path,
    *,
    settings: Settings | None = None,
    progress: Progress = silent,
    **options: Any,
) -> tuple[Restyled, list[Suggestion]]:
    """Like `restyle`, for the shot that shows at `at_s` in a folder that `suggest` wrote.

    The best three looks that beat the original join that folder's suggestions, for `export` to apply.
    They replace the shot's earlier ones.
    """
    request, opened = request_for(attribute, **options), load_project(Path(project))
    info, frame = opened.media, frame_at(opened.media, at_s)
    with output_folder(Path(out), [info.path]) as scratch:
        begin = 0 if opened.shots else 0.3
        shot = shot_of(
            opened.shots or measure_footage(info, span(progress, 0, begin), sound=False).shots, frame
        )
        result = restyle_into(
            scratch, photos_of(info, shot), request, settings or load_settings(), span(progress, begin, 1)
        )
    added = [suggestion_for(info, shot, result, each) for each in result.variants[:_OFFERED] if each.gain > 0]
    others = [
        each
        for each in opened.suggestions
        if not (added and each.kind == "restyle" and frames_of(each) == shot)
    ]
    first = 1 + max((each.rank for each in others), default=0)
    added = [each.model_copy(update={"rank": rank}) for rank, each in enumerate(added, first)]
    save_suggestions(opened.folder, [*others, *added])
    return result, added


def frame_at(info: MediaInfo, at_s: float) -> int:
    video = info.require_video()
    if not 0 <= at_s < video.frames / video.rate:
        raise EngagecutError(
            f"The cut runs from 0 to {float(video.frames / video.rate):.2f} s. Name a time in it."
        )
    return min(round(at_s * video.rate), video.frames - 1)


def shot_of(shots: Sequence[range], frame: int) -> range:
    return next(shot for shot in shots if frame in shot)


def photos_of(info: MediaInfo, shot: range) -> list[Photo]:
    """The middle frame, then others from all along the shot."""
    photos = pick_photos(info, (shot[int(place * len(shot))] for place in _PLACES))
    return [photos.pop(_PLACES.index(0.5)), *photos]


def suggestion_for(info: MediaInfo, shot: range, result: Restyled, variant: Variant) -> Suggestion:
    proposal = Proposal(
        kind="restyle",
        start_frame=shot.start,
        end_frame=shot.stop,
        cause=f"You asked for this shot to look more “{result.attribute}”.",
        action=f"Apply style {variant.rank} to the whole shot.",
        fit=0,
        edit=variant.edit or {},
    )
    summary = f"{result.verdict(variant)}, on the shot's middle frame. No audience has seen it."
    evidence = {"requested": True, "summary": summary, "gain": variant.gain, "judge": result.judge}
    return suggestion_of(info, proposal, f"restyle-{shot.start}-{variant.rank}", evidence)
