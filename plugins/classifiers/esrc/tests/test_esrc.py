import numpy as np
from sklearn.linear_model import Lasso

from faceplug import References, create
from faceplug.maths import unit_rows


def lit_people(rng, people, each, lights):
    """A face of each person's own, under changes that everyone shares and that are larger than the face."""
    labels = np.repeat(np.arange(people), each)
    faces = unit_rows(rng.normal(size=(people, lights.shape[1])))
    return (faces[labels] + 2 * rng.normal(size=(len(labels), len(lights))) @ lights).astype(np.float32), labels


def scores(name, references, probes, **options):
    rule = create("classifier", name, **options)
    return rule.decide(rule.fit(references, 0), probes).scores


def test_the_scores_match_scikit_learns_lasso_on_the_joined_dictionary(rng):
    vectors, others, probes = (unit_rows(rng.normal(size=(count, 30))).astype(np.float32) for count in (8, 9, 5))
    labels, whose = np.arange(8) % 4, np.arange(9) % 3
    atoms = np.vstack([vectors, unit_rows(others - [others[whose == one].mean(axis=0) for one in whose])])
    codes = Lasso(0.02 / 30, fit_intercept=False, tol=1e-10).fit(atoms.T.astype(float), probes.T).coef_
    kept = [np.concatenate([labels == label, np.ones(9)]) for label in range(4)]
    expected = np.column_stack([np.linalg.norm(probes - codes * mask @ atoms, axis=1) for mask in kept])
    found = scores(
        "esrc", References(vectors, labels, generic=References(others, whose)), probes, coder={"penalty": 0.02}
    )
    assert np.allclose(-found, expected, atol=1e-3)


def test_a_generic_set_rescues_one_image_a_person(rng):
    lights = unit_rows(rng.normal(size=(4, 80)))
    (vectors, labels), generic = lit_people(rng, 10, 9, lights), References(*lit_people(rng, 5, 8, lights))
    alone = References(vectors[::9], labels[::9])
    helped = References(vectors[::9], labels[::9], generic=generic)
    assert np.mean(scores("esrc", helped, vectors).argmax(axis=1) == labels) > 0.95
    assert np.mean(scores("esrc", alone, vectors).argmax(axis=1) == labels) < 0.8
    assert np.allclose(scores("esrc", alone, vectors), scores("src", alone, vectors), atol=1e-5)


def test_without_a_generic_set_the_references_give_the_variations(rng):
    vectors, labels = lit_people(rng, 4, 3, rng.normal(size=(2, 20)))
    own, probes = References(vectors, labels), rng.normal(size=(5, 20)).astype(np.float32)
    assert np.array_equal(scores("esrc", own, probes), scores("esrc", References(vectors, labels, generic=own), probes))
