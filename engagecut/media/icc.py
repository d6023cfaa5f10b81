"""Converts pixels from an embedded ICC profile to sRGB. Colours outside sRGB are clipped."""

import io
import struct
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

SRGB_PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
_MODES = {"RGB ": "RGB", "GRAY": "L", "CMYK": "CMYK"}


def _from_light(light: NDArray[Any]) -> NDArray[Any]:
    """From linear light to sRGB values of 0 to 1."""
    return np.where(
        light <= 0.0031308, light * 12.92, 1.055 * np.maximum(light, 0.0031308) ** (1 / 2.4) - 0.055
    )


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """An 8-bit image of any mode as RGB. As in a browser, one without a usable profile is taken as sRGB."""
    source = _open(profile)
    mode = _MODES.get(source.profile.xcolor_space) if source else None
    if source and mode and (mode == "RGB" or image.mode.removesuffix("A") == mode):
        try:
            return ImageCms.applyTransform(
                image.convert(mode), ImageCms.buildTransform(source, SRGB_PROFILE, mode, "RGB")
            )  # type: ignore[return-value]
        except ImageCms.PyCMSError:
            pass
    return image if image.mode == "RGB" else image.convert("RGB")


def deep_to_srgb(rgb: NDArray[np.uint16], profile: bytes | None) -> NDArray[np.uint16]:
    """Pillow converts 8 bits only, so a matrix profile (Adobe RGB, ProPhoto, P3) is applied here."""
    source = _open(profile)
    if profile is None or source is None:
        return rgb
    curves = [_tone_curve(profile, tag) for tag in (b"rTRC", b"gTRC", b"bTRC")]
    if not source.profile.red_colorant or any(curve is None for curve in curves):
        image = Image.fromarray(cv2.convertScaleAbs(rgb, alpha=1 / 257))
        grey = source.profile.xcolor_space == "GRAY"
        return np.asarray(to_srgb(image.convert("L") if grey else image, profile)) * np.uint16(257)
    matrix = np.linalg.solve(_colorants(SRGB_PROFILE), _colorants(source))
    decode = np.array(curves, np.float32)
    result = np.empty_like(rgb)
    for top in range(0, len(rgb), 64):
        light = np.dstack([decode[c].take(rgb[top : top + 64, :, c]) for c in range(3)])
        result[top : top + 64] = _from_light(cv2.transform(light, matrix).clip(0, 1)) * 65535 + 0.5
    return result


def _open(profile: bytes | None) -> ImageCms.ImageCmsProfile | None:
    """None where there is nothing to convert."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile)) if profile else None
    except OSError:
        return None
    return None if source is None or (source.profile.profile_description or "").startswith("sRGB") else source


def _colorants(profile: ImageCms.ImageCmsProfile) -> NDArray[np.float64]:
    core: Any = profile.profile
    return np.array([core.red_colorant[0], core.green_colorant[0], core.blue_colorant[0]]).T


def _tone_curve(profile: bytes, tag: bytes) -> NDArray[np.float64] | None:
    """Linear light for each 16-bit value, from a `curv` or `para` element (ICC.1, section 10)."""
    code = np.linspace(0, 1, 65536)
    try:
        (count,) = struct.unpack_from(">I", profile, 128)
        table = struct.iter_unpack(">4sII", profile[132 : 132 + 12 * count])
        at = {name: offset for name, offset, _ in table}[tag]
        if profile[at : at + 4] == b"curv":
            (count,) = struct.unpack_from(">I", profile, at + 8)
            values = np.frombuffer(profile, ">u2", count, at + 12)
            if count < 2:
                return code ** (values[0] / 256 if count else 1)
            return np.interp(code, np.linspace(0, 1, count), values / 65535)
        (kind,) = struct.unpack_from(">H", profile, at + 8)
        numbers = np.frombuffer(profile, ">i4", (1, 3, 4, 5, 7)[kind], at + 12) / 65536
    except (KeyError, IndexError, ValueError, struct.error):
        return None
    g, a, b, c, d, e, f = numbers.tolist() + [1, 1, 0, 0, 0, 0, 0][len(numbers) :]
    power = np.maximum(a * code + b, 0) ** g
    return power + c if kind < 3 else np.where(code >= d, power + e, c * code + f)
