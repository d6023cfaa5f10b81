"""The trainer on real labels, with 5%, 20% and all of them. Its models are judged and thrown away.

python -m benchmarks.voice_training DATA SCRATCH [interviews] [stills]

DATA holds `interviews` (MIT Interview) and `engagement_stills` (WACV 2016). SCRATCH keeps their cues.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from engagecut.models.face.finder import load_networks
from engagecut.models.frames import score_still
from engagecut.models.learned.judge import judge
from engagecut.models.learned.labels import read_examples
from engagecut.models.words.cues import text_cues
from engagecut.records import Options
from engagecut.settings import Settings

SEEDS = 3


def stills(data):
    """Made uniform first, since the images' format gives their label away."""
    networks, rows = load_networks(Settings()), []
    for row in pd.read_csv(data / "engagement_stills/labels.csv").itertuples():
        image = Image.open(data / "engagement_stills" / row.file).convert("L").resize((100, 100), Image.BOX)
        if cues := score_still(networks, np.array(image.convert("RGB"))):
            rows.append(cues | {"person": row.subject, "label": row.label, "score": cues["attention"]})
    return pd.DataFrame(rows)


def interviews(data):
    """One row an interview: the data set's prosody, and our word cues. P7 and PP7 are one person."""
    folder = data / "interviews"
    prosody = pd.read_csv(folder / "prosodic_features.csv", index_col=0).apply(pd.to_numeric, errors="coerce")
    table = prosody.groupby(prosody.index.str.lower().str.replace(r"q\d+$", "", regex=True)).mean()
    texts = pd.read_csv(folder / "transcripts.csv", header=None, index_col=0, encoding_errors="replace")[1]
    words = {}
    for name, text in texts.items():
        answers = [
            turn.partition(":")[2] for turn in text.split("|") if turn.strip().startswith("Interviewee")
        ]
        cues = [
            text_cues(each, "en", affect=True) | {"utterance_words": len(each.split())} for each in answers
        ]
        words[name.lower()] = pd.DataFrame(cues).mean()
    labels = pd.read_csv(folder / "turker_scores.csv", index_col=0).Engaged.rename(index=str.lower)
    table = table.add_prefix("voice_").join(pd.DataFrame(words).T)
    return table.assign(person=table.index.str.lstrip("p"), label=labels)


def main(data, scratch, names):
    for name in names or ("interviews", "stills"):
        path = scratch / f"{name}.csv"
        if not path.exists():
            {"interviews": interviews, "stills": stills}[name](data).to_csv(path, index=False)
        examples = read_examples(path, Settings(), Options())
        for share in (0.05, 0.2, 1):
            card = judge(examples, SEEDS, share)
            print(f"{name}: {card.labelled} rows, {card.people} people, {share:.0%} of the labels")
            for method, rmse in card.rmse.items():
                print(f"  {method:12}{rmse:.3f}")
            print(f"  GAN below twin by {card.gan_gain:.1%}")
            for ablation in card.ablations:
                print(
                    f"  {card.method} given {' + '.join(ablation.modalities)}: {ablation.rmse:.3f}",
                    flush=True,
                )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
