import numpy as np
import pytest

from faceplug import create


@pytest.mark.parametrize("coder", [{"name": "omp", "sparsity": 3}, {"penalty": 0.2}])
def test_a_planted_dictionary_is_recovered(planted, coder):
    atoms, signals = planted
    learned = create("learner", "online", n_atoms=40, iterations=20, coder=coder).learn(signals)
    assert np.mean(abs(atoms @ learned.atoms.T).max(axis=1) > 0.98) >= 0.85
