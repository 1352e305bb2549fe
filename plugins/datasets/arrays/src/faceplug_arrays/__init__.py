"""Faces as MATLAB and NumPy users pass them round."""

import math
from pathlib import Path
from typing import Any, Literal

import attrs
import numpy as np
from numpy.typing import NDArray

import faceplug
from faceplug import FaceplugError, FaceSet, Partition, Sample, Size, Source, option
from faceplug_arrays import layouts
from faceplug_arrays.files import load

FACEPLUG_API = 1

_MOST_LOSS = 0.03  # rounding a photo to 8 bits loses about 0.005


@attrs.frozen
class Arrays(faceplug.Dataset):
    """A .mat or .npz file: rows of pixels or of features (fea, gnd), or a stack of images, with labels."""

    name = "arrays"
    priority = 2

    size: Size | None = option(None, "The images' size, where rows of pixels are not square.")
    order: Literal["column", "row"] | None = option(
        None, "How a row's pixels run. None means column by column for fea and in any .mat file."
    )
    axis: Literal["first", "last"] | None = option(None, "The axis that counts images, where both could.")
    splits: Path | None = option(None, "A file with trainIdx and testIdx, or a folder of such files, beside the data.")

    @classmethod
    def recognises(cls, source: Source) -> bool:
        return source.path.is_file() and source.path.suffix.lower() in (".mat", ".npz")

    def read(self, source: Source) -> FaceSet:
        path = source.path
        arrays, parts = load(path, layouts.is_wanted), list[tuple[str, NDArray[Any], list[str]]]()
        in_two = not layouts.find(arrays, layouts.SAMPLES) and layouts.find(arrays, layouts.SAMPLES, "train")
        for side in ("train", "test") if in_two else ("",):
            key = layouts.require(arrays, layouts.SAMPLES, path, side)
            people = layouts.label_names(arrays[layouts.require(arrays, layouts.LABELS, path, side)], arrays[key])
            parts.append((key, self._count_first(arrays[key], len(people), by_rows=key.lower() == "fea"), people))
        if len({values.shape[1:] for _, values, _ in parts}) > 1:
            raise FaceplugError(f"In {path}, the training and test samples differ in their shape.")
        values, (key, _, first_people) = np.concatenate([values for _, values, _ in parts]), parts[0]
        images, no_pictures = self._pictures(values, key, path)
        vectors = self._vectors(values, key, path) if values.ndim == 2 else [None] * len(values)

        splits = [["train"] * len(first_people) + ["test"] * len(parts[1][2])] if in_two else []
        splits = (
            self._splits_beside(len(values)) or splits or list(filter(None, [layouts.sides(arrays, len(values), path)]))
        )
        columns = {"split" if len(splits) == 1 else f"split{at}": sides for at, sides in enumerate(splits, start=1)}
        named = [(f"{key}[{at}]", person) for key, _, people in parts for at, person in enumerate(people, start=1)]
        samples = [
            Sample(
                name,
                images[at],
                {"person": person, **{column: own[at] for column, own in columns.items()}},
                vector=vectors[at],
            )
            for at, (name, person) in enumerate(named)
        ]
        given = [Partition(column, ("train",), ("test",)) for column in columns]
        return FaceSet(samples, protocols={"given": given} if given else {}, no_pictures=no_pictures)

    def _pictures(self, values: NDArray[Any], key: str, path: Path) -> tuple[Any, str]:
        """The samples as pictures. Rows that are none are still vectors, and then the reason comes too."""
        insisted = values.ndim > 2 or self.size or self.order
        try:
            images = values
            if values.ndim == 2:
                images = self._unflatten(values, matlab=key.lower() == "fea" or path.suffix.lower() == ".mat")
            pixels = _as_pixels(images)
        except FaceplugError as error:
            reason = f"In {key} of {path}, {error}." if isinstance(error, faceplug.UnreadableImageError) else str(error)
            if insisted:
                raise FaceplugError(reason) from error
            return [None] * len(values), reason
        are_bytes = (
            values.dtype == np.uint8 or np.allclose(images * 255, pixels, atol=0.01) or np.array_equal(images, pixels)
        )
        if insisted or (are_bytes and key.lower() in layouts.PIXELS) or _is_smooth(images):
            return pixels, ""
        return [None] * len(values), "If the rows are pictures, say so with --set dataset.size=HEIGHTxWIDTH."

    def _vectors(self, values: NDArray[Any], key: str, path: Path) -> Any:
        with np.errstate(over="ignore"):
            vectors = np.ascontiguousarray(values, np.float32) if values.dtype.kind in "biuf" else None
        if vectors is None or not np.isfinite(vectors).all():
            raise FaceplugError(f"{key} of {path} must hold real numbers, without NaN or infinity.")
        return vectors

    def _splits_beside(self, count: int) -> list[list[str]]:
        """From a file of index arrays, or a folder of numbered ones."""
        if self.splits is None:
            return []
        place = Source(self.splits).path
        files = (
            [place / file.name for file in Source(place).files if file.name.suffix.lower() in (".mat", ".npz")]
            if place.is_dir()
            else [place]
        )
        if len({file.parent for file in files}) != 1:
            raise FaceplugError("dataset.splits must be a .mat or .npz file, or one folder of them, such as 5Train.")
        splits = []
        for file in files:
            if not (sides := layouts.sides(load(file, layouts.is_wanted), count, file)):
                raise FaceplugError(f"{file} has no arrays named trainIdx and testIdx.")
            splits.append(sides)
        return splits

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


def _is_smooth(images: NDArray[Any]) -> bool:
    """In a picture, neighbouring values are alike. In a feature vector that was folded into a square, they are not."""
    some = images[:: len(images) // 200 + 1].astype(float)
    some -= some.mean(axis=tuple(range(1, some.ndim)), keepdims=True)
    return all(np.mean(np.diff(some, axis=axis) ** 2) < 1.5 * some.var() for axis in (1, 2) if some.shape[axis] > 1)


@faceplug.hookimpl
def faceplug_datasets() -> list[type[faceplug.Dataset]]:
    return [Arrays]
