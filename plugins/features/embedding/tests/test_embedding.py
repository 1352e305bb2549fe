"""Most tests use a model that gives its input back, so that they see what a real one would get."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

import faceplug
import faceplug.testing
from faceplug import FaceplugError
from faceplug.maths import unit_rows
from faceplug.parallel import jobs


def write_model(path, shape=(1, 3, 8, 6), last="Flatten", kind=TensorProto.FLOAT, first="Identity"):
    nodes = [
        helper.make_node("Cast", ["image"], ["floats"], to=TensorProto.FLOAT),
        helper.make_node(first, ["floats"], ["changed"]),
        helper.make_node(last, ["changed"], ["vector"]),
    ]
    given = helper.make_tensor_value_info("image", kind, shape)
    graph = helper.make_graph(nodes, "toy", [given], [helper.make_tensor_value_info("vector", TensorProto.FLOAT, None)])
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]), path)
    return path


def embedding(model, **options):
    return faceplug.create("feature", "embedding", model=model, **{"size": "8x6"} | options)


@pytest.fixture
def toy(tmp_path):
    return write_model(tmp_path / "toy.onnx")


@pytest.fixture
def images(rng):
    return rng.integers(0, 256, (5, 8, 6, 3)).astype(np.float32) / 255


def flat(images):
    return unit_rows(images.reshape(len(images), -1))


def test_the_contract_holds(tmp_path):
    faceplug.testing.check(embedding(write_model(tmp_path / "m.onnx", (1, 3, 32, 28)), size="32x28"))


@pytest.mark.parametrize("batch", [1, 4, "N"])
@pytest.mark.parametrize(
    ("shape", "axes"), [((3, 8, 6), (0, 3, 1, 2)), ((3, "H", "W"), (0, 3, 1, 2)), ((8, 6, 3), (0, 1, 2, 3))]
)
def test_any_layout_and_batch_will_do(tmp_path, images, batch, shape, axes):
    feature = embedding(write_model(tmp_path / "m.onnx", (batch, *shape)))
    vectors = feature.transform({}, images)
    assert vectors.dtype == np.float32
    assert np.allclose(vectors, flat(images.transpose(axes)), atol=1e-6)
    assert feature.transform({}, images[:0]).shape == (0, 144)


@pytest.mark.parametrize("kind", [TensorProto.UINT8, TensorProto.FLOAT16, TensorProto.DOUBLE])
def test_other_types_of_input_will_do(tmp_path, images, kind):
    feature = embedding(write_model(tmp_path / "m.onnx", (1, 8, 6, 3), kind=kind))
    assert np.allclose(feature.transform({}, images), flat(images), atol=1e-6)


def test_order_and_scaling_are_applied(tmp_path, images):
    path = write_model(tmp_path / "m.onnx", (1, 8, 6, 3), first="Exp")
    vectors = embedding(path, channels="bgr", mean=127.5, scale=128).transform({}, images)
    assert np.allclose(vectors, flat(np.exp((255 * images[..., ::-1] - 127.5) / 128)), atol=1e-6)


def test_grey_images_and_grey_models_work(tmp_path, toy, images):
    grey = images[..., 0]
    as_colour = np.stack([grey] * 3, axis=-1)
    assert np.array_equal(embedding(toy).transform({}, grey), embedding(toy).transform({}, as_colour))
    vectors = embedding(write_model(tmp_path / "grey.onnx", (1, 1, 8, 6))).transform({}, as_colour)
    assert np.allclose(vectors, flat(grey), atol=1e-6)
    assert not embedding(toy).needs_colour


def test_an_overwritten_model_is_loaded_again(toy, images):
    before = embedding(toy).transform({}, images)
    write_model(toy, first="Neg")
    assert np.array_equal(embedding(toy).transform({}, images), -before)


def test_a_relative_path_is_stored_whole(toy, monkeypatch):
    monkeypatch.chdir(toy.parent)
    assert {embedding(name).model for name in ("toy.onnx", "./toy.onnx", toy)} == {str(toy)}


def test_a_bare_name_is_looked_for_among_the_users_models(toy, monkeypatch):
    monkeypatch.setenv("FACEPLUG_MODELS", str(toy.parent))
    assert (embedding("toy.onnx").model, embedding("toy.onnx").files()) == ("toy.onnx", [toy])


def test_only_a_known_model_brings_a_threshold(toy):
    thresholds = [embedding(model, threshold=given).pair_threshold for model in ("sface", toy) for given in (None, 0)]
    assert thresholds == [0.363, 0, None, 0]


def test_offline_the_default_says_where_to_get_it(monkeypatch):
    monkeypatch.delenv("FACEPLUG_MODELS", raising=False)
    with pytest.raises(faceplug.ModelUnavailableError, match="opencv/face_recognition_sface"):
        embedding("sface").files()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: None, "no model file"),
        (lambda path: path.write_bytes(b""), "not an ONNX model"),
        (lambda path: path.write_text("<html>Not found</html>"), "not an ONNX model"),
        (lambda path: write_model(path, (1, 144)), "not one batch of images"),
        (lambda path: write_model(path, last="Identity"), "not a vector"),
        (lambda path: write_model(path, (1, 3, 16, 12)), "Set feature.size=16x12"),
        (lambda path: write_model(path, first="Exp"), "not finite"),
    ],
)
def test_a_wrong_model_is_explained(tmp_path, images, make, message):
    make(tmp_path / "m.onnx")
    with pytest.raises(FaceplugError, match=message):
        embedding(tmp_path / "m.onnx").transform({}, images)


@pytest.mark.parametrize("name", ["embedding_stand_in.onnx", "face_recognition_sface_2021dec.onnx"])
def test_vectors_agree_with_opencv_on_any_number_of_threads(models, drawn, name):
    cv2 = pytest.importorskip("cv2")
    path = models / name
    if not path.is_file():
        pytest.skip(f"needs {name} in FACEPLUG_MODELS")
    tint = np.array([1, 0.8, 0.6])
    faces = np.array([np.asarray(shots[0].convert("RGB").resize((112, 112))) * tint for shots in drawn], np.uint8)
    peer = cv2.FaceRecognizerSF.create(str(path), "")
    expected = unit_rows(np.vstack([peer.feature(face[..., ::-1].copy()).copy() for face in faces]))
    feature, images = embedding(path, size="112x112"), faces / np.float32(255)
    with jobs(1):
        vectors = feature.transform({}, images)
    assert np.allclose(vectors, expected, atol=1e-4)
    with jobs(3):
        assert np.array_equal(feature.transform({}, images), vectors)
