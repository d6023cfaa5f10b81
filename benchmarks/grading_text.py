"""The text stream beside TF-IDF, on real editing requests (GIER), split by input picture.

python -m benchmarks.grading_text DATA
"""

import json
import sys
import zlib
from pathlib import Path

import numpy as np
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from engagecut.editors.grading.operations import OPERATIONS
from engagecut.editors.grading.reverse.features import TEXT_SIZE, hashed, terms_of, text_features
from engagecut.editors.grading.reverse.generate import describe, random_edit
from engagecut.editors.grading.reverse.guess import WEIGHTS
from engagecut.editors.grading.reverse.network import text_stream
from engagecut.models.runtime import import_openvino, load_onnx

# GIER's seven commonest global operations, and what they are called here.
LABELS = {
    "brightness": ("exposure",), "contrast": ("contrast",), "saturation": ("saturation",),
    "lightness": ("exposure", "shadows"), "hue": ("hue", "temperature"), "tint": ("tint", "temperature"),
    "sharpness": ("sharpen",),
}  # fmt: skip


def tf_idf(texts: list[str], labels: np.ndarray, asked: list[str]) -> np.ndarray:
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    known, unknown = words.fit_transform(texts), words.transform(asked)
    return np.array(
        [LogisticRegression(max_iter=300).fit(known, y).predict_proba(unknown)[:, 1] for y in labels.T]
    ).T


def as_gier(odds: np.ndarray) -> np.ndarray:
    columns = [[list(OPERATIONS).index(name) for name in names] for names in LABELS.values()]
    return np.array([odds[:, column].sum(axis=1) for column in columns]).T


def words_of(texts: list[str]) -> np.ndarray:
    return np.array([hashed(terms_of(text)) for text in texts])


def retrained(texts: list[str], labels: np.ndarray, asked: list[str]) -> np.ndarray:
    torch.manual_seed(0)
    network = torch.nn.Sequential(text_stream(), torch.nn.Linear(32, len(LABELS)))
    optimiser = torch.optim.AdamW(network.parameters(), 2e-3, weight_decay=0.1)
    words, wanted = torch.from_numpy(words_of(texts)), torch.from_numpy(labels).float()
    for _ in range(6):
        for rows in torch.randperm(len(words)).split(64):
            optimiser.zero_grad()
            logits = network(torch.nn.functional.dropout(words[rows], 0.3))
            torch.nn.functional.binary_cross_entropy_with_logits(logits, wanted[rows]).backward()
            optimiser.step()
    return network.eval()(torch.from_numpy(words_of(asked))).detach().numpy()


def main(data: Path) -> None:
    rows = [
        row for path in sorted(data.glob("edit_requests/gier_*.json")) for row in json.loads(path.read_text())
    ]
    texts = np.array([" ".join(row["expert_summary"] + row["amateur_summary"]) for row in rows], object)
    labels = np.array([[name in row["operator"] for name in LABELS] for row in rows])
    held_out = np.array([zlib.crc32(row["input"].encode()) % 5 == 0 for row in rows])
    real, asked = (list(texts[~held_out]), labels[~held_out]), list(texts[held_out])
    rng = np.random.default_rng(0)
    edits = [random_edit(rng) for _ in range(10_000)]
    made_up = [describe(edit, rng) for edit in edits], np.array([[n in e for n in OPERATIONS] for e in edits])
    width = import_openvino().Core().read_model(WEIGHTS).input().partial_shape[1].get_length()
    known_words = np.array([text_features(text) for text in asked])
    logits = load_onnx(WEIGHTS)(np.pad(known_words, ((0, 0), (width - TEXT_SIZE, 0))))[2]
    print(f"{len(asked)} held-out pairs, {len(real[0])} to learn from. Mean average precision:")
    for name, odds in {
        "prior": np.zeros((len(asked), len(LABELS))),
        "generated text: TF-IDF": as_gier(tf_idf(*made_up, asked)),
        "generated text: text stream (shipped)": as_gier(1 / (1 + np.exp(-logits))),
        "GIER's text: TF-IDF": tf_idf(*real, asked),
        "GIER's text: text stream": retrained(*real, asked),
    }.items():
        print(f"  {name:40}{average_precision_score(labels[held_out], odds):.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
