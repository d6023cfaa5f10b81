import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from engagecut.errors import EngagecutError
from engagecut.media.icc import SRGB_PROFILE
from engagecut.media.images import load_image, save_image

RGB = np.random.default_rng(0).integers(0, 256, (24, 40, 3), np.uint8)


def chunk(name, data):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def deep_png(path, rgb, extra=b""):
    png = cv2.imencode(".png", rgb[..., ::-1] * np.uint16(257))[1].tobytes()
    path.write_bytes(png[:33] + extra + png[33:])
    return path


def wide_profile():
    """Adobe RGB's primaries on sRGB's curve."""
    profile = bytearray(
        SRGB_PROFILE.tobytes().replace("sRGB".encode("utf-16-be"), "Wide".encode("utf-16-be"))
    )
    primaries = {
        b"rXYZ": (0.6097, 0.3111, 0.0195),
        b"gXYZ": (0.2053, 0.6257, 0.0609),
        b"bXYZ": (0.1492, 0.0632, 0.7446),
    }
    for tag, xyz in primaries.items():
        (at,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, at + 8, *(round(v * 65536) for v in xyz))
    return bytes(profile)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_at_both_depths(tmp_path, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(RGB).save(tmp_path / "a.png", exif=exif)
    Image.fromarray(RGB).save(tmp_path / "a.tif", exif=exif)
    Image.fromarray(RGB[..., 0] * np.uint16(257)).save(tmp_path / "grey.tif", exif=exif)
    upright = np.asarray(ImageOps.exif_transpose(Image.open(tmp_path / "a.png")))
    deep = deep_png(tmp_path / "b.png", RGB, chunk(b"eXIf", exif.tobytes()[6:]))
    for path in (tmp_path / "a.png", tmp_path / "a.tif", deep, tmp_path / "grey.tif"):
        photo = load_image(path)
        assert np.array_equal(photo.rgb8[..., 0], upright[..., 0]), path.name
        assert photo.full_size == upright.shape[1::-1], path.name


def test_wide_gamut_agrees_at_both_depths(tmp_path):
    Image.fromarray(RGB).save(tmp_path / "a.png", icc_profile=wide_profile())
    shallow = load_image(tmp_path / "a.png").rgb.astype(int)
    deep = load_image(
        deep_png(tmp_path / "b.png", RGB, chunk(b"iCCP", b"w\0\0" + zlib.compress(wide_profile())))
    )
    assert np.abs(shallow - RGB).mean() > 5
    assert deep.rgb.dtype == np.uint16
    assert np.abs(shallow - deep.rgb8).max() <= 2


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(251)])
def test_round_trip_keeps_depth_and_alpha(tmp_path, name, scale):
    save_image(tmp_path / name, RGB * scale, RGB[..., 1] * scale)
    photo = load_image(tmp_path / name)
    assert np.array_equal(photo.rgb, RGB * scale)
    assert np.array_equal(photo.alpha, RGB[..., 1] * scale)


@pytest.mark.parametrize("mode,name", [("L", "a.jpg"), ("CMYK", "a.jpg"), ("P", "a.png"), ("LA", "a.png")])
def test_other_modes_become_rgb(tmp_path, mode, name):
    Image.new("RGB", (80, 40), (102, 102, 102)).convert(mode).save(tmp_path / name)
    photo = load_image(tmp_path / name, max_side=20)
    assert photo.rgb.shape == (10, 20, 3) and photo.full_size == (80, 40) and photo.alpha is None
    assert np.abs(photo.rgb.astype(int) - 102).max() <= 2


def test_refuses_huge_and_broken_files(tmp_path):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 12000, 12000, 8, 2, 0, 0, 0))
    (tmp_path / "huge.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", b""))
    with pytest.raises(EngagecutError, match="120 megapixels"):
        load_image(tmp_path / "huge.png")
    save_image(tmp_path / "cut.jpg", RGB)
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "cut.jpg").read_bytes()[:-600])
    with pytest.raises(EngagecutError, match="damaged"):
        load_image(tmp_path / "cut.jpg")
