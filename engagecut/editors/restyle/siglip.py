"""SigLIP (Zhai et al. 2023): pictures and phrases as unit vectors in one space."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import snapshot_download
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from engagecut.editors.restyle.field import resized
from engagecut.errors import EngagecutError

MODEL = "google/siglip-base-patch16-224"
SIDE = 224
_FILES = ["config.json", "model.safetensors", "tokenizer.json"]
_TOKENS = 64


class Siglip:
    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder or _fetch()
        if not _complete(self._folder):
            raise EngagecutError(f"{self._folder} does not hold SigLIP. {_remedy()}")

    @torch.no_grad()
    def pictures(self, pictures: Tensor) -> Tensor:
        return functional.normalize(self._vision(resized(pictures, SIDE) * 2 - 1).pooler_output)

    @torch.no_grad()
    def phrases(self, phrases: Sequence[str]) -> Tensor:
        tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
        tokenizer.enable_truncation(_TOKENS)
        tokenizer.enable_padding(length=_TOKENS, pad_id=1, pad_token="</s>")
        tokens = torch.tensor([each.ids for each in tokenizer.encode_batch(list(phrases))])
        return functional.normalize(self._load("SiglipTextModel")(tokens).pooler_output)

    @cached_property
    def _vision(self) -> Any:
        return self._load("SiglipVisionModel")

    def _load(self, tower: str) -> Any:
        import transformers

        transformers.logging.set_verbosity_error()  # It would list the other tower's weights as unused.
        transformers.logging.disable_progress_bar()
        return getattr(transformers, tower).from_pretrained(self._folder)


def _fetch() -> Path:
    with suppress(OSError):  # A cached model needs no connection.
        if _complete(folder := Path(snapshot_download(MODEL, allow_patterns=_FILES, local_files_only=True))):
            return folder
    try:
        return Path(snapshot_download(MODEL, allow_patterns=_FILES))
    except Exception as error:
        raise EngagecutError(f"Could not fetch SigLIP (810 MB) from Hugging Face. {_remedy()}") from error


def _complete(folder: Path) -> bool:
    return all((folder / name).is_file() for name in _FILES)


def _remedy() -> str:
    return (
        f"Run `hf download {MODEL} --local-dir siglip` where it is in reach, and set ENGAGECUT_SIGLIP=siglip."
    )
