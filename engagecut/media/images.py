"""Reads still images as upright sRGB, and writes them."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps
from PIL.PngImagePlugin import PngImageFile

from engagecut.errors import EngagecutError
from engagecut.files import output_file, require_file
from engagecut.media.icc import SRGB_PROFILE, deep_to_srgb, to_srgb

MAX_MEGAPIXELS = 120
FORMATS = {
    ".jpg": "JPEG", ".jpeg": "JPEG", ".png": "PNG", ".tif": "TIFF", ".tiff": "TIFF", ".webp": "WEBP",
    ".avif": "AVIF", ".bmp": "BMP",
}  # fmt: skip
SUFFIXES = tuple(FORMATS)
_OPTIONS: dict[str, dict[str, Any]] = {
    "JPEG": {"quality": 95, "subsampling": 0},
    "PNG": {"compress_level": 1},
    "WEBP": {"quality": 95},
    "AVIF": {"quality": 90},
}
# By EXIF orientation: whether to swap the axes, and then the direction of rows and of columns.
_TURNS = {
    2: (False, 1, -1), 3: (False, -1, -1), 4: (False, -1, 1), 5: (True, 1, 1), 6: (True, 1, -1),
    7: (True, -1, -1), 8: (True, -1, 1),
}  # fmt: skip


@dataclass(frozen=True)
class Photo:
    rgb: NDArray[Any]
    """Height x width x 3, upright sRGB, uint8 or uint16."""
    alpha: NDArray[Any] | None = None
    """Of the same type, not premultiplied. None for an opaque image."""
    full_size: tuple[int, int] = (0, 0)
    """The file's upright width and height, whatever size was asked for."""

    @property
    def rgb8(self) -> NDArray[np.uint8]:
        return _eight_bits(self.rgb)

    @property
    def backdrop(self) -> str:
        """The colour on which a transparent picture shows best: a white title would vanish on white."""
        shown = None if self.alpha is None else _eight_bits(self.alpha) // 128
        return "black" if shown is not None and np.mean(cv2.mean(self.rgb8, shown)[:3]) > 110 else "white"


def is_image(path: Path) -> bool:
    return path.suffix.lower() in FORMATS


def load_image(path: Path, max_side: int | None = None) -> Photo:
    """With `max_side` a larger image is shrunk to it, and a JPEG decodes several times faster."""
    require_file(path)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Pillow warns of sizes below our limit, and of odd metadata.
            with Image.open(path, formats=list(FORMATS.values())) as image:
                if image.width * image.height > MAX_MEGAPIXELS * 1e6:
                    raise Image.DecompressionBombError
                photo = _read_deep(path, image) if _is_deep(image) else _read(image, max_side)
    except Image.DecompressionBombError:
        raise EngagecutError(
            f"{path.name} has more than {MAX_MEGAPIXELS} megapixels. Save a smaller copy."
        ) from None
    except (OSError, ValueError, SyntaxError, cv2.error) as error:
        raise EngagecutError(
            f"{path.name} is damaged or is not a JPEG, PNG, TIFF, WebP, AVIF or BMP image. "
            "Export it again as one of those."
        ) from error
    if max_side is None:
        return photo
    alpha = None if photo.alpha is None else shrink(photo.alpha, max_side)
    return Photo(shrink(photo.rgb, max_side), alpha, photo.full_size)


def shrink(pixels: NDArray[Any], max_side: int) -> NDArray[Any]:
    """Never enlarges."""
    height, width = pixels.shape[:2]
    scale = max_side / max(height, width)
    if scale >= 1:
        return pixels
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def save_image(path: Path, rgb: NDArray[Any], alpha: NDArray[Any] | None = None) -> None:
    """PNG and TIFF keep 16 bits. JPEG and BMP hold no transparency, so it is laid on white."""
    kind = FORMATS.get(path.suffix.lower())
    if kind is None:
        raise EngagecutError(f"{path.name} is not an image's name. End it in one of {', '.join(SUFFIXES)}.")
    with output_file(path) as scratch:
        if rgb.dtype == np.uint16 and kind in ("PNG", "TIFF"):
            bgr = rgb[..., ::-1] if alpha is None else np.dstack([rgb[..., ::-1], alpha])
            cv2.imencode(path.suffix, bgr)[1].tofile(scratch)
            return
        opaque = kind in ("JPEG", "BMP")
        image = Image.fromarray(flattened(rgb, alpha if opaque else None))
        if alpha is not None and not opaque:
            image.putalpha(Image.fromarray(_eight_bits(alpha)))
        try:
            image.save(scratch, kind, icc_profile=SRGB_PROFILE.tobytes(), **_OPTIONS.get(kind, {}))
        except ValueError as error:
            raise EngagecutError(f"{kind} cannot hold this image ({error}). Save it as PNG.") from error


def flattened(rgb: NDArray[Any], alpha: NDArray[Any] | None, backdrop: str = "white") -> NDArray[np.uint8]:
    """In 8 bits."""
    if alpha is None:
        return _eight_bits(rgb)
    image, mask = (Image.fromarray(_eight_bits(each)) for each in (rgb, alpha))
    return np.array(Image.composite(image, Image.new("RGB", image.size, backdrop), mask))


def _eight_bits(pixels: NDArray[Any]) -> NDArray[np.uint8]:
    return pixels if pixels.dtype == np.uint8 else cv2.convertScaleAbs(pixels, alpha=1 / 257)


def _is_deep(image: Image.Image) -> bool:
    """Pillow would cut these to 8 bits."""
    if image.format == "TIFF":
        return image.mode != "CMYK" and np.max(image.getexif().get(ExifTags.Base.BitsPerSample, 8)) > 8
    return isinstance(image, PngImageFile) and ";16" in str(image.tile[0].args)


def _read(image: Image.Image, max_side: int | None) -> Photo:
    size, profile = image.size, image.info.get("icc_profile")
    # Pillow gives a TIFF's size upright already.
    if image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8):
        size = (size[1], size[0])
    if max_side:
        scale = max_side / max(size)
        image.draft(None, (max(1, int(image.width * scale)), max(1, int(image.height * scale))))
    ImageOps.exif_transpose(image, in_place=True)
    alpha = np.array(image.convert("RGBA").getchannel("A")) if image.has_transparency_data else None
    rgb = np.array(to_srgb(image, profile))
    return Photo(rgb, None if alpha is None or alpha.min() == 255 else alpha, size)


def _read_deep(path: Path, image: Image.Image) -> Photo:
    pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None or pixels.dtype.kind not in "uf":
        raise ValueError("undecodable")
    if pixels.dtype != np.uint16:
        top = 1 if pixels.dtype.kind == "f" else np.iinfo(pixels.dtype).max
        pixels = (np.nan_to_num(pixels / top).clip(0, 1) * 65535 + 0.5).astype(np.uint16)
    if image.format == "PNG":  # OpenCV turns a TIFF itself.
        swap, down, across = _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1), (False, 1, 1))
        pixels = np.ascontiguousarray((pixels.swapaxes(0, 1) if swap else pixels)[::down, ::across])
    alpha = pixels[..., 3].copy() if pixels.shape[2:] == (4,) and pixels[..., 3].min() < 65535 else None
    rgb = cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB if pixels.ndim == 2 else cv2.COLOR_BGR2RGB)
    return Photo(deep_to_srgb(rgb, image.info.get("icc_profile")), alpha, (rgb.shape[1], rgb.shape[0]))
