"""The one place where images are decoded: anything a user brings, to an upright 8-bit grey or RGB picture."""

import io
import os
from collections.abc import Callable
from pathlib import Path, PurePath
from typing import IO, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from faceplug.support.errors import FaceplugError, UnreadableImageError
from faceplug.support.extras import needs_extra

ImageSource: TypeAlias = str | os.PathLike[str] | bytes | NDArray[Any] | Image.Image | Callable[[], "ImageSource"]
"""A path, a file's bytes, pixels, a Pillow image, or a function that gives one when it is needed."""

MAX_PIXELS = 250_000_000  # phone cameras reach 200 million
BACKGROUND = (128, 128, 128, 255)  # behind transparent pixels

# Listed, because Pillow would also hand PostScript to an interpreter.
_FORMATS = ("JPEG", "PNG", "PPM", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "JPEG2000")
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"hevm", b"hevs", b"mif1", b"msf1")
_SUFFIXES = frozenset(
    ".jpg .jpeg .jpe .jfif .png .pgm .ppm .pbm .pnm .gif .bmp .tif .tiff .webp .avif .heic .heif .jp2".split()  # noqa: SIM905
)


class DecodedPhoto(NamedTuple):
    image: Image.Image
    full_size: tuple[int, int]
    """The upright photo's width and height. A large JPEG may be decoded at less."""


def read_image(source: ImageSource, enough: int | None = None) -> Image.Image:
    """The whole image, upright, in mode L or RGB.

    Args:
        source: a path, a file's bytes, an array of pixels, a Pillow image, or a function that gives one of these.
            Float pixels run from 0 to 1, or from 0 to 255.
        enough: a side length that suffices, so that a large JPEG may be decoded at a lower scale.

    Raises:
        UnreadableImageError: with the reason.
    """
    return read_photo(source, enough).image


def read_photo(source: ImageSource, enough: int | None = None) -> DecodedPhoto:
    """As `read_image`, with the photo's full size."""
    try:
        while callable(source):
            source = source()
        if isinstance(source, np.ndarray | Image.Image):
            image = _from_pixels(source) if isinstance(source, np.ndarray) else ImageOps.exif_transpose(source)
            return DecodedPhoto(_grey_or_rgb(image), image.size)
        with _stream(source) as stream:
            image = _open(stream)
            shorter, longer = sorted(image.size)
            if enough:
                image.draft(None, (enough, enough))
            ImageOps.exif_transpose(image, in_place=True)
            image.load()
            return DecodedPhoto(
                _grey_or_rgb(image), (longer, shorter) if image.width > image.height else (shorter, longer)
            )
    except FaceplugError:
        raise
    except Exception as error:  # decoders raise every kind of error on damaged files
        raise UnreadableImageError(getattr(error, "strerror", None) or f"damaged or truncated ({error})") from error


def has_image_suffix(name: str) -> bool:
    return PurePath(name).suffix.lower() in _SUFFIXES


def has_image_header(source: Path | bytes) -> bool:
    """Whether the content starts as an image does, whole or not."""
    Image.init()
    with _stream(source) as stream:
        header = stream.read(32)
    accepts = [accept for name, (_, accept) in Image.OPEN.items() if accept and name in _FORMATS]
    return _is_heif(header) or any(accept(header) for accept in accepts)


def _is_heif(header: bytes) -> bool:
    return header[4:8] == b"ftyp" and header[8:12] in _HEIF_BRANDS and b"avif" not in header


def _stream(source: str | os.PathLike[str] | bytes) -> IO[bytes]:
    if not isinstance(source, str | os.PathLike | bytes):
        raise UnreadableImageError(f"a {type(source).__name__} is not a path, an array or a Pillow image")
    return io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb")


def _open(stream: IO[bytes]) -> Image.Image:
    Image.init()
    header = stream.read(32)
    if not header:
        raise UnreadableImageError("the file is empty")
    if _is_heif(header):
        with needs_extra("heic", "Reading a HEIC photo"):
            import pillow_heif
        pillow_heif.register_heif_opener()
    if Image.MAX_IMAGE_PIXELS:  # Pillow's own limit would turn away the largest phone photos
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
    too_large = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels"
    try:
        image = Image.open(stream, formats=[name for name in (*_FORMATS, "HEIF") if name in Image.OPEN])
    except UnidentifiedImageError as error:
        raise UnreadableImageError("not an image in a known format, or its header is damaged") from error
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise UnreadableImageError(too_large) from error
    if image.width * image.height > MAX_PIXELS:
        raise UnreadableImageError(too_large)
    return image


def _grey_or_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # 16 bits, which Pillow's own conversion would clip to white
        return _from_pixels(np.asarray(image).clip(0, 65535).astype(np.uint16))
    if image.mode == "F":
        return _from_pixels(np.asarray(image))
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, BACKGROUND), image.convert("RGBA"))
    return image if image.mode == mode else image.convert(mode)


def to_bytes(pixels: NDArray[Any]) -> NDArray[np.uint8]:
    """An array of pixels, of any shape and any usual type and range, as 8-bit values."""
    if pixels.dtype.kind not in "biuf" or not np.isfinite(pixels).all():
        raise UnreadableImageError("pixels must be numbers, without NaN or infinity")
    if pixels.dtype == np.uint8:
        return pixels
    if pixels.dtype.kind == "u" and pixels.itemsize == 2:
        return (pixels >> 8).astype(np.uint8)
    # Resampling and added noise overshoot a little, so each range has a margin.
    white = 1 if pixels.dtype.kind in "bf" and pixels.max() <= 2 else 255
    if pixels.min() < -white / 2 or pixels.max() > 2 * white or (pixels.min() < -1 and pixels.max() < 16):
        raise UnreadableImageError(
            f"pixels must run from 0 to 1 or from 0 to 255, not from {pixels.min():g} to {pixels.max():g}"
        )
    return np.rint(pixels * np.float32(255 / white)).clip(0, 255).astype(np.uint8)


def _from_pixels(pixels: NDArray[Any]) -> Image.Image:
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    if not pixels.size or not (pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] in (3, 4))):
        raise UnreadableImageError(f"pixels must be height x width, or height x width x 3, not {pixels.shape}")
    return Image.fromarray(to_bytes(pixels))
