"""Says in plain words what the video does during a dip or a peak that it does not do elsewhere."""

import numpy as np

from engagecut.editors.contract import Finding, Footage
from engagecut.editors.spans import frames_of, main_shot, shots_in

_FROZEN, _STILL, _BUSY = 0.0003, 0.004, 0.01
_SILENT_DB = -55.0
_LEVEL_CHANGE_DB = 9.0


class Causes:
    """Compares each stretch with the rest of the same video."""

    def __init__(self, footage: Footage) -> None:
        self._footage, self._rate = footage, float(footage.media.require_video().rate)
        self._light = float(np.median(footage.colour[:, 0]))
        self._motion = float(np.percentile(footage.motion, 60))
        self._shot_frames = float(np.median([len(shot) for shot in footage.shots]))
        self._level_db = 0.0 if footage.loudness_db is None else float(np.percentile(footage.loudness_db, 70))
        self._speech = 0.0 if footage.speech is None else float(footage.speech.mean())

    def of(self, finding: Finding) -> str:
        part = slice(finding.start_frame, finding.end_frame)
        traits = [*self._sound(part), *self._picture(part), *self._pace(finding)]
        if not traits:
            return "Nothing in the picture or the sound stands out here, so look at what is said and shown."
        listed = traits[0] if len(traits) == 1 else f"{', '.join(traits[:-1])} and {traits[-1]}"
        return f"Here {listed}."

    def _sound(self, part: slice) -> list[str]:
        loudness_db, speech = self._footage.loudness_db, self._footage.speech
        if loudness_db is None or speech is None or max(self._level_db, loudness_db[part].max()) < _SILENT_DB:
            return []
        silent = loudness_db[part] < max(_SILENT_DB, self._level_db - 35)
        if silent.mean() > 0.6 and self._level_db > _SILENT_DB:
            return [f"the sound falls silent for {silent.sum() / self._rate:.0f} s"]
        change_db = float(np.percentile(loudness_db[part], 70)) - self._level_db
        traits = []
        if abs(change_db) > _LEVEL_CHANGE_DB:
            traits.append(
                f"the sound is {abs(change_db):.0f} dB {'louder' if change_db > 0 else 'quieter'} than usual"
            )
        if self._speech > 0.4 and speech[part].mean() < 0.1:
            traits.append("nobody speaks")
        return traits

    def _picture(self, part: slice) -> list[str]:
        light = float(np.median(self._footage.colour[part, 0]))
        motion = float(np.percentile(self._footage.motion[part], 60))
        traits = []
        if light < min(30, 0.6 * self._light):
            traits.append("the picture is dark")
        if motion < min(_STILL, self._motion / 3) and self._motion > _FROZEN:
            traits.append("the picture hardly moves")
        elif motion > max(_BUSY, 2.5 * self._motion):
            traits.append("there is much more movement than usual")
        return traits

    def _pace(self, finding: Finding) -> list[str]:
        shots, main = shots_in(self._footage, frames_of(finding)), main_shot(self._footage, finding)
        if len(main) > max(8 * self._rate, 2.5 * self._shot_frames):
            return [f"one shot runs for {len(main) / self._rate:.0f} s"]
        if len(shots) >= 4 and np.median([len(shot) for shot in shots]) < self._shot_frames / 2.5:
            return ["the cuts come much faster than usual"]
        return []
