import json

import av
import numpy as np
import pytest
import torch

from engagecut.editors.restyle.effect import build
from engagecut.editors.restyle.field import Canvas, as_tensor, resized
from engagecut.editors.restyle.networks import LATENT, Networks
from tests.formats.inputs import V1, picture


def test_a_shots_restyle():
    effect = build(json.loads((V1 / "restyle/edit.json").read_text()), 64, 32, 1)
    for level, lifted in ((0, 26), (128, 141), (255, 255)):
        frame = av.VideoFrame.from_ndarray(np.full((32, 64, 3), level, np.uint8), "rgb24")
        left, right = effect(frame, 0).to_ndarray()[16, [0, -1]].astype(int)
        assert left == pytest.approx([lifted] * 3, abs=1)
        assert right[0] - right[1] >= 9


def test_restylings_networks():
    networks, original = Networks.load(V1 / "restyle"), resized(as_tensor(picture(0)))
    field = networks.painter(networks.painter.encode(original), networks.prior(torch.ones(1, LATENT)))
    change = (Canvas(original).paint(field) - original).mean((0, 2, 3))
    assert change.tolist() == pytest.approx([0.0203, -0.0349, 0.0114], abs=5e-4)
