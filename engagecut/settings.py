"""Every setting. Flags win over ENGAGECUT_* variables, which win over these defaults."""

import os
from pathlib import Path
from typing import Any, Literal

import platformdirs
from pydantic import Field, FilePath, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from engagecut.errors import EngagecutError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ENGAGECUT_", env_ignore_empty=True, frozen=True)

    data_dir: Path = platformdirs.user_data_path("engagecut")
    cache_dir: Path = platformdirs.user_cache_path("engagecut")

    models: Path | None = None
    pack: Literal["full", "lite"] | None = None
    full_pack_url: str = (
        "https://storage.googleapis.com/mediapipe-models/face_landmarker/face_landmarker/float16/1/"
        "face_landmarker.task"
    )
    device: Literal["auto", "cpu", "gpu"] = "auto"
    estimator: Path | None = None
    whisper_model: str = "base"
    siglip: Path | None = None

    host: str = "127.0.0.1"
    port: int = Field(8501, ge=0, le=65535)
    public_url: str | None = Field(None, pattern=r"^https://[^/?#@\s]+/?$")
    tls_cert: Path | None = None
    tls_key: Path | None = None
    tls_proxy: bool = False
    secret: SecretStr | None = Field(None, min_length=32)
    metrics_token: SecretStr | None = None

    # Packets are handled in Python, on one core however many there are.
    max_streams: int = Field(min(5 * (os.cpu_count() or 1), 16), ge=0)
    media_addresses: str | None = None
    media_ports: str | None = Field(None, pattern=r"^\d+-\d+$")
    media_public_address: str | None = None
    turn_url: str | None = Field(None, pattern=r"^turns?:")
    turn_secret: SecretStr | None = None

    link_hours: float = Field(72, gt=0)
    sign_in_hours: float = Field(12, gt=0)
    max_upload_gb: float = Field(20, gt=0)
    keep_sessions_days: float = Field(365, gt=0)
    keep_media_days: float = Field(30, gt=0)
    keep_uploads_days: float = Field(7, gt=0)
    keep_audit_days: float = Field(2190, gt=0)

    database_url: SecretStr | None = None
    kafka: str | None = Field(None, pattern=r"^[^\s,/]+:\d+(, ?[^\s,/]+:\d+)*$")
    kafka_prefix: str = Field("engagecut", pattern=r"^[a-zA-Z0-9-]{1,100}$")
    kafka_tls: bool = False
    kafka_ca: FilePath | None = None
    kafka_sasl: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "SCRAM-SHA-512"
    kafka_username: str | None = None
    kafka_password: SecretStr | None = None
    kafka_partitions: int = Field(12, ge=1)
    kafka_retention_hours: float = Field(24, gt=0)
    spool_seconds: int = Field(500_000, ge=1)

    @property
    def base_url(self) -> str:
        """What links begin with."""
        if self.public_url:
            return self.public_url.rstrip("/")
        return f"{'https' if self.tls_cert else 'http'}://127.0.0.1:{self.port}"

    @property
    def port_range(self) -> range | None:
        if self.media_ports is None:
            return None
        low, high = map(int, self.media_ports.split("-"))
        return range(low, min(high, 65535) + 1)

    def folder(self, kind: Literal["sessions", "screenings", "uploads", "jobs", "users"], name: str) -> Path:
        """Where the files of one stored thing live. Erasing the thing removes this folder."""
        return self.data_dir / kind / name


def load_settings(**flags: Any) -> Settings:
    """Reads the environment. A flag that is None was not given."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        raise EngagecutError(
            f"The setting ENGAGECUT_{name.upper()} (--{name.replace('_', '-')}) is wrong: {fault['msg']}."
        ) from None
