"""Features that project the whole image onto a few axes."""

from abc import abstractmethod

import attrs
import numpy as np
from attrs.validators import ge, le

import faceplug
from faceplug import Citation, Floats, Images, Ints, Method, Size, State, option, use
from faceplug.maths import class_means, principal_axes, unit_rows
from faceplug.parallel import products

FACEPLUG_API = 1


@attrs.frozen
class Projection(faceplug.Feature):
    """Subclasses choose the axes. The mean face is not taken off: distances ignore it, and coding needs it."""

    @property
    def takes_vectors(self) -> bool:
        return True

    @abstractmethod
    def axes(self, vectors: Floats, labels: Ints, seed: int) -> Floats:
        """One to a row."""

    def fit(self, images: Images, labels: Ints, seed: int) -> State:
        axes = self.axes(images.reshape(len(images), -1), labels, seed)
        if not len(axes):
            raise faceplug.FaceplugError(f"The feature {self.name} finds no difference between the training images.")
        return {"axes": axes.astype(np.float32)}

    def transform(self, state: State, images: Images) -> Floats:
        return products(images.reshape(len(images), state["axes"].shape[1]), state["axes"])

    def atoms(self, state: State, size: Size) -> Images:
        return state["axes"].reshape(-1, *size)


@attrs.frozen
class Eigenfaces(Projection):
    """The principal components of the training images."""

    name = "eigenfaces"
    citations = (
        Citation("Turk, M. and Pentland, A.", 1991, "Eigenfaces for recognition", "Journal of Cognitive Neuroscience"),
    )

    size: Size | None = faceplug.size_option(Size(54, 48))
    n_components: int = option(300, "The most axes to keep.", ge(1))

    def axes(self, vectors: Floats, labels: Ints, seed: int) -> Floats:
        return principal_axes(vectors - vectors.mean(axis=0), self.n_components)[1]


@attrs.frozen
class Fisherfaces(Projection):
    """PCA, then the axes that best separate the classes."""

    name = "fisherfaces"
    citations = (
        Citation(
            "Belhumeur, P. and Hespanha, J. and Kriegman, D.",
            1997,
            "Eigenfaces vs. Fisherfaces: recognition using class specific linear projection",
            "IEEE Transactions on Pattern Analysis and Machine Intelligence",
        ),
    )

    size: Size | None = faceplug.size_option(Size(54, 48))
    n_components: int | None = option(None, "The most axes to keep; none means one fewer than the classes.", ge(1))
    shrinkage: float = option(
        0.1, "Draws the within-class scatter towards a sphere; 0 is the paper's form.", ge(0), le(1)
    )

    def axes(self, vectors: Floats, labels: Ints, seed: int) -> Floats:
        vectors, sizes = vectors - vectors.mean(axis=0), np.bincount(labels)
        basis = principal_axes(vectors, max(len(vectors) - len(sizes), len(sizes) - 1))[1]
        if not len(basis):
            return basis
        reduced = products(vectors, basis).astype(np.float64)
        means = class_means(reduced, labels)
        within = reduced - means[labels]
        scatter, turn = np.linalg.eigh(within.T @ within)
        scatter = (1 - self.shrinkage) * scatter + self.shrinkage * scatter.mean()
        whitening = turn / np.sqrt(scatter.clip(1e-10 * np.sum(reduced**2)) / len(vectors))
        count = min(self.n_components or len(sizes), len(sizes) - 1)
        return principal_axes(np.sqrt(sizes)[:, None] * means @ whitening, count)[1] @ whitening.T @ basis


@attrs.frozen
class RandomFaces(Projection):
    """Projections onto random unit directions."""

    name = "random-faces"

    n_components: int = option(504, "The number of directions.", ge(1))

    @property
    def learns_faces(self) -> bool:
        return False

    def axes(self, vectors: Floats, labels: Ints, seed: int) -> Floats:
        return unit_rows(np.random.default_rng(seed).standard_normal((self.n_components, vectors.shape[1]), np.float32))


@faceplug.hookimpl
def faceplug_features() -> list[type[faceplug.Feature]]:
    return [Eigenfaces, Fisherfaces, RandomFaces]


@faceplug.hookimpl
def faceplug_methods() -> list[Method]:
    return [
        Method(
            name=feature.name,
            description=f"The nearest reference among {feature.name.capitalize()}.",
            feature=use(feature.name, install="./plugins/features/projections"),
            classifier=use("nearest", install="./plugins/classifiers/nearest"),
            citations=feature.citations,
        )
        for feature in (Eigenfaces, Fisherfaces)
    ]
