import numpy as np
import pytest

from faceplug import FaceplugError, create


def test_the_atoms_are_the_unit_signals():
    dictionary = create("learner", "samples").learn([[3, 4], [0, 2]], [1, 0])
    assert np.allclose(dictionary.atoms, [[0.6, 0.8], [0, 1]])
    assert dictionary.labels.tolist() == [1, 0]


def test_a_subset_is_even_over_the_classes():
    labels = np.repeat([0, 1, 2], [30, 2, 8])
    dictionary = create("learner", "samples", n_atoms=10).learn(np.eye(40), labels)
    assert np.bincount(dictionary.labels).tolist() == [4, 2, 4]
    assert np.array_equal(labels[dictionary.atoms.argmax(axis=1)], dictionary.labels)
    with pytest.raises(FaceplugError, match="too few for 3 classes"):
        create("learner", "samples", n_atoms=2).learn(np.eye(40), labels)
