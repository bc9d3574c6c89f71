"""The one reader of picture files.

The format comes from the content, never from the file's name. RGB and grey values are returned as stored, whatever
colour profile or gamma the file declares, because a painter's colour model is a list of exact values.
"""

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, TiffImagePlugin, UnidentifiedImageError

from animestudio.refusals import RefusedError

if TYPE_CHECKING:
    from psd_tools import PSDImage

MAX_SIDE = 10_000
MOST_PSD_BYTES = 2**30  # unpacked: enough for the largest picture in 16-bit CMYK with alpha
MOST_SCANS = 1000  # A progressive JPEG has about ten. Each takes a few bytes to write, and a pass over every pixel.
FORMAT_NAMES = "PNG, TGA, TIFF, JPEG, WebP, GIF, BMP or PSD"

# Only to tell a folder's pictures from its other files.
SUFFIXES = (".png", ".tga", ".tif", ".tiff", ".jpg", ".jpeg", ".jfif", ".webp", ".gif", ".bmp", ".psd", ".psb")
# TGA has no signature, so it is tried last.
_PILLOW_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "TGA")
_PSD_HEADER = struct.Struct(">12xHIIH")  # channels, height, width, bits
_PNG_DEPTH_OFFSET = 24
_TGA_DEPTH_OFFSET = 16

# Pillow's own guard starts lower. It is needed too: merely opening a GIF can fill a frame of any size.
Image.MAX_IMAGE_PIXELS = MAX_SIDE**2


class PictureError(RefusedError):
    """A picture cannot be used. The message names the file and the cause."""


def read_picture(source: Path | BinaryIO, name: str | None = None) -> NDArray[np.uint8]:
    """Return the picture upright, as (height, width, 4) RGBA with straight alpha.

    An animation gives its first frame and a PSD its flattened picture. A stream must be seekable; it is read from
    its start and left open. `name` is what error messages call the file.
    """
    if not isinstance(source, Path):
        return _read(source, name or "The picture")
    name = name or source.name
    try:
        with source.open("rb") as stream:
            return _read(stream, name)
    except OSError as error:
        raise PictureError(f"{name} cannot be opened: {error.strerror}.") from error


def _read(stream: BinaryIO, name: str) -> NDArray[np.uint8]:
    stream.seek(0)
    header = stream.read(32)
    stream.seek(0)
    if not header:
        raise PictureError(f"{name} is an empty file.")
    with explained(name):
        return (_read_psd if header.startswith(b"8BPS") else _read_flat)(stream, header, name)


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Turn whatever a decoder raises into a PictureError."""
    try:
        yield
    except PictureError:
        raise
    except UnidentifiedImageError as error:
        raise PictureError(f"{name} is not a readable {FORMAT_NAMES} picture.") from error
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise PictureError(
            f"{name} is over {MAX_SIDE**2:,} px in all, and the limit is {MAX_SIDE:,} px a side."
        ) from error
    except MemoryError as error:
        raise PictureError(f"{name} needs more memory than is free.") from error
    except Exception as error:  # Decoders report bad data with every kind of exception.
        raise PictureError(f"{name} is damaged or incomplete ({error}).") from error


def check_size(width: int, height: int, name: str) -> None:
    if max(width, height) > MAX_SIDE:
        raise PictureError(f"{name} is {width:,} × {height:,} px, and the limit is {MAX_SIDE:,} px a side.")


def open_psd(stream: BinaryIO, name: str) -> "PSDImage":
    """Call it inside `explained`. psd-tools has its own limits on nesting and on what each layer unpacks to."""
    stream.seek(0)
    channels, height, width, bits = _PSD_HEADER.unpack(stream.read(_PSD_HEADER.size))
    stream.seek(0)
    check_size(width, height, name)
    if channels * height * width * bits > 8 * MOST_PSD_BYTES:
        raise PictureError(f"{name} unpacks to more than {MOST_PSD_BYTES // 2**30} GB. Save fewer channels or bits.")

    from psd_tools import PSDImage  # Slow to import, and most pictures do not need it.

    return PSDImage.open(stream)


def _read_psd(stream: BinaryIO, header: bytes, name: str) -> NDArray[np.uint8]:
    document = open_psd(stream, name)

    from psd_tools.constants import ColorMode, Compression, Resource

    flattened = document.low_level.image_data
    if flattened.compression == Compression.RLE:
        # psd-tools would fill missing rows with black. The data begins with the length of every row.
        lengths = np.frombuffer(flattened.data, f">u{2 * document.version}", count=document.height * document.channels)
        if len(flattened.data) < lengths.nbytes + lengths.sum():
            raise EOFError("the file ends early")
    image = document.composite(apply_icc=document.color_mode == ColorMode.CMYK)
    rgba = _to_rgba(image)
    # Some programs do not flag their transparency. A saved selection, the other use of a fourth channel, has a name.
    named = any(key in document.image_resources for key in (Resource.ALPHA_NAMES_PASCAL, Resource.ALPHA_NAMES_UNICODE))
    unflagged = document.color_mode == ColorMode.RGB and image.mode == "RGB" and document.channels == 4 and not named
    if unflagged and (alpha := document.topil(channel=3)):
        rgba[..., 3] = np.asarray(alpha)
    return rgba


def _read_flat(stream: BinaryIO, header: bytes, name: str) -> NDArray[np.uint8]:
    with Image.open(stream, formats=_PILLOW_FORMATS) as image:
        _check_work(image, stream, name)
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
        if image.format == "PNG":
            _rescale_colour_key(image, depth=header[_PNG_DEPTH_OFFSET])
        rgba = _to_rgba(image)
        tiff = image if isinstance(image, TiffImagePlugin.TiffImageFile) else None
        if tiff and tiff.mode == "RGB" and tiff.tag_v2.get(TiffImagePlugin.EXTRASAMPLES) == (0,):
            return _apply_unlabelled_matte(rgba, stream)

        # Programs disagree on what the spare bit of a 16-bit TGA means, and many leave a spare byte at zero.
        spare_bit = image.format == "TGA" and image.mode == "RGBA" and header[_TGA_DEPTH_OFFSET] == 16
        spare_byte = image.format in ("TGA", "BMP") and not rgba[..., 3].any()
        if spare_bit or spare_byte:
            rgba[..., 3] = 255
        return rgba


def _check_work(image: Image.Image, stream: BinaryIO, name: str) -> None:
    """What decoding would take, before it begins."""
    check_size(image.width, image.height, name)
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        tile = (image.tag_v2.get(tag, 0) for tag in (TiffImagePlugin.TILEWIDTH, TiffImagePlugin.TILELENGTH))
        if max(tile) > MAX_SIDE:
            raise PictureError(f"{name} has tiles larger than the limit of {MAX_SIDE:,} px a side.")
    if image.info.get("progressive"):
        stream.seek(0)
        if stream.read().count(b"\xff\xda") > MOST_SCANS:
            raise PictureError(f"{name} has more than {MOST_SCANS:,} scans. Save it again.")


def _apply_unlabelled_matte(rgba: NDArray[np.uint8], stream: BinaryIO) -> NDArray[np.uint8]:
    """Use a TIFF's unlabelled fourth channel as alpha, if the colours were multiplied by it.

    Backgrounds leave Photoshop for compositing this way. Pillow drops the channel, so OpenCV fetches it.
    """
    import cv2

    stream.seek(0)
    stored = cv2.imdecode(np.frombuffer(stream.read(), np.uint8), cv2.IMREAD_UNCHANGED)
    if stored is None or stored.shape != rgba.shape:
        return rgba
    matte = stored[..., 3] // (256 ** (stored.itemsize - 1))
    if not matte.any() or (rgba[..., :3] > matte[..., None]).any():
        return rgba
    rgba[..., 3] = matte
    return np.array(Image.frombytes("RGBa", (rgba.shape[1], rgba.shape[0]), rgba.tobytes()).convert("RGBA"))


def _rescale_colour_key(image: Image.Image, depth: int) -> None:
    """Pillow brings a PNG's pixels to 8 bits but leaves its transparent colour at the file's depth."""
    key = image.info.get("transparency")
    if key is None:
        return
    if image.mode == "RGB" and depth == 16:
        image.info["transparency"] = tuple(channel >> 8 for channel in key)
    elif image.mode == "L" and key < 2**depth:
        image.info["transparency"] = key * 255 // (2**depth - 1)


def _to_rgba(image: Image.Image) -> NDArray[np.uint8]:
    if image.mode.startswith(("I", "F")):
        return _deep_grey_to_rgba(image)
    if image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        from PIL import ImageCms

        inks = ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), "CMYK", "RGB")
        image = inks.apply(image)
    return np.array(image.convert("RGBA"))


def _deep_grey_to_rgba(image: Image.Image) -> NDArray[np.uint8]:
    """Scale grey of more than 8 bits, which Pillow would clip to white."""
    values = np.asarray(image)
    tags = image.tag_v2 if isinstance(image, TiffImagePlugin.TiffImageFile) else None
    bits = tags[TiffImagePlugin.BITSPERSAMPLE][0] if tags else 16
    if bits == 32 and image.mode == "I":
        values = values.view(np.uint32)
    white = 1 if image.mode == "F" else 2**bits - 1
    grey = np.rint(np.nan_to_num(values.astype(np.float32)).clip(0, white) * (255 / white)).astype(np.uint8)
    if tags and tags.get(TiffImagePlugin.PHOTOMETRIC_INTERPRETATION) == 0:  # Zero is white.
        grey = 255 - grey
    alpha = np.full_like(grey, 255)
    if (key := image.info.get("transparency")) is not None:
        alpha[values == key] = 0
    return np.dstack([grey, grey, grey, alpha])


def is_animated(stream: BinaryIO) -> bool:
    """For a picture that has been read, which gave only its first frame."""
    with suppress(UnidentifiedImageError), Image.open(stream, formats=("GIF", "WEBP")) as image:
        return bool(getattr(image, "is_animated", False))
    return False
