"""Simulated seconds and stored sessions, for tests and benchmarks."""

import random
import subprocess

from engagecut.accounts.consent import record_consent
from engagecut.records import Scored, Second, Status, Way
from engagecut.store.people import person_named
from engagecut.store.sessions import create_session
from engagecut.streaming.sink import apply

MODEL = "simulated"
CUES = "yaw_deg pitch_deg roll_deg turn_deg tilt_deg gaze_off_deg eye_closure mouth_open smile brow nod yawn"


def seconds_of(duration_s, level=0.85, drops=(), gaps=(), seed=0):
    """`drops` are (start, end, reason). `gaps` are (start, end, status), and None leaves the seconds out."""
    noise = random.Random(seed)
    made = []
    for number in range(duration_s):
        gap = next((gap for gap in gaps if gap[0] <= number < gap[1]), None)
        if gap:
            made += [Second(second=number, status=gap[2], model=MODEL)] if gap[2] else []
            continue
        reasons = tuple(reason for start, end, reason in drops if start <= number < end)
        score = (0.3 if reasons else level) + noise.uniform(-0.04, 0.04)
        own, other = float(12 <= number % 40 < 33), float(number % 40 < 11)
        scores = {"score": score, "attention": score, "coverage": 1, "reasons": reasons}
        speech = {"speech": own + other, "own_speech": own, "other_speech": other}
        cues = {cue: round(noise.random(), 3) for cue in CUES.split()}
        made.append(Second(second=number, status=Status.OK, cues=cues, model=MODEL, **scores, **speech))
    return made


def store_call(connection, settings, owner_id, name, seconds, at=1_790_000_000.0, **fields):
    """An ended session with consent, moments and a summary."""
    person = person_named(connection, owner_id, name)
    fields = {"model": MODEL, "started_at": at, "ended_at": at + len(seconds), **fields}
    session = create_session(connection, owner_id, Way.LINK, person_id=person.id, **fields)
    record_consent(connection, settings, session)
    apply(connection, [Scored(session_id=session.id, ended_at=at, second=second) for second in seconds])
    return session


def traces(folder, *texts):
    """The files under a folder whose name or bytes hold any of these, read by another process.

    Closing a database's file here would drop this process's locks on it.
    """
    patterns = [part for text in texts for part in ("-e", text)]
    grep = subprocess.run(["grep", "-rlaF", *patterns, str(folder)], capture_output=True, text=True)
    assert grep.returncode in (0, 1), grep.stderr
    named = [str(path) for path in folder.rglob("*") if any(text in path.name for text in texts)]
    return grep.stdout.split() + named
