"""What a feature must do."""

import numpy as np

from faceplug.components.base import Trait
from faceplug.components.feature import Feature
from faceplug.components.state import dump_state, load_state
from faceplug.maths import row_norms
from faceplug.support.arrays import Floats, Images, Ints, State
from faceplug.testing import toys
from faceplug.testing.contract import (
    Contract,
    require,
    require_array,
    require_repeatable,
    require_rows_independent,
    unchanged,
)

contract = Contract()


def _images(feature: Feature, seed: int = 0) -> tuple[Images, Ints]:
    return toys.images(4, feature.size or toys.SIZE, feature.colour, seed)


def _fit(feature: Feature) -> tuple[State, Images]:
    """The fitted state, and probes."""
    return feature.fit(*_images(feature), 3), _images(feature, seed=1)[0]


def _vectors(feature: Feature, state: State, images: Images) -> Floats:
    vectors = feature.transform(state, images)
    require(np.ndim(vectors) == 2, f"the vectors have the shape {np.shape(vectors)}, not images x dimension")
    require_array(vectors, (len(images), vectors.shape[1]), "vectors")
    return vectors


@contract
def vectors_have_the_right_shape(feature: Feature) -> None:
    """Return one row of the same length for each image, even for one image or none."""
    state, probes = _fit(feature)
    lengths = {_vectors(feature, state, probes[:count]).shape[1] for count in (len(probes), 1, 0)}
    require(len(lengths) == 1, f"the vectors' length changes with the batch: {sorted(lengths)}")
    parts = feature.parts(state)
    require(bool(parts) == (Trait.PARTS in feature.gives), "`parts` and Trait.PARTS in `gives` must go together")
    require(not parts or {sum(parts)} == lengths, f"its parts add up to {sum(parts)}, not to the vectors' length")


@contract
def vectors_tell_images_apart(feature: Feature) -> None:
    """The vectors must depend on what the images show."""
    state, probes = _fit(feature)
    vectors = _vectors(feature, state, probes)
    same, other = (row_norms(vectors - np.roll(vectors, shift, axis=0)).mean() for shift in (toys.CLASSES, 1))
    require(same < other, "copies of one pattern are no nearer to each other than to other patterns")


@contract
def inputs_are_left_alone(feature: Feature) -> None:
    """Work on a copy of the images."""
    images, labels = _images(feature)
    with unchanged(images, labels):
        feature.transform(feature.fit(images, labels, 3), images)


@contract
def the_seed_fixes_the_vectors(feature: Feature) -> None:
    """Draw all randomness from the seed, in fit."""
    require_repeatable(lambda: _vectors(feature, *_fit(feature)), "vectors")


@contract
def images_are_described_independently(feature: Feature) -> None:
    """Learn means and scales in fit; taking them from the batch leaks between probes."""
    state, probes = _fit(feature)
    require_rows_independent(lambda rows: _vectors(feature, state, rows), probes, "vectors", share=0.02)


@contract
def blank_images_are_described(feature: Feature) -> None:
    """Guard each division by a contrast or a norm."""
    images, labels = _images(feature)
    images[0], images[1], images[2] = 0, 1, images[5]
    _vectors(feature, feature.fit(images, labels, 3), images)


@contract
def the_state_can_be_stored(feature: Feature) -> None:
    """Return arrays and plain values from fit, and keep nothing elsewhere."""
    state, probes = _fit(feature)
    again = _vectors(feature, load_state(dump_state(state)), probes)
    require(np.allclose(again, _vectors(feature, state, probes), atol=1e-5), "the vectors change after save and load")
