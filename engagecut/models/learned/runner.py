"""Runs a learned estimator file on each second, without torch."""

import hashlib
import re
from collections import deque
from collections.abc import Callable, Collection
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from engagecut.errors import EngagecutError
from engagecut.files import require_file
from engagecut.models.learned.card import METADATA_KEY, Card
from engagecut.models.learned.features import (
    FIELDS,
    WINDOW_S,
    cues_of,
    modality_of,
    standardise,
    window_means,
)
from engagecut.models.runtime import Graph
from engagecut.records import Options, Second
from engagecut.versions import refuse_newer_record

MAX_FILE_BYTES = 32 * 2**20


class Learned:
    """Loaded once, and shared by threads."""

    def __init__(self, path: Path) -> None:
        require_file(path)
        refusal = (
            f"{path} is not an estimator file of this version. Make one with `engagecut train estimator`."
        )
        if path.stat().st_size > MAX_FILE_BYTES:
            raise EngagecutError(refusal)
        try:
            onnx = path.read_bytes()
            self._network = Graph(onnx)
            self.card = Card.model_validate_json(self._network.metadata(METADATA_KEY))
            self._network(np.zeros((1, len(self.card.features)), np.float32))
        except (OSError, RuntimeError, ValidationError) as error:
            if isinstance(error, ValidationError):
                refuse_newer_record(error, path)
            raise EngagecutError(refusal) from error
        self._path = path
        self.name = f"learned-{hashlib.sha256(onnx).hexdigest()[:8]}"
        self._modalities = {feature.name: modality_of(feature.name) for feature in self.card.features}
        scale = self.card.label_high - self.card.label_low
        self._errors = {frozenset(each.modalities): each.rmse.value / scale for each in self.card.ablations}

    def check(self, known_cues: Collection[str], options: Options, pack: str) -> None:
        """Refuses a file made for other cues. A missing modality only widens the uncertainty."""
        known = {*known_cues, *FIELDS}
        if not options.affect:
            known -= {"affect", "expression", "sentiment"}
        if not options.gaze or pack == "lite":
            known = {name for name in known if not name.startswith("gaze")}
        trained_on = set(re.findall(r"\b(?:full|lite)\b", self.card.cues_from))
        if trained_on and pack not in trained_on:
            raise EngagecutError(
                f"{self._path.name} was made for the cues of the {trained_on.pop()} pack, "
                f"and this is {pack}. Choose that one with --pack, or train it again."
            )
        if missing := [name for name in self._modalities if name not in known]:
            raise EngagecutError(
                f"{self._path.name} was made for other cues: {', '.join(missing[:5])}"
                f"{' and more' * (len(missing) > 5)} cannot be measured with the {pack} pack "
                "and these options. Use the options that it was trained with, such as --affect, "
                "or train it again on clips."
            )

    def scorer(self) -> Callable[[Second], Second]:
        """For one participant's seconds, in order. It replaces only the score and its uncertainty."""
        recent: deque[tuple[int, dict[str, float]]] = deque(maxlen=WINDOW_S)

        def rescore(second: Second) -> Second:
            recent.append((second.second, cues_of(second)))
            if second.score is None and second.attention is None:
                return second
            means = window_means([cues for number, cues in recent if second.second - number < WINDOW_S])
            return second.model_copy(update=self._score(means))

        return rescore

    def _score(self, means: dict[str, float]) -> dict[str, float | None]:
        present = frozenset(modality for name, modality in self._modalities.items() if name in means)
        if not present:
            return {"score": None, "uncertainty": None}
        values = np.array([[means.get(name, np.nan) for name in self._modalities]])
        score = self._network(standardise(self.card.features, values))[0].clip(0, 1).item()
        # Less to go on never narrows it, whatever a small test set happened to show.
        error = max(error for given, error in self._errors.items() if given >= present)
        return {"score": round(score, 4), "uncertainty": round(min(error, 1.0), 4)}
