"""`train transitions`: reads a corpus, trains, judges, and keeps the model."""

from pathlib import Path

from engagecut.editors.transitions.learned.corpus import read_corpus
from engagecut.editors.transitions.learned.judging import Likeness, Recall, likenesses, recalls
from engagecut.editors.transitions.learned.model import Model
from engagecut.editors.transitions.learned.training import train_model
from engagecut.editors.transitions.style import read_style, style_files
from engagecut.progress import Progress, silent, span
from engagecut.records import Record


class Report(Record):
    training_videos: int
    held_out_videos: int
    held_out_joins: int
    recall: dict[str, Recall]
    likeness: dict[str, Likeness]
    notes: list[str]

    @property
    def beats_baselines(self) -> bool:
        ours, *others = self.recall.values()
        return all(ours.at_1 > other.at_1 and ours.mean_rank < other.mean_rank for other in others)

    def table(self) -> str:
        lines = [
            f"Trained on {self.training_videos} videos. Judged on {self.held_out_joins} joins of "
            f"{self.held_out_videos} held-out videos.\n",
            f"{'':14}Recall@1  Recall@5  Mean rank",
            *(f"{name:14}{r.at_1:8.1%}{r.at_5:10.1%}{r.mean_rank:11.2f}" for name, r in self.recall.items()),
            f"\n{'Likeness':14}   Plain   Steered    Swapped    Overlap with its weights",
            *(
                f"{name:14}{s.plain:8.3f}{s.steered:10.3f}{s.swapped:11.3f}    "
                f"{s.overlap_plain:.0%} to {s.overlap_swapped:.0%}"
                for name, s in self.likeness.items()
            ),
        ]
        return "\n".join(lines)


def train(
    source: Path,
    styles_folder: Path,
    media: Path | None = None,
    steps: int = 900,
    seed: int = 0,
    progress: Progress = silent,
    style_videos: int = 20,
) -> tuple[Model, Report]:
    """Style conditioning is judged on `style_videos` of the held-out videos."""
    styles = {name: read_style(path) for name, path in style_files(styles_folder).items()}
    videos, notes = read_corpus(source, media, set(styles), span(progress, 0, 0.35))
    training = [video for video in videos if not video.held_out]
    held_out = [video for video in videos if video.held_out]
    model = train_model(training, steps, seed, span(progress, 0.35, 0.85))
    progress(0.85, "Judging on held-out videos")
    sample = held_out[:: -(-len(held_out) // style_videos)]
    return model, Report(
        training_videos=len(training),
        held_out_videos=len(held_out),
        held_out_joins=sum(len(video.joins) for video in held_out),
        recall=recalls(model, training, held_out),
        likeness=likenesses(model, sample, styles),
        notes=notes,
    )
