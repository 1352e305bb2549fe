"""Overlapping patches as their low DCT frequencies, and the regions that they belong to."""

from collections.abc import Callable

import attrs
import numpy as np
from attrs.validators import ge

import faceplug
from faceplug import FaceplugError, Floats, Images, Ints, Size, State, Trait, option
from faceplug.maths import unit_rows
from faceplug.parallel import map_chunks, map_rows

_FLAT = 1e-4  # a patch is flat if its deviation is less than this share of the image's largest value
_PATCHES_AT_ONCE = 16_000


@attrs.frozen
class PatchFeature(faceplug.Feature):
    """What features made of DCT patches share."""

    gives = frozenset({Trait.PARTS})

    size: Size | None = faceplug.size_option(Size(64, 64))
    patch: int = option(8, "The side of a patch, in pixels.", ge(2))
    step: int = option(2, "Pixels from one patch to the next.", ge(1))
    frequencies: int = option(4, "The side of the block of low DCT frequencies that is kept.", ge(2))
    regions: Size = option(Size(3, 3), "The grid of regions in which patches are pooled.")
    soft: bool = option(False, "Share a patch among the nearest regions, so that a small shift is a small change.")
    mirror: bool = option(False, "Average with the mirror image, and keep only the left half of the regions.")
    training_patches: int = option(60_000, "How many patches, drawn at random, to learn from.", ge(1))

    def __attrs_post_init__(self) -> None:
        if self.frequencies > self.patch:
            raise FaceplugError(f"frequencies is {self.frequencies}, more than a patch's side of {self.patch}.")
        if self.size:
            self.shares(self.size)

    @property
    def learns_faces(self) -> bool:
        return False  # small patches are alike in all faces

    @property
    def cosines(self) -> Floats:
        """The kept rows of the orthonormal DCT matrix."""
        return unit_rows(
            np.cos(np.pi * np.outer(np.arange(self.frequencies), np.arange(self.patch) + 0.5) / self.patch)
        )

    def describe(self, images: Images) -> Floats:
        """Each patch, at zero mean and unit variance, as its DCT without DC: patches x frequencies^2 - 1.

        The DCT and the box sums are separable, so two matrix products do all patches and none is copied.
        """
        count, height, width = images.shape
        box = np.full((1, self.patch), 1 / self.patch)
        down, across = self._sliding(box, height), self._sliding(box, width).T

        precise = images.astype(np.float64)
        variance = down @ precise**2 @ across - (down @ precise @ across) ** 2
        least = (_FLAT * abs(precise).max(axis=(1, 2), keepdims=True)) ** 2
        scale = (np.where(variance > least, variance, np.inf) ** -0.5).astype(np.float32)

        _, rows, columns = scale.shape
        centred = images - images.mean(axis=(1, 2), keepdims=True)
        down, across = (self._sliding(self.cosines, side).astype(np.float32) for side in (height, width))
        spectra = (down @ centred @ across.T).reshape(count, self.frequencies, rows, self.frequencies, columns)
        spectra *= scale[:, None, :, None, :]
        return spectra.transpose(0, 2, 4, 1, 3).reshape(-1, self.frequencies**2)[:, 1:]

    def shares(self, size: Size) -> Floats:
        """Patches x regions: how much each patch of an image counts in each region's mean."""
        down, across = map(self._shares_along, size, self.regions)
        if not (down.any(axis=0).all() and across.any(axis=0).all()):
            raise FaceplugError(
                f"Images of {size} are too small for a patch of {self.patch} pixels in each of {self.regions} regions."
            )
        shares = np.kron(down, across[:, : self._columns])
        return (shares / shares.sum(axis=0)).astype(np.float32)

    def pooled(self, pool: Callable[[Images], Floats], images: Images, at_once: int, label: str) -> Floats:
        """What `pool` makes of the images, and of their mirror images if asked."""

        def both(batch: Images) -> Floats:
            return (pool(batch) + pool(batch[:, :, ::-1])) / 2

        return map_rows(both if self.mirror else pool, images, at_once, label)

    def sample(self, images: Images, seed: int) -> Floats:
        """Up to `training_patches` described patches, at random."""
        each = len(self.shares(Size(*images.shape[1:])))
        total = each * len(images)
        drawn = np.sort(np.random.default_rng(seed).choice(total, min(self.training_patches, total), replace=False))

        def pick(chunk: slice) -> Floats:
            first, last = np.searchsorted(drawn, (chunk.start * each, chunk.stop * each))
            return self.describe(images[chunk])[drawn[first:last] - chunk.start * each]

        return np.concatenate(map_chunks(pick, len(images), self.images_at_once(each)))

    def parts(self, state: State) -> tuple[int, ...]:
        return (state["bins"],) * (self.regions.height * self._columns)

    @staticmethod
    def images_at_once(patches_each: int) -> int:
        return max(1, _PATCHES_AT_ONCE // patches_each)

    @property
    def _columns(self) -> int:
        return (self.regions.width + 1) // 2 if self.mirror else self.regions.width

    def _shares_along(self, side: int, cells: int) -> Floats:
        """Positions x cells: all in the cell of a patch's centre, or falling linearly from each cell's middle."""
        starts = self._starts(side)
        if not self.soft:
            return np.eye(cells)[(2 * starts + self.patch) * cells // (2 * side)]
        places = (np.arange(len(starts)) + 0.5) / max(len(starts), 1) * cells
        return (1 - abs(places[:, None] - np.arange(cells) - 0.5)).clip(0)

    def _starts(self, side: int) -> Ints:
        return np.arange(0, side - self.patch + 1, self.step)

    def _sliding(self, filters: Floats, side: int) -> Floats:
        """The matrix that applies each filter at each patch position along one side."""
        starts = self._starts(side)
        matrix = np.zeros((len(filters), len(starts), side))
        matrix[:, np.arange(len(starts))[:, None], starts[:, None] + np.arange(self.patch)] = filters[:, None]
        return matrix.reshape(-1, side)
