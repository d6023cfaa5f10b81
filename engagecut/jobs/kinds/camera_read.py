"""Reads the camera's move from an uploaded reference, and saves it as move.json."""

from typing import Any

from engagecut.jobs.queue import JobContext


def run(job: JobContext) -> dict[str, Any]:
    from engagecut.editors.camera.move import save_move
    from engagecut.editors.camera.plot import curves
    from engagecut.editors.camera.read import read_camera_move
    from engagecut.editors.camera.words import summary

    reference = job.upload(job.params["reference"])
    move = read_camera_move(reference.path, start_s=job.params["start_s"], progress=job.progress)
    save_move(move, job.folder / "move.json")
    times_s, drawn = curves(move)
    return {
        "summary": summary(move),
        "notes": move.notes,
        "start_frame": None if reference.path.suffix.lower() == ".json" else move.start_frame,
        "times_s": times_s,
        "curves": drawn,
    }
