"""Writes a verdict's variants at full size, with their overview and scores."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from engagecut.editors.restyle.effect import edit_of
from engagecut.editors.restyle.finish import Finisher
from engagecut.editors.restyle.judging import Judged, Verdict
from engagecut.editors.restyle.request import Request
from engagecut.editors.restyle.results import SCORES, SHEET, Restyled, Variant, preview_name, variant_name
from engagecut.editors.restyle.sheet import contact_sheet
from engagecut.media.images import Photo, save_image
from engagecut.progress import Progress

_AT_ONCE_PIXELS = 50e6


def write_variants(
    folder: Path, photo: Photo, request: Request, verdict: Verdict, progress: Progress
) -> Restyled:
    finish, (height, width) = Finisher(photo.rgb), photo.rgb.shape[:2]

    def write(rank: int, judged: Judged) -> Variant:
        name, look = variant_name(rank, photo), judged.look
        save_image(folder / name, finish(look.field), photo.alpha)
        return Variant(
            rank=rank,
            file=name,
            gain=round(judged.gain, 3),
            predicted_gain=round(look.predicted_gain, 3),
            strength=round(look.strength, 3),
            structure_kept=round(look.kept, 3),
            edit=edit_of(look.field) if verdict.steady else None,
        )

    variants = []
    with ThreadPoolExecutor(2 if 2 * height * width <= _AT_ONCE_PIXELS else 1) as pool:
        for variant in pool.map(write, range(1, len(verdict.looks) + 1), verdict.looks):
            variants.append(variant)
            progress(len(variants) / len(verdict.looks), "Writing the pictures")
    result = Restyled(
        attribute=request.attribute,
        judge=verdict.judge,
        unit=verdict.unit,
        original_score=round(verdict.original_score, 3),
        beats_original=any(each.gain > 0 for each in variants),
        search=request.search,
        notes=[*_shortfalls(variants, request, verdict.judge), *verdict.notes],
        variants=variants,
    )
    captions = [
        f"{v.rank}.  {v.gain:+.2f}{'' if v.gain > 0 else '  no better than the original'}" for v in variants
    ]
    cells = zip((each.preview for each in verdict.looks), captions, strict=True)
    save_image(folder / SHEET, contact_sheet([(verdict.original, "Original"), *cells]))
    (folder / SCORES).write_text(result.model_dump_json(indent=2, exclude_none=True), encoding="utf-8")
    return result


def write_previews(folder: Path, verdict: Verdict) -> None:
    for rank, preview in enumerate([verdict.original, *(each.preview for each in verdict.looks)]):
        save_image(folder / preview_name(rank), preview)


def _shortfalls(variants: list[Variant], request: Request, judge: str) -> list[str]:
    if not variants:
        return ["No style both changed this picture visibly and kept its content. Keep the original."]
    notes = []
    if all(each.gain <= 0 for each in variants):
        notes.append(f"Nothing beat the original, by {judge}. Keep it, or try other words.")
    if len(variants) < request.search.count:
        notes.append(
            f"Only {len(variants)} of {request.search.count} styles kept the content and differed enough."
        )
    return notes
