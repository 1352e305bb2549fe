import numpy as np
import pytest
from scipy.io import savemat

import faceplug
from faceplug import FaceplugError, open_dataset, read_image
from faceplug.testing import check_faces

IMAGES = np.random.default_rng(0).integers(0, 256, (4, 6, 6), np.uint8)
NARROW = IMAGES[:, :, :4]
LABELS = np.array([[1], [1], [2], [10]], np.uint8)


def pictures(path, **options):
    faces = open_dataset(path, options)[1]
    if faces.no_pictures:
        raise FaceplugError(faces.no_pictures)
    return faces.samples


@pytest.fixture(params=[".mat", ".npz"])
def read(request, tmp_path):
    def write_and_read(arrays, **options):
        path = tmp_path / f"faces{request.param}"
        savemat(path, arrays) if request.param == ".mat" else np.savez(path, **arrays)
        check_faces(lambda: open_dataset(path, options)[1])
        samples = pictures(path, **options)
        assert [sample.attributes["person"] for sample in samples] == ["1", "1", "2", "10"]
        return np.array([read_image(sample.image) for sample in samples])

    return write_and_read


@pytest.mark.parametrize(
    "arrays",
    [
        {"fea": IMAGES.mT.reshape(4, -1), "gnd": LABELS},
        {"fea": IMAGES.mT.reshape(4, -1).T / 255, "gnd": LABELS.T.astype(float)},
        {"x": IMAGES.transpose(1, 2, 0), "label": LABELS},
        {"images": IMAGES, "labels": np.array(["1", "1", "2", "10"])},
    ],
)
def test_images_come_upright(read, arrays):
    assert np.array_equal(read(arrays), IMAGES)


@pytest.mark.parametrize(
    ("arrays", "options"),
    [
        ({"fea": NARROW.mT.reshape(4, -1), "gnd": LABELS}, {"size": "6x4"}),
        ({"x": NARROW, "y": LABELS}, {"axis": "first"}),
    ],
)
def test_an_ambiguous_shape_names_the_option(read, arrays, options):
    with pytest.raises(FaceplugError, match=f"--set dataset.{next(iter(options))}="):
        read(arrays)
    assert np.array_equal(read(arrays, **options), NARROW)


def test_faults_are_named(read):
    with pytest.raises(FaceplugError, match=r"3 labels, but the pixels have the shape \(4, 6, 6\)"):
        read({"x": IMAGES, "label": LABELS[:3]})
    with pytest.raises(FaceplugError, match="It holds: pictures"):
        read({"pictures": IMAGES})
    with pytest.raises(FaceplugError, match="Label 2 is missing"):
        read({"x": IMAGES, "label": np.array([1, np.nan, 2, 2])})


def test_nothing_is_unpickled_or_guessed(tmp_path):
    np.savez(tmp_path / "a.npz", images=IMAGES, labels=np.array([{}, {}, {}, {}]))
    with pytest.raises(FaceplugError, match="cannot be read as plain arrays"):
        open_dataset(tmp_path / "a.npz")
    np.savez(tmp_path / "b.npz", x=IMAGES.reshape(4, -1), y=LABELS)
    with pytest.raises(FaceplugError, match=r"dataset\.order=row"):
        pictures(tmp_path / "b.npz")
    assert np.array_equal(open_dataset(tmp_path / "b.npz", {"order": "row"})[1].samples[0].image, IMAGES[0])


@pytest.mark.parametrize(
    ("name", "count"), [("ORL_32x32", 400), ("YaleB_32x32", 2414), ("Yale_64x64", 165), ("Yale_100x100_stack", 165)]
)
def test_real_files_give_upright_faces(data, name, count):
    samples = open_dataset(data / "mat" / f"{name}.mat")[1].samples
    mean = np.mean([sample.image for sample in samples], axis=0)
    assert len(samples) == count
    assert abs(mean - np.fliplr(mean)).mean() < 0.6 * abs(mean - np.flipud(mean)).mean()


@pytest.mark.parametrize("scale", [0.1, 1, 20])
def test_signed_vectors_are_not_taken_for_pixels(tmp_path, rng, scale):
    np.savez(tmp_path / "v.npz", fea=scale * rng.normal(size=(10, 64)), gnd=np.arange(10) % 2)
    with pytest.raises(faceplug.FaceplugError, match="must run from 0"):
        pictures(tmp_path / "v.npz")


@pytest.mark.parametrize("scale", [0.01, 5])
def test_faint_floats_are_not_rounded_away(tmp_path, rng, scale):
    rows = scale * rng.random((10, 64))
    np.savez(tmp_path / "v.npz", fea=rows, gnd=np.arange(10) % 2)
    pixels = pictures(tmp_path / "v.npz", size="8x8")[0].image
    assert np.corrcoef(pixels.T.ravel(), rows[0])[0, 1] > 0.9999
