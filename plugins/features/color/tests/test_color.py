import numpy as np

from faceplug import create


def test_channels_follow_one_another():
    vector = create("feature", "color", mean_weight=0).transform({}, np.array([[[[1, 2, 3], [4, 5, 6]]]], np.float32))
    assert np.allclose(vector * np.sqrt(91), [[1, 4, 2, 5, 3, 6]])


def test_the_plain_inner_product_becomes_the_colour_one(rng):
    images, weight = rng.random((2, 5, 4, 3), np.float32), 1.5
    a, b = create("feature", "color", mean_weight=weight).transform({}, images)

    def inner(x, y):
        return np.sum(x * y) + (2 * weight + weight**2) * 20 * x.mean(axis=(0, 1)) @ y.mean(axis=(0, 1))

    assert np.isclose(a @ b, inner(*images) / np.sqrt(inner(images[0], images[0]) * inner(images[1], images[1])))


def test_lab_keeps_its_own_units():
    red = create("feature", "color", space="lab").transform({}, np.array([[[[1, 0, 0]]]], np.float32))[0]
    assert np.allclose(red * 53.24 / red[0], [53.24, 80.09, 67.20], atol=0.05)
