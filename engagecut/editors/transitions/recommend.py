"""From clips and a style to choices, and from those to a list, a timeline or a video."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import opentimelineio as otio

from engagecut.editors.export.files import write_timeline
from engagecut.editors.timeline.join import Piece, join_clips, joins_of, sequence_rate
from engagecut.editors.transitions import rules
from engagecut.editors.transitions.catalog import CUT
from engagecut.editors.transitions.choices import MIN_FRAMES, Choice, Option, frames_for, shortlist
from engagecut.editors.transitions.ends import Join, join_between
from engagecut.editors.transitions.reading import read_shots
from engagecut.editors.transitions.shots import Shot
from engagecut.editors.transitions.style import Style
from engagecut.errors import require_extra
from engagecut.files import output_file
from engagecut.progress import Progress, silent


@dataclass(frozen=True)
class Recommendation:
    choices: list[Choice]
    timeline: otio.schema.Timeline

    def write(
        self,
        out: Path,
        progress: Progress,
        inputs: Sequence[Path] = (),
        links: Mapping[Path, str] | None = None,
    ) -> list[str]:
        """Returns notes on what the format could not carry."""
        if out.suffix.lower() != ".json":
            return list(write_timeline(self.timeline, out, progress, inputs=inputs, links=links).notes)
        with output_file(out, inputs) as scratch:
            choices = [choice.model_dump() for choice in self.choices]
            scratch.write_text(json.dumps(choices, indent=2, ensure_ascii=False) + "\n", "utf-8")
        return []


def recommend(
    shots: Sequence[Shot],
    style_name: str,
    style: Style,
    fixed: Mapping[int, str],
    model: Path | None,
    progress: Progress = silent,
) -> Recommendation:
    """Without a `model` the rules choose. `fixed` holds the user's own choices, by join from 1."""
    readings = read_shots(shots, progress)
    joins = [join_between(*pair) for pair in pairwise(readings)]
    if model:
        require_extra("learn", "torch", "A trained transitions model")
        from engagecut.editors.transitions.learned.model import Model

        learned = Model.load(model)
        rankings = learned.rank(readings, learned.style_embedding(style_name, style))
    else:
        rankings = rules.rank(joins, style)

    pieces = [_piece(shot) for shot in shots]
    rate = sequence_rate(pieces)

    def frames(name: str, join: Join) -> int:
        return frames_for(name, join, style.pace, rate)

    def reason(name: str, at: int) -> str:
        if fixed.get(at + 1) == name:
            return "You chose it."
        first = fixed.get(at + 1, rankings[at][0])
        if name == CUT != first and frames(first, joins[at]) < MIN_FRAMES:
            return "One of the shots is too short for a transition."
        if model:
            place = rankings[at].index(name) + 1
            return f"Your trained model ranks it number {place} for the {style_name} style."
        return rules.explain(joins[at], name, style_name, style)

    lists = shortlist(joins, rankings, fixed, frames)
    wanted = [(names[0], frames(names[0], join)) for names, join in zip(lists, joins, strict=True)]
    timeline = join_clips(pieces, wanted)
    choices = [
        Choice(
            join=at + 1,
            outgoing=shots[at].name,
            incoming=shots[at + 1].name,
            transition=name,
            frames=length,
            reason=reason(name, at),
            alternatives=[
                Option(transition=other, frames=frames(other, joins[at]), reason=reason(other, at))
                for other in lists[at]
                if other != name
            ][:2],
        )
        for at, (name, length) in enumerate(joins_of(timeline))
    ]
    return Recommendation(choices, timeline)


def _piece(shot: Shot) -> Piece:
    if shot.info is None:
        return Piece(shot.path, still_s=shot.length_s)
    return Piece(shot.path, shot.frames, shot.frames if shot.between_cuts else None, info=shot.info)
