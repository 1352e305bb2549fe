import numpy as np
import pytest
from scipy.fft import dctn
from scipy.spatial import KDTree
from sklearn.mixture import GaussianMixture

from faceplug import Recognizer, create


def plain_vector(feature, dictionary, image):
    """The paper's steps, one patch at a time."""
    height, width = image.shape
    regions = {}
    for top in range(0, height - 7, feature.step):
        for left in range(0, width - 7, feature.step):
            patch = image[top : top + 8, left : left + 8].astype(float)
            low = dctn((patch - patch.mean()) / patch.std(), norm="ortho")[:4, :4].ravel()[1:]
            code = feature.coder.encode([low], dictionary).toarray()[0]
            pooled = abs(code) if feature.signs == "absolute" else np.r_[code.clip(0), (-code).clip(0)]
            regions.setdefault((3 * (top + 4) // height, 3 * (left + 4) // width), []).append(pooled)
    return np.concatenate([np.mean(regions[key], axis=0) for key in sorted(regions)])


@pytest.mark.parametrize(("signs", "step"), [("absolute", 2), ("split", 3)])
def test_vectors_are_the_papers(rng, signs, step):
    feature = create("feature", "dct-bow", size="31x26", signs=signs, step=step, learner={"n_atoms": 40})
    images = rng.random((6, 31, 26), np.float32)
    state = feature.fit(images[:4], np.arange(4), seed=0)
    expected = [plain_vector(feature, state["dictionary"], image) for image in images[4:]]
    assert np.allclose(feature.transform(state, images[4:]), expected, atol=1e-4)


def test_flat_patches_are_zero_and_others_ignore_gain_and_offset(rng):
    feature, images = create("feature", "dct-bow"), rng.random((1, 16, 16), np.float32)
    images[0, :8] = 0.7
    patches = feature.describe(images)
    assert not patches[:5].any()
    assert patches[5:].any(axis=1).all()
    assert np.allclose(feature.describe(1e-3 * (images + 2)), patches, atol=1e-3)


def test_training_patches_are_distinct_patches_of_every_image(rng):
    feature, images = create("feature", "dct-bow", training_patches=2000), rng.random((45, 64, 64), np.float32)
    gaps, drawn = KDTree(feature.describe(images)).query(feature.sample(images, seed=0), distance_upper_bound=1e-3)
    assert np.isfinite(gaps).all()
    assert len(set(drawn)) == 2000
    assert set(drawn // 841) == set(range(45))


def test_mrh_pools_the_mixtures_posteriors(rng, monkeypatch):
    fitted, fit = [], GaussianMixture.fit
    monkeypatch.setattr(GaussianMixture, "fit", lambda mixture, patches: fitted.append(fit(mixture, patches)))
    feature, images = (
        create("feature", "mrh", size="16x16", n_components=6, regions="1x1"),
        rng.random((9, 16, 16), np.float32),
    )
    vectors = feature.transform(feature.fit(images, np.arange(9), 0), images)
    expected = fitted[0].predict_proba(feature.describe(images)).reshape(9, 25, 6).mean(axis=1)
    assert np.allclose(vectors, expected, atol=1e-4)


def test_soft_mirrored_pooling_is_a_weighted_mean_over_both_images(rng):
    options = {"size": "16x20", "step": 1, "regions": "2x3", "soft": True, "mirror": True, "learner": {"n_atoms": 20}}
    feature, images = create("feature", "dct-bow", **options), rng.random((3, 16, 20), np.float32)
    state = feature.fit(images, np.arange(3), 0)
    both = feature.describe(np.stack([images[1], np.fliplr(images[1])]))
    codes = abs(feature.coder.encode(both, state["dictionary"]).toarray()).reshape(2, 9, 13, 20).mean(axis=0)

    def tent(count, cells, cell):
        return np.interp((np.arange(count) + 0.5) / count, (cell + np.array([-0.5, 0.5, 1.5])) / cells, [0, 1, 0])

    weights = [np.outer(tent(9, 2, row), tent(13, 3, column)) for row in (0, 1) for column in (0, 1)]
    expected = np.concatenate([np.tensordot(weight / weight.sum(), codes) for weight in weights])
    assert np.allclose(feature.transform(state, images)[1], expected, atol=1e-4)
    assert feature.parts(state) == (20,) * 4


def test_a_black_or_nearly_black_reference_attracts_no_probe(drawn):
    faces, labels = [np.asarray(image.convert("L")) for images in drawn for image in images], np.repeat(range(8), 12)
    dark = np.zeros((2, 80, 64), np.uint8)
    dark[1, 30:40, 20:30] = faces[0][30:40, 20:30]
    model = Recognizer("dct-sparse").fit([*faces[::6], *dark], [*labels[::6], 8, 9])
    assert model.predict(faces[1::2]).max() < 8


def test_moments_agree_with_one_patch_at_a_time(rng):
    images = rng.random((2, 20, 16), np.float32)
    feature = create("feature", "dct-moments", size=None, regions="2x1", whitening=1)
    state = feature.fit(images, np.arange(2), 0)
    regions = [[], []]
    for top, left in np.ndindex(7, 5):
        patch = images[0, 2 * top : 2 * top + 8, 2 * left : 2 * left + 8].astype(float)
        low = dctn(patch, norm="ortho")[:4, :4].ravel()[1:] @ state["axes"]
        values = np.r_[low / np.linalg.norm(low), 0.3]
        regions[(2 * top + 4) // 10].append(np.outer(values, values))
    for products, found in zip(regions, feature.transform(state, images)[0].reshape(2, -1), strict=True):
        mean = np.mean(products, axis=0)
        upper = (mean - np.trace(mean) / 16 * np.eye(16))[np.triu_indices(16)]
        assert np.allclose(found * abs(found), upper / abs(upper).sum(), atol=1e-5)
    whitened = feature.describe(images) @ state["axes"]
    assert np.allclose(whitened.T @ whitened / len(whitened), np.eye(15), atol=0.01)
