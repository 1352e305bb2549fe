"""PCA of image blocks."""

from typing import Literal

import attrs
import numpy as np
from attrs.validators import ge

import faceplug
from faceplug import Citation, FaceplugError, Floats, Images, Ints, Size, State, Trait, option
from faceplug.maths import class_means, principal_axes, row_norms
from faceplug.parallel import map_chunks


@attrs.frozen
class BlockPca(faceplug.Feature):
    """One PCA for each block position."""

    name = "block-pca"
    gives = frozenset({Trait.PARTS})

    blocks: Size = option(Size(4, 4), "The grid of blocks. Pixels left over at the bottom and right are dropped.")
    n_components: int = option(6, "The axes kept for each block.", ge(1))

    def __attrs_post_init__(self) -> None:
        if self.size:
            self._block_size(self.size)

    def fit(self, images: Images, labels: Ints, seed: int) -> State:
        blocks = self.cut(images)
        samples = self.samples(blocks, images, labels)
        spans = map_chunks(lambda one: principal_axes(samples[one.start], self.n_components)[1], len(samples), 1)
        axes = np.zeros((len(spans), max(1, *map(len, spans)), blocks.shape[2]), np.float32)
        for position, span in enumerate(spans):
            axes[position, : len(span)] = span
        return {"axes": axes, "means": blocks.mean(axis=1, keepdims=True)}

    def samples(self, blocks: Floats, images: Images, labels: Ints) -> Floats:
        """For each PCA, the centred rows that it is fitted on."""
        return blocks - blocks.mean(axis=1, keepdims=True)

    def transform(self, state: State, images: Images) -> Floats:
        return np.hstack((self.cut(images) - state["means"]) @ state["axes"].mT)

    def parts(self, state: State) -> tuple[int, ...]:
        return (state["axes"].shape[1],) * len(state["means"])

    def cut(self, images: Images) -> Floats:
        """Positions x images x pixels."""
        (rows, columns), (height, width) = self.blocks, self._block_size(Size(*images.shape[1:]))
        grid = images[:, : rows * height, : columns * width].reshape(len(images), rows, height, columns, width)
        return grid.transpose(1, 3, 0, 2, 4).reshape(rows * columns, len(images), height * width)

    def _block_size(self, size: Size) -> Size:
        block = Size(size.height // self.blocks.height, size.width // self.blocks.width)
        if not min(block):
            raise FaceplugError(f"Images of {size} are too small for {self.blocks} blocks.")
        return block


@attrs.frozen
class ModularPca(BlockPca):
    """One PCA for the blocks of all positions together."""

    name = "modular-pca"

    def samples(self, blocks: Floats, images: Images, labels: Ints) -> Floats:
        return super().samples(blocks.reshape(1, -1, blocks.shape[2]), images, labels)


@attrs.frozen
class WeightedBlockPca(BlockPca):
    """Block PCA in which images count more if their class is distinctive and they are typical of it."""

    name = "weighted-block-pca"
    citations = (
        Citation("Shi, Zhigang", None, "Block PCA on images weighted between and within classes (in Chinese)"),
    )

    between: bool = option(True, "Weight an image by its class mean's distance from the overall mean.")
    within: bool = option(True, "Weight an image by its nearness to its class mean.")
    centre: Literal["before", "after"] = option("before", "Centre the blocks before weighting them, or after.")

    def samples(self, blocks: Floats, images: Images, labels: Ints) -> Floats:
        weights = self.weights(images.reshape(len(images), -1), labels)[:, None]
        if self.centre == "before":
            return super().samples(blocks, images, labels) * weights
        return super().samples(blocks * weights, images, labels)

    def weights(self, vectors: Floats, labels: Ints) -> Floats:
        """between = d_i / mean(d), times within = exp(-d_ij^2 / 2 s_i^2), where s_i is class i's mean d_ij."""
        means, weights = class_means(vectors, labels), np.ones(len(vectors))
        apart = row_norms(means - vectors.mean(axis=0))
        if self.between and apart.any():
            weights *= apart[labels] / apart.mean()
        if self.within:
            astray = row_norms(vectors - means[labels])
            usual = class_means(astray[:, None], labels)[labels, 0]
            weights *= np.exp(-(np.divide(astray, usual, out=np.zeros_like(usual), where=usual > 0) ** 2) / 2)
        return weights.astype(np.float32)
