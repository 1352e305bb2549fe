"""Overlapping patches as their low DCT frequencies, and the regions that they belong to."""

import attrs
import numpy as np
from attrs.validators import ge

import faceplug
from faceplug import FaceplugError, Floats, Images, Ints, Size, State, Trait, option
from faceplug.parallel import map_chunks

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
    training_patches: int = option(60_000, "How many patches, drawn at random, to learn from.", ge(1))

    def __attrs_post_init__(self) -> None:
        if self.frequencies > self.patch:
            raise FaceplugError(f"frequencies is {self.frequencies}, more than a patch's side of {self.patch}.")
        if self.size:
            self.patch_regions(self.size)

    def describe(self, images: Images) -> Floats:
        """Each patch, at zero mean and unit variance, as its DCT without DC: patches x frequencies^2 - 1.

        The DCT and the box sums are separable, so two matrix products do all patches and none is copied.
        """
        count, height, width = images.shape
        cosines = np.cos(np.pi * np.outer(np.arange(self.frequencies), np.arange(self.patch) + 0.5) / self.patch)
        cosines /= np.linalg.norm(cosines, axis=1, keepdims=True)
        box = np.full((1, self.patch), 1 / self.patch)
        down, across = self._sliding(box, height), self._sliding(box, width).T

        precise = images.astype(np.float64)
        variance = down @ precise**2 @ across - (down @ precise @ across) ** 2
        least = (_FLAT * abs(precise).max(axis=(1, 2), keepdims=True)) ** 2
        scale = (np.where(variance > least, variance, np.inf) ** -0.5).astype(np.float32)

        _, rows, columns = scale.shape
        centred = images - images.mean(axis=(1, 2), keepdims=True)
        down, across = (self._sliding(cosines, side).astype(np.float32) for side in (height, width))
        spectra = (down @ centred @ across.T).reshape(count, self.frequencies, rows, self.frequencies, columns)
        spectra *= scale[:, None, :, None, :]
        return spectra.transpose(0, 2, 4, 1, 3).reshape(-1, self.frequencies**2)[:, 1:]

    def patch_regions(self, size: Size) -> Ints:
        """For each patch of an image, the number of the region that holds its centre."""
        rows, columns = (
            (2 * self._starts(side) + self.patch) * cells // (2 * side)
            for side, cells in zip(size, self.regions, strict=True)
        )
        if (len(set(rows)), len(set(columns))) != self.regions:
            raise FaceplugError(
                f"Images of {size} are too small for a patch of {self.patch} pixels in each of {self.regions} regions."
            )
        return (rows[:, None] * self.regions.width + columns).ravel()

    def sample(self, images: Images, seed: int) -> Floats:
        """Up to `training_patches` described patches, at random."""
        each = len(self.patch_regions(Size(*images.shape[1:])))
        total = each * len(images)
        drawn = np.sort(np.random.default_rng(seed).choice(total, min(self.training_patches, total), replace=False))

        def pick(chunk: slice) -> Floats:
            first, last = np.searchsorted(drawn, (chunk.start * each, chunk.stop * each))
            return self.describe(images[chunk])[drawn[first:last] - chunk.start * each]

        return np.concatenate(map_chunks(pick, len(images), self.images_at_once(each)))

    def parts(self, state: State) -> tuple[int, ...]:
        return (state["bins"],) * (self.regions.height * self.regions.width)

    @staticmethod
    def images_at_once(patches_each: int) -> int:
        return max(1, _PATCHES_AT_ONCE // patches_each)

    def _starts(self, side: int) -> Ints:
        return np.arange(0, side - self.patch + 1, self.step)

    def _sliding(self, filters: Floats, side: int) -> Floats:
        """The matrix that applies each filter at each patch position along one side."""
        starts = self._starts(side)
        matrix = np.zeros((len(filters), len(starts), side))
        matrix[:, np.arange(len(starts))[:, None], starts[:, None] + np.arange(self.patch)] = filters[:, None]
        return matrix.reshape(-1, side)
