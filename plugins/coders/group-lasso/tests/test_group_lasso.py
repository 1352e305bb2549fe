import numpy as np
import pytest

from faceplug import Dictionary, FaceplugError, create


@pytest.mark.parametrize(("count", "scale"), [(60, 1), (15, 1), (60, 1e4)])
def test_the_optimality_conditions_hold(classes, count, scale):
    atoms, labels, signals = classes[0][:count], classes[1][:count], classes[2]
    coder = create("coder", "group-lasso", penalty=0.05 * scale, precision=1e-5)
    codes = coder.encode(signals * scale, Dictionary(atoms, labels)).toarray() / scale
    slopes, used = (signals - codes @ atoms) @ atoms.T / 0.05, []
    for code, slope in (
        (code[labels == c], slope[labels == c]) for code, slope in zip(codes, slopes, strict=True) for c in range(5)
    ):
        used.append(code.any())
        assert (
            np.allclose(slope, code / np.linalg.norm(code), atol=0.01) if code.any() else np.linalg.norm(slope) < 1.01
        )
    assert 0.2 <= np.mean(used) < 0.9


def test_unlabelled_atoms_are_refused():
    with pytest.raises(FaceplugError, match="needs labelled atoms"):
        create("coder", "group-lasso").encode(np.eye(2), Dictionary(np.eye(2)))
