import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from psd_tools import PSDImage
from psd_tools.constants import Compression

from animestudio.pictures.reader import MAX_SIDE, PictureError, read_picture
from animestudio.pictures.writer import png_bytes

RGBA = np.random.default_rng(0).integers(1, 256, (24, 40, 4), dtype=np.uint8)
OPAQUE = np.dstack([RGBA[..., :3], np.full((24, 40), 255, np.uint8)])


def saved(image, kind, **options):
    stream = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(stream, kind, **options)
    return stream


def png(width, height, depth, colour_type, row, key=None):
    """A PNG of a kind that Pillow does not write."""
    chunks = [(b"IHDR", struct.pack(">IIBB3x", width, height, depth, colour_type))]
    chunks += [(b"tRNS", key)] if key else []
    chunks += [(b"IDAT", zlib.compress(b"\0" + row)), (b"IEND", b"")]
    packed = (
        struct.pack(">I", len(data)) + tag + data + struct.pack(">I", zlib.crc32(tag + data)) for tag, data in chunks
    )
    return io.BytesIO(b"\x89PNG\r\n\x1a\n" + b"".join(packed))


def tiff_with_fourth_channel(pixels, meaning):
    """An RGBA TIFF relabelled through its ExtraSamples tag: 0 is unspecified and 1 is premultiplied alpha."""
    data = saved(np.array([pixels], np.uint8), "TIFF").getvalue()
    return io.BytesIO(data.replace(struct.pack("<HHIH", 338, 3, 1, 2), struct.pack("<HHIH", 338, 3, 1, meaning)))


def psd(pixels, **options):
    stream = io.BytesIO()
    PSDImage.frompil(Image.fromarray(pixels), **options).save(stream)
    return stream


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("PNG", {}),
        ("TGA", {}),
        ("TGA", {"rle": True}),
        ("TIFF", {"compression": "tiff_lzw"}),
        ("WEBP", {"lossless": True}),
    ],
)
def test_colours_and_alpha_are_exact(kind, options):
    pixels = read_picture(saved(RGBA, kind, **options))
    assert np.array_equal(pixels, RGBA)
    assert pixels.flags.writeable


@pytest.mark.parametrize("kind", ["PNG", "TGA", "TIFF", "BMP"])
def test_a_picture_without_alpha_is_opaque(kind):
    assert np.array_equal(read_picture(saved(RGBA[..., :3], kind)), OPAQUE)


@pytest.mark.parametrize("name", ["A001.PNG", "A001.jpg", "A001"])
def test_the_format_comes_from_the_content(tmp_path, name):
    (tmp_path / name).write_bytes(saved(RGBA, "TGA").getvalue())
    assert np.array_equal(read_picture(tmp_path / name), RGBA)


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_sixteen_bit_grey_is_scaled_not_clipped(kind):
    grey = np.array([[0, 257, 128 * 257, 65535]], np.uint16)
    assert read_picture(saved(grey, kind))[0, :, 0].tolist() == [0, 1, 128, 255]


def test_floating_point_grey_runs_from_zero_to_one():
    assert read_picture(saved(np.array([[-1, 0.2, 9]], np.float32), "TIFF"))[0, :, 0].tolist() == [0, 51, 255]


@pytest.mark.parametrize(
    ("depth", "colour_type", "row", "key"),
    [
        (1, 0, b"\x80", b"\0\1"),
        (4, 0, b"\xf3", b"\0\x0f"),
        (8, 0, b"\x03\x07", b"\0\x03"),
        (16, 0, b"\x12\x34\x12\x35", b"\x12\x34"),
        (8, 2, b"\1\2\3\4\5\6", b"\0\1\0\2\0\3"),
        (16, 2, b"\1\7\2\7\3\7\7\0\7\0\7\0", b"\1\7\2\7\3\7"),
    ],
)
def test_a_transparent_colour_is_honoured_at_every_depth(depth, colour_type, row, key):
    assert read_picture(png(2, 1, depth, colour_type, row, key))[0, :, 3].tolist() == [0, 255]


@pytest.mark.parametrize("kind", ["PNG", "GIF"])
def test_a_palette_keeps_its_transparent_entry(kind):
    image = Image.frombytes("P", (2, 1), b"\0\1")
    image.putpalette([9, 9, 9, 200, 30, 40])
    pixels = read_picture(saved(image, kind, transparency=0))
    assert pixels[0, 0, 3] == 0
    assert pixels[0, 1].tolist() == [200, 30, 40, 255]


def test_a_tga_whose_alpha_is_all_zero_is_opaque():
    assert np.array_equal(read_picture(saved(RGBA * np.uint8([1, 1, 1, 0]), "TGA")), OPAQUE)


def test_a_png_whose_alpha_is_all_zero_stays_transparent():
    assert not read_picture(saved(RGBA * np.uint8([1, 1, 1, 0]), "PNG"))[..., 3].any()


def test_a_sixteen_bit_tga_is_opaque_whatever_its_spare_bit():
    header = struct.pack("<2xB9xHHBB", 2, 8, 1, 16, 0x20)
    pixels = read_picture(io.BytesIO(header + struct.pack("<HH", 0x7C00, 0x801F) * 4))
    assert pixels[0, :2].tolist() == [[255, 0, 0, 255], [0, 0, 255, 255]]


@pytest.mark.parametrize("meaning", [0, 1])
def test_a_premultiplied_tiff_comes_out_straight(meaning):
    pixels = read_picture(tiff_with_fourth_channel([[51, 0, 17, 51], [10, 20, 30, 255]], meaning))
    assert pixels[0].tolist() == [[255, 0, 85, 51], [10, 20, 30, 255]]


def test_a_selection_saved_in_a_tiff_is_not_alpha():
    pixels = read_picture(tiff_with_fourth_channel([[200, 90, 17, 0], [10, 20, 30, 255]], 0))
    assert pixels[0].tolist() == [[200, 90, 17, 255], [10, 20, 30, 255]]


@pytest.mark.parametrize("kind", ["TIFF", "JPEG"])
def test_cmyk_becomes_rgb(kind):
    pixels = read_picture(saved(Image.new("CMYK", (8, 8), (0, 255, 255, 0)), kind))
    assert pixels[0, 0].tolist() == [255, 0, 0, 255]


@pytest.mark.parametrize("kind", ["JPEG", "TIFF", "PNG", "WEBP"])
def test_exif_orientation_is_applied_once(kind):
    lying = np.zeros((16, 32), np.uint8)
    lying[:, :16] = 255
    exif = Image.Exif()
    exif[0x0112] = 6
    pixels = read_picture(saved(lying, kind, exif=exif))
    assert pixels.shape == (32, 16, 4)
    assert pixels[:12, :, 0].min() > 240
    assert pixels[20:, :, 0].max() < 15


def test_a_psd_is_flattened():
    assert np.array_equal(read_picture(psd(RGBA[..., :3])), OPAQUE)


def test_a_psd_keeps_its_transparency():
    pixels = read_picture(psd(np.array([[[200, 30, 40, 255], [0, 0, 0, 0]]], np.uint8)))
    assert pixels[0, 0].tolist() == [200, 30, 40, 255]
    assert pixels[0, 1, 3] == 0


@pytest.mark.parametrize("kind", ["PNG", "TGA", "TIFF", "JPEG", "WEBP", "GIF", "BMP"])
def test_a_truncated_file_is_refused_by_name(kind):
    data = saved(RGBA[..., :3], kind).getvalue()
    with pytest.raises(PictureError, match=r"^A001 is (damaged|not a readable)"):
        read_picture(io.BytesIO(data[: len(data) * 2 // 3]), "A001")


@pytest.mark.parametrize("compression", list(Compression))
def test_a_truncated_psd_is_refused_however_it_is_compressed(compression):
    data = psd(RGBA[..., :3], compression=compression).getvalue()
    with pytest.raises(PictureError, match="A001 is damaged"):
        read_picture(io.BytesIO(data[:-200]), "A001")


@pytest.mark.parametrize(("data", "cause"), [(b"", "an empty file"), (b"timing notes" * 9, "not a readable PNG")])
def test_other_files_are_refused_with_the_cause(data, cause):
    with pytest.raises(PictureError, match=f"notes.png is {cause}"):
        read_picture(io.BytesIO(data), "notes.png")


def test_a_missing_file_is_refused_by_name(tmp_path):
    with pytest.raises(PictureError, match=r"gone\.png cannot be opened"):
        read_picture(tmp_path / "gone.png")


@pytest.mark.parametrize(
    "header_only",
    [png(60_000, 60_000, 8, 6, b""), io.BytesIO(struct.pack(">4sH6xHIIHH", b"8BPS", 1, 3, 60_000, 60_000, 8, 3))],
)
def test_an_oversized_picture_is_refused_from_its_header(header_only):
    with pytest.raises(PictureError, match=r"big is .+ and the limit is 10,000"):
        read_picture(header_only, "big")


def test_a_picture_at_the_limit_is_read():
    assert read_picture(saved(Image.new("L", (MAX_SIDE, 2)), "PNG")).shape == (2, MAX_SIDE, 4)


@pytest.mark.parametrize(("pixels", "mode"), [(RGBA, "RGBA"), (OPAQUE, "RGB"), (RGBA[::2, ::-1], "RGBA")])
def test_written_pngs_read_back_exactly(pixels, mode):
    stream = io.BytesIO(png_bytes(pixels))
    assert Image.open(stream).mode == mode
    assert np.array_equal(read_picture(stream), pixels)


def test_the_writer_refuses_other_arrays():
    with pytest.raises(ValueError, match="Expected"):
        png_bytes(RGBA[..., :3])
