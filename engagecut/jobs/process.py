"""A job's process, as its runner holds it."""

import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress

from engagecut.jobs.queue import Job
from engagecut.settings import Settings

_GRACE_S = 2.0


class JobProcess:
    """Starts at the lowest priority, and loads libraries until it is given its one job."""

    job: Job

    def __init__(self) -> None:
        command = [sys.executable, "-P", "-m", "engagecut.jobs.child"]
        # A group and not a session of its own: Linux weighs niceness only within a session.
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0)
        os.setpriority(os.PRIO_PROCESS, self.process.pid, 19)
        if sys.platform == "linux":  # Below nice 19: a live thread that wakes gets the core at once.
            os.sched_setscheduler(self.process.pid, os.SCHED_IDLE, os.sched_param(0))
        assert self.process.stdin
        self._lifeline = self.process.stdin

    def run(self, settings: Settings, claim: str, job: Job) -> None:
        self.job = job
        with suppress(BrokenPipeError):  # The runner finds it dead, and tries again.
            pickle.dump((settings, claim, job), self._lifeline)
            self._lifeline.flush()

    def stop(self) -> None:
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(_GRACE_S)
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        with suppress(BrokenPipeError):
            self._lifeline.close()
