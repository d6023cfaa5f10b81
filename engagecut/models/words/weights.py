"""Finds the Whisper model that the settings name, and fetches it once."""

import os
import re
import subprocess
import sys
from pathlib import Path

from engagecut.errors import EngagecutError
from engagecut.files import output_folder
from engagecut.settings import Settings

_FILES = ("model.bin", "config.json", "tokenizer.json")
_REMEDY = (
    "Set ENGAGECUT_WHISPER_MODEL to tiny, base, small or medium, or, with no way to Hugging Face, "
    "to a folder that holds a faster-whisper model."
)


def whisper_folder(settings: Settings) -> Path:
    name = settings.whisper_model.removeprefix("openai/whisper-")
    if not re.fullmatch(r"(tiny|base|small|medium)(\.en)?|large-v3-turbo", name):
        if not _complete(Path(name)):
            raise EngagecutError(f"{name} is no Whisper model: a folder needs {', '.join(_FILES)}. {_REMEDY}")
        return Path(name)
    folder = settings.cache_dir / f"whisper-{name}"
    if not _complete(folder):
        with output_folder(folder) as scratch:
            command = [
                sys.executable,
                "-m",
                "engagecut.models.words.convert",
                f"openai/whisper-{name}",
                scratch,
            ]
            environment = os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1"}
            done = subprocess.run([*map(str, command)], env=environment, capture_output=True, text=True)
            if done.returncode:
                cause = done.stderr.strip().rpartition("\n")[2]
                raise EngagecutError(f"Could not fetch the speech model whisper-{name} ({cause}). {_REMEDY}")
    return folder


def _complete(folder: Path) -> bool:
    return all((folder / file).is_file() for file in _FILES)
