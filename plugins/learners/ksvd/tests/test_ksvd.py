import numpy as np
import pytest

from faceplug import Dictionary, create

OMP = create("coder", "omp", sparsity=3)


def test_an_exact_round_is_the_papers_svd_sweep(planted):
    signals = planted[1][:600]
    start = Dictionary(signals[:30])
    atoms, codes = start.atoms.astype(float), OMP.encode(signals, start).toarray().astype(float)
    for at in range(30):
        users = codes[:, at] != 0
        codes[users, at] = 0
        left, values, right = np.linalg.svd(signals[users] - codes[users] @ atoms, full_matrices=False)
        atoms[at], codes[users, at] = right[0], values[0] * left[:, 0]
    learned = create("learner", "ksvd", iterations=1, update="exact", coder=OMP).learn(signals, start=start)
    assert abs(np.vecdot(learned.atoms, atoms)).min() > 1 - 1e-5


@pytest.mark.parametrize("update", ["approximate", "exact"])
def test_a_planted_dictionary_is_recovered(planted, update):
    atoms, signals = planted
    learned = create("learner", "ksvd", n_atoms=40, iterations=40, update=update, coder=OMP).learn(signals)
    assert np.mean(abs(atoms @ learned.atoms.T).max(axis=1) > 0.99) >= 0.85


@pytest.mark.parametrize("scale", [1e-20, 1e20])
def test_the_signals_scale_does_not_matter(planted, scale):
    ksvd = create("learner", "ksvd", n_atoms=40, iterations=1, coder=OMP)
    assert np.allclose(ksvd.learn(planted[1] * scale).atoms, ksvd.learn(planted[1]).atoms, atol=1e-3)


def test_dead_atoms_are_put_to_work(planted):
    signals = planted[1]
    learned = create("learner", "ksvd", iterations=3, coder=OMP).learn(signals, start=Dictionary(signals[[0] * 30]))
    assert len(np.unique(OMP.encode(signals, learned).indices)) == 30


@pytest.mark.parametrize("signals", [np.tile(np.eye(5)[:2], (9, 1)), np.zeros((4, 5))])
def test_more_atoms_than_distinct_signals_are_still_unit(signals):
    atoms = create("learner", "ksvd", n_atoms=30).learn(signals).atoms
    assert np.allclose(np.linalg.norm(atoms, axis=1), np.ones(30))


def test_a_round_of_mod_is_least_squares(planted):
    signals, start = planted[1], Dictionary(planted[1][:30])
    expected = Dictionary(np.linalg.lstsq(OMP.encode(signals, start).toarray(), signals)[0])
    learned = create("learner", "mod", iterations=1, coder=OMP).learn(signals, start=start)
    assert np.allclose(learned.atoms, expected.atoms, atol=1e-4)
