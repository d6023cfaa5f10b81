"""Every command that reads media, run in this process on one recording, with the values that it gave."""

import io
import json
import re
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

import av
import cv2
import numpy as np
import pandas as pd
from PIL import Image
from typer.main import get_command

from engagecut.cli.app import build
from tests.audience.made import write_viewers
from tests.cut.readback import fcpxml_frames, frames_on, read_timeline
from tests.media.results import Near, thumbnail, timecode_in, watch
from tests.support.browser import face_frames
from tests.support.media import shipped, write_video
from tests.voice.speech import RATE as SPEECH_RATE
from tests.voice.speech import lay, say

SECONDS, DIP_S = 10, (3, 7)
_RECIPE = {"operations": [{"op": "exposure", "stops": -0.5}, {"op": "saturation", "amount": 0.4}]}


def write_plain(path, rate, scene=None):
    """A talking face that the camera pans over and closes in on, and synthetic speech around a silent dip."""
    faces, count = face_frames(140, 114), round(SECONDS * rate)
    faces += faces[-2:0:-1]
    room = np.array(Image.open(shipped("scikit-image", "coffee.png")).convert("RGB").resize((280, 200)))

    def frame(number):
        room[55:145, 105:175] = faces[round(number * 15 / rate) % len(faces)][5:95, 32:102]
        zoom = 1 + 0.15 * number / count
        warp = np.array([[zoom, 0, 96 - zoom * (125 + 30 * number / count)], [0, zoom, 80 - zoom * 100]])
        return cv2.warpAffine(room, warp, (192, 160), flags=cv2.INTER_CUBIC)

    speech = lay(SECONDS, (1.2, say("How was your week?")), (7.3, say("Very good, thanks.")))
    sound = np.interp(np.arange(SECONDS * 48_000) / 48_000, np.arange(len(speech)) / SPEECH_RATE, speech)
    return write_video(path, map(scene or frame, range(count)), rate, sound, 48_000, crf=12)


@cache
def _program():
    return get_command(build())


def run(*arguments):
    """Returns what it printed, results first."""
    with redirect_stdout(io.StringIO()) as results, redirect_stderr(io.StringIO()) as notes:
        _program().main(list(map(str, arguments)), standalone_mode=False)
    return results.getvalue() + notes.getvalue()


class Commands:
    """Each public method runs one command on `path`. Outputs go into `folder`, with `stem` as their name."""

    def __init__(self, path, plain, folder, stem="out", start=0):
        """`start` is the count of frames that the recording's timecode begins at."""
        self.path, self._plain, self._folder, self._stem, self._start = path, plain, folder, stem, start
        with av.open(plain) as container:
            self._rate = container.streams.video[0].guessed_rate
        folder.mkdir(parents=True, exist_ok=True)

    def analyze(self):
        run("analyze", self.path, "--out", out := self._out(" analysis"))
        table = pd.read_csv(out / "seconds.csv").fillna({"speech": 0})  # Unknown before a late sound begins.
        slack = {
            "score": 0.02,
            "speech": 0.04,
            "yaw_deg": 1.5,
            "pitch_deg": 2,
            "roll_deg": 2,
            "face_width": 0.01,
        }
        return {"status": list(table.status)} | {
            name: Near(table[name], most) for name, most in slack.items()
        }

    def faces(self):
        run("faces", self.path, "--out", out := self._out(".jpg"))
        return Near(thumbnail(np.array(Image.open(out))[:160, :160]), 12)  # Number 1.

    def frames(self):
        run("frames", self.path, "--csv", out := self._out(".csv"))
        table = pd.read_csv(out)
        means = table.groupby((table.time_s + 0.01).astype(int)).mean(numeric_only=True)
        slack = {
            "face": 0,
            "attention": 0.02,
            "yaw_deg": 1.5,
            "pitch_deg": 2,
            "roll_deg": 2,
            "face_width": 0.01,
        }
        last = table.iloc[-1]
        exact = {
            "numbered": list(table.frame) == list(table.index),
            "last time": Near(last.time_s, 0.002),
        }
        assert last.file == str(self.path).encode(errors="replace").decode()
        return exact | {name: Near(means[name], most) for name, most in slack.items()}

    def suggest(self):
        scores = np.random.default_rng(0).normal(0.8, 0.02, (10, SECONDS))
        scores[:, slice(*DIP_S)] -= 0.5
        viewers = write_viewers(self._folder / "viewers", scores)
        run("suggest", self.path, "--audience", *viewers, "--out", out := self._out(" edit"))
        found = json.loads((out / "suggestions.json").read_text())
        trim = next(each for each in found if each["kind"] == "trim")
        chosen = {
            "kinds": sorted(each["kind"] for each in found),
            "trim": Near([trim["start_frame"], trim["end_frame"]], 1),
        }
        # The exports all cut here, so that they can be compared frame by frame.
        rate = self._rate
        trim |= {"start_frame": round(3.3 * rate), "end_frame": round(6.7 * rate)}
        (out / "suggestions.json").write_text(json.dumps([trim]))
        return chosen

    def export_otio(self):
        return self._timeline(self._export(".otio"))

    def export_edl(self):
        return self._timeline(self._export(".edl"))

    def export_xml(self):
        return self._timeline(self._export(".xml"))

    def export_fcpxml(self):
        return self._timeline(self._export(".fcpxml"))

    def export_mp4(self):
        return self._with_timecode(self._export(" cut.mp4"))

    def export_uncut(self):
        return watch(self._export(" uncut.mp4", "none"))

    def grade_apply(self):
        (recipe := self._out(" recipe.json")).write_text(json.dumps(_RECIPE))
        run("grade", "apply", recipe, self.path, "--out", out := self._out(" graded.mp4"))
        return self._with_timecode(out)

    def grade_context(self):
        run(
            "grade", "context", self.path, "--background", "#202830", "--out", out := self._out(" styled.mp4")
        )
        return watch(out)

    def grade_neighbour(self):
        """The recording as the shot beside a darker still."""
        Image.fromarray(face_frames(96, 80)[0] // 2).save(still := self._out(" dark.png"))
        run("grade", "context", still, self.path, "--out", out := self._out(" matched.png"))
        return thumbnail(np.array(Image.open(out)))

    def transitions(self):
        """Into the plain one, so that two sizes, rates or sets of colours meet."""
        run(
            "transitions",
            self.path,
            self._plain,
            "--choose",
            "1=mix",
            "--out",
            out := self._out(" joined.mp4"),
        )
        return watch(out)

    def transitions_timeline(self):
        run("transitions", self.path, self._plain, "--rules", "--out", out := self._out(" joined.otio"))
        track = read_timeline(out, 0).video_tracks()[0]
        assert unquote(urlsplit(track[0].media_reference.target_url).path) == str(self.path.resolve())
        return {"frames": track.duration().value, "join": track[1].name}

    def camera_target(self):
        run("camera", "mimic", "push-in", self.path, "--out", out := self._out(" pushed.mp4"))
        return watch(out)

    def camera_reference(self):
        Image.fromarray(face_frames(192, 160)[0]).save(still := self._out(" still.png"))
        run("camera", "mimic", self.path, still, "--no-faces", "--out", out := self._out(" moved.mp4"))
        video = watch(out)
        return {"frames": len(video.frames), "rate": video.rate, "pictures": Near(video.frames, 8)}

    def camera_score(self):
        if not (move := self._plain.with_suffix(".json")).exists():
            run("camera", "read", self._plain, "--out", move)
        return Near(float(run("camera", "score", self.path, move).split()[0]), 1)

    def _out(self, ending):
        return self._folder / f"{self._stem}{ending}"

    def _export(self, ending, accept="all"):
        if not self._out(" edit").exists():
            self.suggest()
        run("export", self._out(" edit"), "--accept", accept, "--to", self._out(ending))
        return self._out(ending)

    def _with_timecode(self, path):
        assert timecode_in(path) == timecode_in(self.path), f"it starts at {timecode_in(path)}"
        return watch(path)

    def _timeline(self, path):
        rate = self._rate
        if path.suffix == ".fcpxml":
            frames = fcpxml_frames(path, rate, self._start)
            links = [each.get("src") for each in ElementTree.parse(path).iter("asset")]
        elif path.suffix == ".edl" and rate < 23:  # The library reads only the rates of SMPTE.
            text = path.read_text()
            labels = re.findall(r"(?m)^\d+ +AX +V +C +(\S+) (\S+)", text)
            counts = [
                [
                    np.dot([3600 * rate, 60 * rate, rate, 1], list(map(int, each.split(":")))) - self._start
                    for each in pair
                ]
                for pair in labels
            ]
            frames = [frame for first, end in counts for frame in range(int(first), int(end))]
            links = re.findall(r"FROM CLIP: (.*)", text)
        else:
            timeline = read_timeline(path, rate)
            frames = frames_on(timeline.video_tracks()[0], self._start)
            for track in timeline.audio_tracks():  # In an EDL, a cross-fade moves its cut by a frame.
                assert np.count_nonzero(np.subtract(frames_on(track, self._start), frames)) <= 1
            links = [clip.media_reference.target_url for clip in timeline.find_clips()]
        found = {Path(unquote(urlsplit(link).path, errors="surrogateescape")) for link in links}
        sized = re.search(r'width(?:>|=")(\d+)\D+(\d+)', path.read_text()) if "xml" in path.suffix else None
        size = Near([int(side) for side in sized.groups()], 2) if sized else None
        assert found == {self.path.resolve()}, f"it links to {found}"
        return {"frames": frames, "size": size}


COMMANDS = [name for name in vars(Commands) if not name.startswith("_")]
