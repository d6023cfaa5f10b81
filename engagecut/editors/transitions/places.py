"""Where a user's own styles, trained model and previews are kept."""

from pathlib import Path

from engagecut.settings import Settings


def styles_folder(settings: Settings, user_id: str | None = None) -> Path:
    """The dashboard keeps each user's apart."""
    return (settings.folder("users", user_id) if user_id else settings.data_dir / "transitions") / "styles"


def model_file(settings: Settings) -> Path:
    return settings.data_dir / "transitions" / "model.pt"


def default_model(settings: Settings) -> Path | None:
    """None until the user has trained one that beat the baselines."""
    return model_file(settings) if model_file(settings).exists() else None


def preview_name(join: int, transition: str) -> str:
    return f"join-{join}-{transition}.mp4"
