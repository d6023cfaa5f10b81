"""Learns a user's taste from their choices between stylings."""

from typing import Any

from engagecut.jobs.queue import JobContext


def run(job: JobContext) -> dict[str, Any]:
    from engagecut.editors.grading.context.library import Library

    return Library(job.settings, job.db, job.owner_id).train(job.progress).model_dump(mode="json")
