import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

import faceplug
from faceplug import FaceplugError, create


def unit(rows):
    rows = rows.reshape(len(rows), -1)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def test_members_get_their_own_size_colour_preprocessors_and_weight(rng):
    images = rng.random((3, 8, 8, 3), np.float32)
    relit = {"name": "branch", "preprocess": ["equalize"], "feature": {"name": "pixels", "size": "8x8"}}
    members = [{"name": "pixels", "size": "4x4"}, relit, {"name": "color", "size": "8x8", "mean_weight": 0}]
    join = create("feature", "join", size="8x8", features=members, weights="1+2+1", power=0.5)
    state = join.fit(images, np.arange(3), 0)
    grey = images @ [0.299, 0.587, 0.114]
    ranks = grey.reshape(3, 64).argsort().argsort() + 1
    parts = grey.reshape(3, 4, 2, 4, 2).mean(axis=(2, 4)), ranks, images.transpose(0, 3, 1, 2)
    expected = np.hstack([unit(part**0.5) * share**0.5 for part, share in zip(parts, (0.25, 0.5, 0.25), strict=True)])
    assert join.colour
    assert join.parts(state) == (16, 64, 192)
    assert np.allclose(join.transform(state, images), expected, atol=1e-5)


@pytest.mark.parametrize(("members", "learns"), [("lbp+dct-bow", False), ("lbp+fisherfaces", True)])
def test_it_learns_faces_if_a_member_does(members, learns):
    assert create("feature", "join", features=members).learns_faces == learns


@pytest.mark.parametrize(
    ("options", "cause"), [({"features": "none"}, "at least one"), ({"weights": "1+2+3"}, "3 weights for 2")]
)
def test_options_that_do_not_fit_are_refused(options, cause):
    with pytest.raises(FaceplugError, match=cause):
        create("feature", "join", **options)


@pytest.mark.parametrize(
    ("name", "protocol", "least"),
    [("orl", "first:5", 0.98), ("gt", "first:8", 0.96), ("yale", "first:5", 0.98), ("orl", "random:1", 0.88)],
)
def test_fused_on_real_faces(data, name, protocol, least):
    assert faceplug.evaluate(faceplug.compose("fused"), data / name, protocol=protocol).accuracy >= least


@pytest.mark.parametrize("branched", [False, True])
def test_a_member_larger_than_the_whole_gets_real_detail(rng, branched):
    large = {"name": "pixels", "size": "40x40"}
    members = [{"name": "branch", "feature": large} if branched else large, {"name": "pixels", "size": None}]
    model = faceplug.Recognizer(feature={"name": "join", "size": "10x10", "features": members}, classifier="nearest")
    images = rng.integers(0, 256, (2, 40, 40), np.uint8)
    vectors = model.fit(images, [0, 1]).model_.rule_state["references"]
    assert vectors.shape == (2, 40 * 40 + 10 * 10)
    assert np.corrcoef(vectors[0, :1600], images[0].ravel())[0, 1] > 0.999


def test_blur_no_longer_moves_the_mean_vector(rng):
    images = (rng.random((16, 16)) + rng.random((20, 16, 16))).astype(np.float32)
    moves = []
    for blurs in (None, [1]):
        join = create("feature", "join", size="16x16", features=[{"name": "pixels", "size": None}], blurs=blurs)
        state = join.fit(images, np.arange(20), 0)
        sharp, blurred = (join.transform(state, gaussian_filter(images, (0, width, width))) for width in (0, 1))
        assert np.allclose(np.linalg.norm(blurred, axis=1), 1, atol=1e-5)
        moves.append(np.linalg.norm((blurred - sharp).mean(axis=0)))
    assert moves[1] < 0.2 * moves[0]
