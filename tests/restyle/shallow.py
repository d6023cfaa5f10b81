"""SigLIP cut down to its first layer, for tests that need a judge and not its taste."""

import json

from engagecut.editors.restyle.siglip import Siglip


def shallow_siglip(folder):
    real = Siglip()._folder
    folder.mkdir()
    for name in ("model.safetensors", "tokenizer.json"):
        (folder / name).symlink_to(real / name)
    config = json.loads((real / "config.json").read_text())
    for tower in ("text_config", "vision_config"):
        config[tower]["num_hidden_layers"] = 1
    (folder / "config.json").write_text(json.dumps(config))
    return folder
