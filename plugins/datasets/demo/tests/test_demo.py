import numpy as np

import faceplug


def first_image(**options):
    return faceplug.read_image(faceplug.create("dataset", "demo", **options).fetch().samples[0].image)


def test_only_the_seed_changes_a_person():
    assert np.array_equal(first_image(people=2), first_image(people=50, images=3))
    assert not np.array_equal(first_image(), first_image(seed=1))


def test_people_and_expressions_can_be_learned_but_not_trivially():
    pipeline = faceplug.compose(feature="pixels", classifier="nearest")
    assert 0.3 < faceplug.evaluate(pipeline).accuracy < 0.97
    ridge = faceplug.compose(feature="pixels", classifier="ridge")
    assert faceplug.evaluate(ridge, label="expression", protocol="leave-person-out").accuracy > 0.3
