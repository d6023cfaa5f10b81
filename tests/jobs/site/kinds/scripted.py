"""A job that does what its parameters say."""

import errno
import os
import signal
import time
from pathlib import Path

from engagecut.errors import EngagecutError
from engagecut.files import output_file


def run(job):
    leftovers = [path.name for path in job.folder.iterdir()]
    (job.folder / "pid").write_text(str(os.getpid()))
    job.progress(0.5, "Halfway")
    while "until" in job.params and not Path(job.params["until"]).exists():
        time.sleep(0.02)
    match job.params.get("then"):
        case "refuse":
            raise EngagecutError(f"{job.folder / 'talk.mov'} has no video.")
        case "fill":
            with output_file(job.folder / "out.mp4"):
                raise OSError(errno.ENOSPC, "No space left on device")
        case "fault":
            raise KeyError(job.params["private"])
        case "die":
            os.kill(os.getpid(), signal.SIGKILL)
    return {"nice": os.nice(0), "leftovers": leftovers}
