import numpy as np
import pytest

from faceplug import References, create
from faceplug.maths import unit_rows


@pytest.mark.parametrize("agreement", [0, 1e-3, 5])
@pytest.mark.parametrize(("count", "dimension"), [(41, 6), (13, 40)])
def test_the_scores_match_the_objectives_normal_equations(rng, count, dimension, agreement):
    atoms, probes = unit_rows(rng.random((count, dimension))), unit_rows(rng.random((7, dimension)))
    labels = np.arange(count) % 4
    without = [atoms * (labels != label)[:, None] for label in range(4)]
    curvature = atoms @ atoms.T + 0.01 * np.eye(count) + agreement / 4 * sum(rest @ rest.T for rest in without)
    codes = np.linalg.solve(curvature, atoms @ probes.T).T
    expected = np.column_stack([np.linalg.norm(codes @ rest, axis=1) for rest in without])

    rule = create("classifier", "procrc", penalty=0.01, agreement=agreement)
    state = rule.fit(References(atoms.astype(np.float32), labels), 0)
    assert np.allclose(-rule.decide(state, probes.astype(np.float32)).scores, expected, atol=1e-4)


@pytest.mark.parametrize("name", ["procrc", "dpl", "esrc"])
def test_references_that_are_all_blank_give_equal_scores(name):
    rule = create("classifier", name)
    state = rule.fit(References(np.zeros((4, 5), np.float32), np.arange(4) % 2), 0)
    assert np.ptp(rule.decide(state, np.ones((1, 5), np.float32)).scores) == 0
