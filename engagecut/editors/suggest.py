"""From a video and its audience's files to ranked suggestions."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from engagecut.editors.contract import Suggestion
from engagecut.editors.footage import measure_footage
from engagecut.editors.project import save_project
from engagecut.editors.ranking import finish, propose
from engagecut.editors.subtitles import read_subtitles
from engagecut.files import output_folder, require_writable_name
from engagecut.media.probe import probe
from engagecut.progress import Progress, silent, span
from engagecut.streaming.audience.evidence import weigh
from engagecut.streaming.audience.files import read_audience

Paths = str | Path | Iterable[str | Path]


class Suggestions(list[Suggestion]):
    """The best first. `notes` say what the audience was too small to show."""

    def __init__(self, suggestions: Sequence[Suggestion], notes: Sequence[str]) -> None:
        super().__init__(suggestions)
        self.notes = tuple(notes)


def suggest(
    video: str | Path,
    audience: Paths,
    out: str | Path | None = None,
    subtitles: Paths = (),
    progress: Progress = silent,
) -> Suggestions:
    """Suggests edits where an audience drifted or leaned in.

    `audience` is viewers' seconds.csv files, a folder of them, or a YouTube Studio retention export.
    With `out`, it writes the folder that `export` reads, which then retimes the `subtitles`.
    """
    info, subtitle_paths = probe(video), _paths(subtitles)
    frames, rate = info.require_video().frames, info.require_video().rate
    # Whatever can be wrong with the inputs shows before the long decode.
    for path in subtitle_paths:
        read_subtitles(path)
    if out is not None:
        require_writable_name(info.path)
        with output_folder(Path(out)):
            pass
    progress(0, "Reading the audience")
    evidence = weigh(*read_audience(_paths(audience), float(frames / rate)))
    found: list[Suggestion] = []
    shots: Sequence[range] = ()
    if evidence.stretches:
        footage = measure_footage(info, span(progress, 0.05, 0.95))
        progress(0.95, "Choosing edits")
        found, shots = finish(footage, propose(footage, evidence.stretches)), footage.shots
    if out is not None:
        save_project(Path(out), info, found, subtitle_paths, shots)
    return Suggestions(found, evidence.notes)


def _paths(given: Paths) -> list[Path]:
    return [Path(given)] if isinstance(given, str | Path) else [Path(each) for each in given]
