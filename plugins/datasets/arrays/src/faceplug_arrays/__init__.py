"""Faces as MATLAB and NumPy users pass them round."""

import math
import zipfile
from pathlib import Path
from typing import Any, Literal

import attrs
import numpy as np
from numpy.typing import NDArray

import faceplug
from faceplug import FaceplugError, FaceSet, Sample, Size, Source, option

FACEPLUG_API = 1

_PIXEL_NAMES = ("fea", "x", "images", "faces", "data")
_MOST_LOSS = 0.03  # rounding a photo to 8 bits loses about 0.005
_LABEL_NAMES = ("gnd", "label", "labels", "y", "target")


@attrs.frozen
class Arrays(faceplug.Dataset):
    """A .mat or .npz file: rows of pixels (fea, gnd), or a stack of images with labels."""

    name = "arrays"
    priority = 2

    size: Size | None = option(None, "The images' size, where rows of pixels are not square.")
    order: Literal["column", "row"] | None = option(
        None, "How a row's pixels run. None means column by column for fea and in any .mat file."
    )
    axis: Literal["first", "last"] | None = option(None, "The axis that counts images, where both could.")

    @classmethod
    def recognises(cls, source: Source) -> bool:
        return source.path.is_file() and source.path.suffix.lower() in (".mat", ".npz")

    def read(self, source: Source) -> FaceSet:
        arrays = _load(source.path)
        key = _find(arrays, _PIXEL_NAMES, source.path)
        people = _names(arrays[_find(arrays, _LABEL_NAMES, source.path)])
        images = self._count_first(arrays[key], len(people), by_rows=key.lower() == "fea")
        if images.ndim == 2:
            images = self._unflatten(images, matlab=key.lower() == "fea" or source.path.suffix.lower() == ".mat")
        try:
            images = _as_pixels(images)
        except faceplug.UnreadableImageError as error:
            raise FaceplugError(f"In {key} of {source.path}, {error}.") from error
        pairs = enumerate(zip(images, people, strict=True), start=1)
        return FaceSet([Sample(f"{key}[{at}]", image, {"person": person}) for at, (image, person) in pairs])

    def _count_first(self, pixels: NDArray[Any], count: int, by_rows: bool) -> NDArray[Any]:
        axes = [name for name, at in (("first", 0), ("last", -1)) if pixels.ndim > 1 and pixels.shape[at] == count]
        if self.axis or (by_rows and len(axes) == 2):
            axes = [axis for axis in axes if axis == (self.axis or "first")]
        if not axes or not pixels.size:
            raise FaceplugError(f"There are {count} labels, but the pixels have the shape {pixels.shape}.")
        if len(axes) == 2:
            raise FaceplugError(
                f"Either end of the shape {pixels.shape} could count the {count} images. "
                "Say which with --set dataset.axis=first or --set dataset.axis=last."
            )
        return pixels if axes == ["first"] else np.moveaxis(pixels, -1, 0)

    def _unflatten(self, rows: NDArray[Any], matlab: bool) -> NDArray[Any]:
        count, length = rows.shape
        height, width = self.size or (math.isqrt(length),) * 2
        if height * width != length:
            raise FaceplugError(
                f"Rows of {length} pixels are not {self.size or 'square'} images. "
                "Give their size with --set dataset.size=HEIGHTxWIDTH."
            )
        if self.order is None and not matlab:
            raise FaceplugError(
                "The pixels of these rows could run row by row, as NumPy flattens, or column by column, as MATLAB "
                "does. Say which with --set dataset.order=row or --set dataset.order=column."
            )
        return rows.reshape(count, height, width) if self.order == "row" else rows.reshape(count, width, height).mT


def _as_pixels(images: NDArray[Any]) -> NDArray[np.uint8]:
    """All at once, so that all have one range. Faint floats, such as rows of unit length, are scaled up to fill it."""
    pixels = faceplug.to_bytes(images)
    if images.dtype.kind == "f" and _loss(images, pixels) > _MOST_LOSS:
        pixels = faceplug.to_bytes(images / images.max())
    if _loss(images, pixels) > _MOST_LOSS:
        raise faceplug.UnreadableImageError(
            "the values do not survive rounding to 256 grey levels, so they are no pixels"
        )
    return pixels


def _loss(values: NDArray[Any], pixels: NDArray[np.uint8]) -> float:
    """The share of the values' spread that the pixels do not hold, judged on some of the images."""
    step = len(values) // 200 + 1
    before, after = (array[::step].ravel().astype(float) for array in (values, pixels))
    if not before.std() or not after.std():
        return float(before.std() > 0)
    return float(np.sqrt(max(0, 1 - np.corrcoef(before, after)[0, 1] ** 2)))


def _load(path: Path) -> dict[str, NDArray[Any]]:
    from scipy.io import loadmat, whosmat

    wanted = _PIXEL_NAMES + _LABEL_NAMES
    try:
        if path.suffix.lower() == ".npz":
            with zipfile.ZipFile(path) as archive:
                faceplug.check_unpacked_size(path, sum(member.file_size for member in archive.infolist()))
            with np.load(path, allow_pickle=False) as arrays:
                return {name: arrays[name] if name.lower() in wanted else np.empty(0) for name in arrays}
        faceplug.check_unpacked_size(path, sum(math.prod(shape) for _, shape, _ in whosmat(path)))
        return {name: np.asarray(value) for name, value in loadmat(path).items() if not name.startswith("__")}
    except (FaceplugError, MemoryError):
        raise
    except NotImplementedError as error:
        raise FaceplugError(f"{path} is a MATLAB 7.3 file. Save it again with save(..., '-v7').") from error
    except Exception as error:  # both readers raise every kind of error on damaged files
        raise FaceplugError(f"{path} cannot be read as plain arrays: {error}") from error


def _find(arrays: dict[str, NDArray[Any]], names: tuple[str, ...], path: Path) -> str:
    spelled = {key.lower(): key for key in arrays}
    for name in names:
        if name in spelled:
            return spelled[name]
    raise FaceplugError(f"{path} has no array named {' or '.join(names)}. It holds: {', '.join(arrays) or 'nothing'}.")


def _names(labels: NDArray[Any]) -> list[str]:
    """Labels as text, whether numbers, strings or MATLAB cells."""
    if labels.size != max(labels.shape, default=1):
        raise FaceplugError(f"The labels must be one for each image, not an array of the shape {labels.shape}.")
    values = [np.ravel(label).tolist() for label in labels.ravel()]
    if missing := [at for at, value in enumerate(values, start=1) if len(value) != 1 or value[0] != value[0]]:
        raise FaceplugError(f"Label {missing[0]} is missing or NaN.")
    texts = [value.decode(errors="replace") if isinstance(value, bytes) else str(value) for (value,) in values]
    return [
        faceplug.clean_name(text.removesuffix(".0") if labels.dtype.kind == "f" else text.strip()) for text in texts
    ]


@faceplug.hookimpl
def faceplug_datasets() -> list[type[faceplug.Dataset]]:
    return [Arrays]
