"""Recommends transitions for uploaded clips, with previews, or exports the user's choices."""

from typing import Any

from engagecut.errors import EngagecutError
from engagecut.jobs.queue import JobContext
from engagecut.progress import span


def run(job: JobContext) -> dict[str, Any]:
    """`params` has `uploads`, `style`, `still_s` and `choose`; an export also has `suffix` and `folder`."""
    from engagecut.editors.transitions.places import default_model, styles_folder
    from engagecut.editors.transitions.preview import write_previews
    from engagecut.editors.transitions.recommend import recommend
    from engagecut.editors.transitions.shots import gather
    from engagecut.editors.transitions.style import named_style
    from engagecut.editors.transitions.timelines import is_timeline

    params, progress = job.params, job.progress
    paths = [job.upload(each).path for each in params["uploads"]]
    if timeline := next(filter(is_timeline, paths), None):  # It could name any file on the server.
        raise EngagecutError(f"{timeline.name} is a timeline. Upload its clips instead.")
    style = named_style(params["style"], styles_folder(job.settings, job.owner_id))
    shots = gather(paths, len(paths) == 1, params["still_s"], None, span(progress, 0, 0.1))
    fixed = {int(join): name for join, name in params["choose"].items()}
    model = default_model(job.settings)
    result = recommend(shots, params["style"], style, fixed, model, span(progress, 0.1, 0.25))
    if "suffix" in params:
        folder = params["folder"].strip(' "').rstrip("/\\")
        links = {path: f"{folder}/{path.name}" if folder else path.name for path in paths}
        notes = result.write(
            job.folder / f"transitions{params['suffix']}", span(progress, 0.25, 1), links=links
        )
        return {"files": sorted(path.name for path in job.folder.iterdir() if path.is_file()), "notes": notes}
    write_previews(result, job.folder, span(progress, 0.25, 1))
    return {"choices": [choice.model_dump() for choice in result.choices]}
