"""What a format cannot carry. Each such edit becomes a red marker, a note and an entry in a side file."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engagecut.editors.export.motion import Natives
from engagecut.editors.timeline.model import Cut, Marker
from engagecut.editors.transitions.catalog import CATALOG

_CARRY_CDL = (".otio", ".edl")
_CARRY_KEYFRAMES = (".xml", ".fcpxml")


@dataclass(frozen=True)
class Loss:
    at: int
    frames: int
    kind: str
    text: str
    edit: dict[str, Any]
    files: list[str] = field(default_factory=list)

    @property
    def marker(self) -> Marker:
        return Marker(self.at, self.text, "RED")


def write_losses(cut: Cut, natives: Natives, path: Path) -> list[Loss]:
    """Writes the side files of the timeline at `path`, and says what they are for."""
    losses = sorted(
        [*_effects(cut, natives, path), *_transitions(cut, path.suffix.lower())], key=lambda loss: loss.at
    )
    if losses:
        entries = [
            {
                "kind": loss.kind,
                "timecode": cut.clock.timecode(loss.at),
                "start_frame": loss.at,
                "end_frame": loss.at + loss.frames,
                "note": loss.text,
                "files": loss.files,
                "edit": loss.edit,
            }
            for loss in losses
        ]
        text = json.dumps(
            {"version": 1, "timeline": path.name, "edits": entries}, indent=2, ensure_ascii=False
        )
        edits_file(path).write_text(text, encoding="utf-8")
    return losses


def edits_file(path: Path) -> Path:
    return path.with_name(f"{path.name}.edits.json")


def _effects(cut: Cut, natives: Natives, path: Path) -> list[Loss]:
    suffix, losses = path.suffix.lower(), []
    for count, edit in enumerate(cut.edits, 1):
        native, files = natives[edit], []
        if (native.cdl and suffix in _CARRY_CDL) or (native.keyframes and suffix in _CARRY_KEYFRAMES):
            if not native.lost:
                continue
            text = f"This {edit.kind} edit lacks {native.lost}, which {suffix} cannot carry."
        else:
            for ending, make in native.files.items():
                files.append(f"{path.name}.{edit.kind}-{count}{ending}")
                path.with_name(files[-1]).write_bytes(make())
            text = f"This {edit.kind} edit is not applied, since {suffix} cannot carry it."
            if files:
                text += f" Apply {' or '.join(files)} to the clip"
                text += f"; it lacks {native.lost}." if native.lost else "."
            elif native.keyframes:
                text += " The .xml and .fcpxml formats have it as keyframes."
        losses.append(Loss(edit.at, edit.frames, edit.kind, text, edit.params, files))
    return losses


def _transitions(cut: Cut, suffix: str) -> list[Loss]:
    losses = []
    for clip in cut.video:
        if clip.join and not (wanted := CATALOG[clip.join.name]).native.exact:
            native = wanted.native
            nearest = {
                ".xml": native.fcp7_effect,
                ".edl": f"SMPTE wipe {native.smpte_wipe}" if native.smpte_wipe else "a dissolve",
                ".otio": "a custom transition" if native.smpte_wipe else "a dissolve",
            }.get(suffix, "a dissolve")
            text = f"{wanted.title} is written as {nearest}, the nearest that {suffix} has."
            edit = {"transition": clip.join.name, "frames": clip.join.frames}
            losses.append(Loss(clip.at - clip.head, clip.join.frames, "transition", text, edit))
    return losses
