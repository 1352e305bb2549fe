"""The feature `fisher-vector`."""

from collections.abc import Callable

import attrs
import numpy as np
from attrs.validators import ge, le

import faceplug
from faceplug import Citation, FaceplugError, Floats, Images, Ints, Size, State, option
from faceplug.parallel import map_items, map_rows
from faceplug_fisher.gradients import DIRECTIONS, Cells, direction_maps, histograms, mirrored
from faceplug_fisher.mixture import Mixture

FACEPLUG_API = 1

_TRAINING_IMAGES = 200


@attrs.frozen
class FisherVector(faceplug.Feature):
    """How a face's gradient patches differ from a mixture of Gaussians over their looks and places."""

    name = "fisher-vector"
    citations = (
        Citation(
            "Simonyan, K. and Parkhi, O. M. and Vedaldi, A. and Zisserman, A.",
            2013,
            "Fisher Vector Faces in the Wild",
            "British Machine Vision Conference",
        ),
    )

    size: Size | None = faceplug.size_option(Size(112, 112))
    cell: float = option(3.0, "The side of a patch's cells, in pixels.", ge(1))
    cells: int = option(4, "Cells along each side of a patch.", ge(1), le(8))
    step: int = option(2, "Pixels from one patch to the next.", ge(1))
    margin: float = option(0.12, "The share of the width, on each side, in which no patch is centred.", ge(0), le(0.4))
    n_axes: int = option(62, "How many principal axes of the patches are kept.", ge(1))
    n_components: int = option(192, "The number of Gaussians.", ge(1))
    iterations: int = option(10, "Rounds of expectation-maximisation.", ge(1))
    training_patches: int = option(30_000, "How many patches, drawn at random, to learn from.", ge(2))

    def __attrs_post_init__(self) -> None:
        if self.n_axes > (length := DIRECTIONS * self.cells**2):
            raise FaceplugError(f"n_axes is {self.n_axes}, but a patch has only {length} values.")
        if self.size:
            self._centres(self.size)

    @property
    def learns_faces(self) -> bool:
        return False  # small patches are alike in all faces

    def fit(self, images: Images, labels: Ints, seed: int) -> State:
        rng, (describe, places) = np.random.default_rng(seed), self._patches(Size(*images.shape[1:]))
        chosen = rng.permutation(len(images))[:_TRAINING_IMAGES]
        each = -(-self.training_patches // len(chosen))
        draws = [(at, rng.permutation(len(places))[:each]) for at in chosen]
        looks = np.vstack(map_items(lambda draw: describe(images[draw[0]])[draw[1]], draws, 16))
        mean = looks.mean(axis=0)
        energies, vectors = np.linalg.eigh(np.cov(looks, rowvar=False))
        axes = (vectors[:, ::-1][:, : self.n_axes] / np.sqrt(energies.sum() + 1e-6)).astype(np.float32)
        patches = np.hstack([(looks - mean) @ axes, np.vstack([places[rows] for _, rows in draws])])
        mixture = Mixture.learn(rng.permutation(patches), self.n_components, self.iterations)
        return {"mean": mean, "axes": axes, "mixture": list(mixture)}

    def transform(self, state: State, images: Images) -> Floats:
        mixture, (describe, places) = Mixture(*state["mixture"]), self._patches(Size(*images.shape[1:]))
        origin = state["mean"] @ state["axes"]

        def encode(batch: Images) -> Floats:
            vectors = np.empty((len(batch), mixture.means.size), np.float32)
            for image, vector in zip(batch, vectors, strict=True):
                looks = state["axes"].T @ describe(image).T - origin[:, None]
                vector[:] = mixture.fisher_vector(np.vstack([looks, places.T]).T)
            return vectors

        return map_rows(encode, images, 8, "Pooling patches")

    def _centres(self, size: Size) -> tuple[Floats, Floats]:
        """The patches' rows, and their columns, which lie in the left half."""
        first = (self.step - 1) / 2
        rows = np.arange(first, size.height - 0.5, self.step)
        columns = np.arange((size.width - 1) / 2 - self.step / 2, self.margin * size.width - 0.5, -self.step)
        if min(size) < 2 or not len(rows) or not len(columns):
            raise FaceplugError(f"Images of {size} are too small for a step of {self.step} pixels.")
        return rows, columns

    def _patches(self, size: Size) -> tuple[Callable[[Floats], Floats], Floats]:
        """What describes an image's patches, and their places. The right half is mirrored onto the left."""
        rows, columns = self._centres(size)
        down = Cells.about(rows, size.height, self.cell, self.cells)
        across = Cells.about(columns, size.width, self.cell, self.cells)

        def describe(image: Floats) -> Floats:
            maps = direction_maps(image)
            return np.vstack([histograms(side, down, across) for side in (maps, mirrored(maps).copy())])

        places = np.stack(np.meshgrid(rows, columns, indexing="ij"), axis=-1).reshape(-1, 2) / size.height
        return describe, np.tile(places, (2, 1)).astype(np.float32)


@faceplug.hookimpl
def faceplug_features() -> list[type[faceplug.Feature]]:
    return [FisherVector]
