import numpy as np
import pytest

from faceplug import Dictionary, create


@pytest.mark.parametrize("shape", [(50, 8), (8, 50)])
def test_the_gradient_vanishes(rng, shape):
    dictionary, signals = Dictionary(rng.normal(size=shape)), rng.normal(size=(5, shape[1]))
    for penalty in (0.01, 0.5):
        codes = create("coder", "ridge", penalty=penalty).encode(signals, dictionary).toarray()
        assert np.allclose((signals - codes @ dictionary.atoms) @ dictionary.atoms.T, penalty * codes, atol=1e-5)
