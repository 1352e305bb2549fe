"""Drawing boxes and names on photos, and writing those pictures."""

import functools
import importlib.util
import io
import itertools
import os
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath

from PIL import Image, ImageDraw, ImageFont, features

from faceplug.data.geometry import Box
from faceplug.support.files import write_whole

# Fonts with many scripts that come with Linux, macOS and Windows. Pillow looks for them in the system's folders.
_FONTS = (
    *("DejaVuSans.ttf", "NotoSans-Regular.ttf", "NotoSansCJK-Regular.ttc", "wqy-zenhei.ttc"),
    *("Arial Unicode.ttf", "PingFang.ttc", "arial.ttf", "msyh.ttc", "malgun.ttf"),
)
_NO_LETTER = "\U0010ffff"


def annotate(photo: Image.Image, labels: Sequence[tuple[Box, str | None]]) -> Image.Image:
    """A copy of the photo with each box drawn: green with its name, or red if it has none."""
    picture = photo.convert("RGB")
    picture.info = {}
    pen, size = ImageDraw.Draw(picture), max(10, max(picture.size) // 40)
    for box, name in labels:
        colour, text = ("lime", name) if name else ("red", "unknown")
        pen.rectangle((box.left, box.top, box.right - 1, box.bottom - 1), outline=colour, width=size // 8)
        font, corner = (
            (_font_for(text) or _default_font()).font_variant(size=size),
            (box.left + 2, max(0, box.top - 1.3 * size)),
        )
        pen.text(corner, text, colour, font, stroke_width=size // 10, stroke_fill="black")
    return picture


def stand_ins(names: Iterable[str]) -> dict[str, str]:
    """A number for each name that cannot be drawn."""
    missing = [name for name in dict.fromkeys(names) if _font_for(name) is None]
    return {name: f"#{number}" for number, name in enumerate(missing, 1)}


def write_pictures(pictures: Iterable[tuple[str, Image.Image]], folder: Path) -> list[Path]:
    """Write each under a name that is free, or that holds this very picture. No file is ever replaced.

    faceplug knows such names, and passes them over wherever it looks for photos.
    """
    paths = []
    for first, (name, picture) in enumerate(pictures, 1):
        picture.save(stream := io.BytesIO(), "JPEG", quality=90)
        for number in itertools.count(first):
            path = folder / f"{number}-{short_stem(name)}.faces.jpg"
            if not os.path.lexists(path):
                write_whole(path, stream.getvalue())
            if path.is_file() and path.read_bytes() == stream.getvalue():
                break
        paths.append(path)
    return paths


def short_stem(name: str) -> str:
    """A photo's name without its folders and suffix, short enough to be part of another file's."""
    return PurePath(name).stem.encode(errors="replace")[:150].decode(errors="ignore")


@functools.lru_cache(maxsize=1024)
def _font_for(text: str) -> ImageFont.FreeTypeFont | None:
    if not features.check("raqm") and any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text):
        return None  # this Pillow would write it backwards
    fonts = itertools.chain([_default_font()], filter(None, map(_installed_font, _font_names())))
    return next((font for font in fonts if all(_has(font, letter) for letter in set(text) - {" "})), None)


def _has(font: ImageFont.FreeTypeFont, letter: str) -> bool:
    return bytes(font.getmask(letter)) != bytes(font.getmask(_NO_LETTER))


def _font_names() -> list[str]:
    plots = importlib.util.find_spec("matplotlib")  # it brings a font, for machines that have none
    bundled = [str(Path(plots.origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf")] if plots and plots.origin else []
    return [*bundled, *_FONTS]


@functools.cache
def _default_font() -> ImageFont.FreeTypeFont:
    return ImageFont.load_default(20)  # type: ignore[return-value]


@functools.cache
def _installed_font(name: str) -> ImageFont.FreeTypeFont | None:
    try:
        return ImageFont.truetype(name, 20)
    except OSError:
        return None
