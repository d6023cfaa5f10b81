"""Clips, and mock-ups of the data sets' folders."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from engagecut.errors import EngagecutError
from engagecut.models.learned.labels import read_examples
from engagecut.models.learned.layouts import read_layout
from engagecut.records import Options
from tests.support.media import face_clip, portrait


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def listed(folder):
    return [(row.person, row.path.name, row.label) for row in read_layout(folder).fillna(-9).itertuples()]


def test_clips_and_stills_are_measured_and_one_without_a_face_is_left_out(tmp_path, settings):
    Image.fromarray(portrait()).save(tmp_path / "a face.png")
    Image.new("RGB", (64, 64)).save(tmp_path / "wall.png")
    parts = [(face_clip(), 0, 2), (face_clip(), 2, 4), (face_clip(), None, None), ("a face.png", None, None)]
    table = pd.DataFrame([*parts * 3, ("wall.png", None, None)], columns=["clip", "start_s", "end_s"])
    table.assign(person=table.index // 4, label=table.index % 5).to_csv(tmp_path / "labels.csv", index=False)
    examples = read_examples(tmp_path / "labels.csv", settings, Options())
    assert len(examples.labels) == 12
    assert {"attention", "mouth_open"} <= set(examples.names)
    assert "face_width" not in examples.names
    assert len(np.unique(examples.values[:, examples.names.index("mouth_open")])) == 4
    assert not np.isnan(examples.scores).any()
    assert examples.notes[0].startswith("1 of 13")


def test_daisee(tmp_path):
    clips = ("Train/110001/1100011002/1100011002.avi", "Test/987736/9877360133/9877360133.mp4")
    touch(tmp_path / "DataSet", *clips, "Test/987736/9877360134/9877360134.mp4")
    touch(tmp_path, "Labels/AllLabels.csv")
    text = (
        "ClipID,Boredom,Engagement,Confusion,Frustration \n1100011002.avi,0,2,0,0\n9877360133.avi,1,3,0,0\n"
    )
    (tmp_path / "Labels/AllLabels.csv").write_text(text)
    assert listed(tmp_path) == [
        ("987736", "9877360133.mp4", 3),
        ("987736", "9877360134.mp4", -9),
        ("110001", "1100011002.avi", 2),
    ]
    (tmp_path / "DataSet" / clips[0]).unlink()
    with pytest.raises(EngagecutError, match=r"line 2: clipid is '1100011002\.avi'"):
        read_layout(tmp_path)


def test_engagenet(tmp_path):
    with pytest.raises(EngagecutError, match="neither DAiSEE"):
        read_layout(tmp_path)
    names = [f"subject_{n}_x{n}_vid_0_1.mp4" for n in range(3)]
    touch(tmp_path, f"Train/{names[0]}", f"Train/{names[1]}", f"Test/{names[2]}")
    train = pd.DataFrame({"chunk": names[:2], "label": ["Barely-engaged", "SNP(Subject Not Present)"]})
    train.to_excel(tmp_path / "train_engagement_labels.xlsx")
    (tmp_path / "test_engagement_labels.csv").write_text(f"chunk,label\n{names[2]},Highly-Engaged\n")
    assert listed(tmp_path) == [("subject_2_x2", names[2], 3), ("subject_0_x0", names[0], 1)]
