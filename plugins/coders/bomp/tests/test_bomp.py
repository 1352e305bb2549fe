import numpy as np
import pytest
from scipy.linalg import fractional_matrix_power

from faceplug import Dictionary, References, create


def plain(signal, atoms, labels, whitened, threshold):
    """The steps one by one, in float64."""
    coherence = abs(atoms @ signal) / np.linalg.norm(signal)
    blocks, support, residual = [np.flatnonzero(labels == label) for label in set(labels)], [], signal

    def match(block):
        whitening = fractional_matrix_power(atoms[block] @ atoms[block].T + 1e-3 * np.eye(len(block)), -0.5 * whitened)
        return np.linalg.norm(whitening @ atoms[block] @ residual)

    for _ in range(3):
        block = blocks.pop(np.argmax([match(block) for block in blocks]))
        kept = coherence[block] > (coherence.mean() if threshold is None else threshold)
        support += [*block[kept | (coherence[block] == coherence[block].max())]]
        chosen = atoms[support]
        weights = np.linalg.solve(chosen @ chosen.T + 1e-3 * np.eye(len(support)), chosen @ signal)
        residual = signal - weights @ chosen
    return np.bincount(support, weights, len(atoms))


@pytest.mark.parametrize("dimension", [40, 25])
@pytest.mark.parametrize("choice", ["whitened", "plain"])
@pytest.mark.parametrize("threshold", [0, None, 0.9])
def test_codes_are_those_of_the_steps(classes, dimension, choice, threshold):
    dictionary, signals = Dictionary(classes[0][:57, :dimension], classes[1][:57]), 7 * classes[2][:, :dimension]
    codes = create("coder", "ibomp", choice=choice, threshold=threshold, tolerance=0).encode(signals, dictionary)
    expected = [
        plain(y, dictionary.atoms.astype(float), dictionary.labels, choice == "whitened", threshold) for y in signals
    ]
    assert np.allclose(codes.toarray(), expected, atol=0.01)


def test_threshold_zero_gives_bomp(classes):
    dictionary = Dictionary(*classes[:2])
    improved, original = create("coder", "ibomp", threshold=0), create("coder", "bomp")
    assert np.array_equal(*(coder.encode(classes[2], dictionary).toarray() for coder in (improved, original)))


def test_a_planted_block_is_recovered_and_ends_the_search(rng):
    dictionary = Dictionary(rng.normal(size=(24, 60)), np.arange(24) // 4)
    planted = rng.normal(size=(6, 24)) * (dictionary.labels == np.arange(6)[:, None])
    codes = create("coder", "bomp", tolerance=0.01).encode(planted @ dictionary.atoms, dictionary)
    assert codes.nnz == 24
    assert np.allclose(codes.toarray(), planted, atol=0.01)


@pytest.mark.parametrize("name", ["bomp", "ibomp"])
def test_the_rule_is_src_with_this_coder(classes, name):
    rules = create("classifier", name), create("classifier", "src", coder=name)
    assert np.array_equal(*(rule.decide(rule.fit(References(*classes[:2]), 0), classes[2]).scores for rule in rules))
