import numpy as np
import pytest

import faceplug
from faceplug import References, create
from faceplug.maths import unit_rows

TAU, LAMBDA, GAMMA = 0.5, 0.1, 0.01


@pytest.mark.parametrize(("count", "dimension"), [(60, 8), (18, 40)])
def test_each_pair_is_a_stationary_point_of_the_objective(rng, count, dimension):
    vectors, labels = unit_rows(rng.normal(size=(count, dimension))).astype(np.float32), np.arange(count) % 3
    rule = create("classifier", "dpl", class_atoms=2, coupling=TAU, discrimination=LAMBDA, ridge=GAMMA, iterations=2000)
    state = rule.fit(References(vectors, labels), 0)
    scores = rule.decide(state, vectors).scores
    for label in range(3):
        own, others = vectors[labels == label], vectors[labels != label]
        atoms, coder = (state[side][2 * label : 2 * label + 2] for side in ("atoms", "projections"))
        codes = own @ (atoms + TAU * coder).T @ np.linalg.inv(atoms @ atoms.T + TAU * np.eye(2))
        slope = TAU * (own @ coder.T - codes).T @ own + LAMBDA * coder @ others.T @ others + GAMMA * coder
        assert abs(slope).max() < 1e-3
        # What is left of the atoms' gradient points inwards along each atom, so the bound on their length is active.
        pull = codes.T @ (own - codes @ atoms)
        along = (pull * atoms).sum(axis=1, keepdims=True)
        assert abs(pull - along * atoms).max() < 1e-3
        assert (along > 0).all()
        assert np.allclose(-scores[:, label], np.linalg.norm(vectors - vectors @ coder.T @ atoms, axis=1), atol=1e-5)


def test_a_class_of_blank_references_rebuilds_nothing(rng):
    vectors, rule = np.vstack([rng.random((2, 6)), np.zeros((1, 6))]).astype(np.float32), create("classifier", "dpl")
    assert np.allclose(rule.decide(rule.fit(References(vectors, np.arange(3)), 0), vectors[:2]).scores[:, 2], -1)


def test_the_defaults_come_near_the_papers_accuracy(data):
    assert faceplug.evaluate(faceplug.compose("dpl"), data / "yaleb", protocol="random:32").accuracy >= 0.965
