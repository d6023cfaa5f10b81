"""Two small videos of one suggestion: as it is, and as it would be."""

from collections.abc import Sequence
from pathlib import Path

from engagecut.editors.contract import Proposal
from engagecut.editors.render.video import encode
from engagecut.editors.timeline.build import build_timeline
from engagecut.editors.timeline.combine import combine
from engagecut.editors.timeline.document import from_timeline
from engagecut.files import output_folder
from engagecut.media.encode import within
from engagecut.media.probe import MediaInfo
from engagecut.progress import Progress, silent, span

CONTEXT_S = 3
LONGEST_S = 40
MAX_SIDE = 854


def write_preview(
    info: MediaInfo,
    proposal: Proposal,
    folder: Path,
    progress: Progress = silent,
    others: Sequence[Proposal] = (),
) -> tuple[Path, Path]:
    """Writes before.mp4 and after.mp4, which both have `others` applied."""
    video, others = info.require_video(), [other for other in others if other != proposal]
    start, end = proposal.start_frame, proposal.end_frame
    if trimmed := proposal.edit.get("after_trim"):
        start, end = trimmed
        if not any(o.kind == "trim" and o.start_frame < end and start < o.end_frame for o in others):
            others.append(Proposal(kind="trim", start_frame=start, end_frame=end, cause="", action="", fit=0))
    size = within(video.width, video.height, MAX_SIDE)
    context, longest = round(CONTEXT_S * video.rate), round(LONGEST_S * video.rate)
    with output_folder(folder, [info.path]) as scratch:
        for step, (name, edits) in enumerate((("before.mp4", others), ("after.mp4", [*others, proposal]))):
            plan, cut = combine(info, edits), from_timeline(build_timeline(info, edits))
            frames = range(
                max(0, plan.position(start) - context), min(cut.frames, plan.position(end) + context)
            )
            encode(cut, frames[:longest], size, scratch / name, span(progress, step / 2, (step + 1) / 2))
    return folder / "before.mp4", folder / "after.mp4"
