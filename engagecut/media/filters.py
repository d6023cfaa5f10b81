"""A row of FFmpeg video filters that sets itself up from the frames that it is given."""

from contextlib import suppress
from fractions import Fraction

import av


class FilterChain:
    def __init__(self, *filters: str, threads: int = 1) -> None:
        """Each filter is written as on FFmpeg's command line: "name=options". 0 `threads` is all cores."""
        self._filters, self._threads = filters, threads
        self._graph: av.filter.Graph | None = None
        self._shape: tuple[int, int, str] | None = None

    def push(self, frame: av.VideoFrame) -> list[av.VideoFrame]:
        """Returns the frames that are ready, since a filter may hold one back."""
        ready = []
        shape = (frame.width, frame.height, frame.format.name)
        if self._graph is None or shape != self._shape:
            ready = self.flush()
            self._graph, self._shape = self._build(frame), shape
        self._graph.vpush(frame)
        return ready + _drain(self._graph)

    def flush(self) -> list[av.VideoFrame]:
        graph, self._graph = self._graph, None
        if graph is None:
            return []
        graph.vpush(None)
        return _drain(graph)

    def _build(self, frame: av.VideoFrame) -> av.filter.Graph:
        graph = av.filter.Graph()
        graph.threads = self._threads
        source = graph.add(
            "buffer",
            video_size=f"{frame.width}x{frame.height}",
            pix_fmt=frame.format.name,
            time_base=str(frame.time_base or Fraction(1, 1000)),
            colorspace=str(int(frame.colorspace)),
            range=str(int(frame.color_range)),
        )
        steps = [graph.add(*step.split("=", 1)) for step in self._filters]
        graph.link_nodes(source, *steps, graph.add("buffersink")).configure()
        return graph


def _drain(graph: av.filter.Graph) -> list[av.VideoFrame]:
    frames = []
    with suppress(BlockingIOError, EOFError):
        while True:
            frames.append(graph.vpull())
    return frames
