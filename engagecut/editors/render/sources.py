"""Probes each source once for picture and sound alike, since a probe decodes a frame."""

from functools import lru_cache
from pathlib import Path

from engagecut.editors.timeline.model import Source
from engagecut.files import require_file
from engagecut.media.probe import MediaInfo, probe


def info_of(source: Source) -> MediaInfo:
    require_file(source.path)
    return _probe(source.path, source, source.path.stat().st_mtime_ns)


@lru_cache(maxsize=1024)
def _probe(path: Path, *version: object) -> MediaInfo:
    return probe(path)
