"""The border at which arrays reach coders and learners."""

import attrs
import numpy as np
import pytest

import faceplug
from faceplug import Dictionary, FaceplugError, create


def test_atoms_are_normalised_once_with_their_classifier(rng):
    atoms, weights = rng.normal(size=(6, 4)) * np.logspace(-25, 25, 6)[:, None], rng.normal(size=(6, 2))
    dictionary = Dictionary(atoms, classifier=weights)
    norms = np.linalg.norm(atoms, axis=1, keepdims=True)
    assert np.allclose(dictionary.atoms, atoms / norms)
    assert np.allclose(dictionary.classifier * norms, weights)
    assert np.array_equal(Dictionary(dictionary.atoms).atoms, dictionary.atoms)


def test_the_gram_matrix_is_worked_out_once(rng):
    dictionary = Dictionary(rng.normal(size=(300, 9)))
    assert dictionary.gram is dictionary.gram
    assert np.allclose(dictionary.gram, dictionary.atoms @ dictionary.atoms.T, atol=1e-6)


def test_integers_and_lists_are_coded_as_floats(rng):
    omp, dictionary, signals = create("coder", "omp"), Dictionary(rng.normal(size=(9, 5))), rng.integers(0, 9, (3, 5))
    expected = omp.encode(signals.astype(np.float32), dictionary).toarray()
    assert all(np.array_equal(omp.encode(same, dictionary).toarray(), expected) for same in (signals, signals.tolist()))


@pytest.mark.parametrize(
    ("signals", "message"),
    [
        ([[0, 0], [1, np.nan]], "NaN in row 1"),
        ([[np.inf, 0]], "infinity"),
        ([[1e300, 0]], "too large for float32"),
        ([[1, 2, 3]], "dimension 3, but the atoms have 2"),
        ([1, 2], "2-D array"),
        ([[1j, 2]], "real numbers"),
    ],
)
def test_bad_signals_are_named(signals, message):
    with pytest.raises(FaceplugError, match=message):
        create("coder", "omp").encode(signals, Dictionary(np.eye(2)))


def test_bad_dictionaries_and_lessons_are_named():
    for attempt, message in [
        (lambda: Dictionary([[np.nan]]), "atoms hold NaN"),
        (lambda: Dictionary(np.empty((0, 3))), "at least one atom"),
        (lambda: Dictionary(np.eye(2), labels=[0]), "2 atoms"),
        (lambda: create("coder", "omp").encode(np.eye(2), np.eye(2)), r"Dictionary\(atoms\)"),
        (lambda: create("learner", "ksvd").learn(np.empty((0, 3))), "no signals"),
        (lambda: create("learner", "ksvd").learn(np.eye(2), seed=-1), "seed"),
    ]:
        with pytest.raises(FaceplugError, match=message):
            attempt()


def test_a_learner_starts_from_plain_rows(rng):
    signals, ksvd = rng.normal(size=(100, 8)), create("learner", "ksvd", iterations=2)
    expected = ksvd.learn(signals, start=Dictionary(signals[:10])).atoms
    assert np.array_equal(ksvd.learn(signals, start=signals[:10]).atoms, expected)


@pytest.mark.parametrize("size", ["12x10", (12, 10), faceplug.Size(12, 10)])
def test_a_default_size_may_be_written_in_any_way(size):
    assert attrs.make_class("Mine", {"size": faceplug.size_option(size)})().size.height == 12
