import multiprocessing
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import skimage.data
from PIL import Image

import faceplug
import faceplug.testing
from faceplug_face_align import YUNET, yunet
from faceplug_face_align.geometry import Pyramid, Similarity

ALIGN = faceplug.create("preprocessor", "face-align", fill="black")


@pytest.fixture
def model(models):
    return YUNET.path()


@pytest.fixture
def portrait(model):
    return Image.fromarray(skimage.data.astronaut()).crop((100, 0, 350, 250))


@pytest.fixture
def lfw(model, data):
    if not (data / "lfw").is_dir():
        pytest.skip("needs lfw in FACEPLUG_DATA")
    return [faceplug.read_image(path) for path in sorted((data / "lfw").glob("*/*_0001.jpg"))[:40]]


def likeness(one, other):
    """The correlation of two aligned faces, at a scale that forgives a few pixels. A tilt of 15 degrees gives 0.6."""
    return np.corrcoef(*(np.ravel(face.pixels.convert("L").reduce(14)) for face in (one, other)))[0, 1]


def test_without_the_model_it_says_where_to_get_it(monkeypatch):
    monkeypatch.delenv("FACEPLUG_MODELS", raising=False)
    with pytest.raises(faceplug.ModelUnavailableError, match="opencv/face_detection_yunet"):
        ALIGN.files()


def test_the_contract_holds(model):
    faceplug.testing.check(ALIGN)
    assert ALIGN.files() == [model]


@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_a_face_has_its_pixels_box_and_landmarks(portrait, mode):
    (face,) = ALIGN.find(portrait.convert(mode))
    assert (face.pixels.size, face.pixels.mode, face.origin) == ((112, 112), mode, "detected")
    assert np.allclose(face.box, (78, 60, 170, 178), atol=10)
    assert {type(edge) for edge in face.box} == {int}
    assert np.allclose(face.landmarks, [(103, 101), (147, 104), (124, 127), (102, 142), (144, 145)], atol=6)
    assert ALIGN.locate(portrait.convert(mode)) == [face.box]


def test_refining_mends_a_tilt_that_the_scan_cannot_see(portrait):
    refining = faceplug.create("preprocessor", "face-align", refine=True)
    assert likeness(*refining.find(portrait), *refining.find(portrait.rotate(15, Image.BICUBIC))) > 0.8


@pytest.mark.parametrize("degrees", [30, -30, 45, -45, 90, 135, 180, 270])
def test_a_turned_face_comes_out_upright(portrait, degrees):
    (upright,), (turned,) = ALIGN.find(portrait), ALIGN.find(portrait.rotate(degrees, Image.BICUBIC))
    assert likeness(upright, turned) > 0.8


@pytest.mark.parametrize("size", [(40, 40), (130, 173), (3000, 4000)])
def test_a_face_may_fill_a_photo_of_any_size(portrait, size):
    margin = (size[1] / size[0] - 1) * 65
    (face,) = ALIGN.find(portrait.resize(size, box=(60, 55 - margin, 190, 185 + margin)))
    assert likeness(face, ALIGN.find(portrait)[0]) > 0.8


@pytest.mark.parametrize("degrees", [0, 90])
def test_small_faces_are_found_in_a_large_photo(portrait, degrees):
    photo = Image.new("RGB", (4000, 3000), "grey")
    for at in range(20):
        photo.paste(portrait.resize((180, 180)), (150 + 380 * (at % 10), 1100 + 500 * (at // 10)))
    faces, (upright,) = ALIGN.find(photo.rotate(degrees, expand=True)), ALIGN.find(portrait)
    assert len(faces) == 20
    assert min(likeness(face, upright) for face in faces) > 0.8


@pytest.mark.parametrize(("central_side", "first"), [(200, "central"), (70, "aside")])
def test_the_subject_is_large_and_central(portrait, central_side, first):
    photo = Image.new("RGB", (800, 500), "grey")
    photo.paste(portrait.resize((central_side,) * 2), (400 - central_side // 2, 250 - central_side // 2))
    photo.paste(portrait.resize((290, 290)), (10, 100))
    subject, _ = ALIGN.locate(photo)
    assert (subject.left > 300) == (first == "central")


@pytest.mark.parametrize("size", [(92, 112), (640, 480), (1, 1), (3000, 2), (2, 3000)])
def test_blank_and_noise_hold_no_face(model, rng, size):
    for image in (Image.new("L", size, 90), Image.fromarray(rng.integers(0, 256, size[::-1], np.uint8))):
        assert ALIGN.find(image) == []
        face = ALIGN.from_crop(image)
        assert (face.origin, face.box, face.landmarks, face.pixels.size) == ("whole", (0, 0, *size), None, (112, 112))


@pytest.mark.parametrize("name", ["brick", "chelsea", "coffee", "coins", "rocket"])
def test_scenes_hold_no_face(model, name):
    image = Image.fromarray(getattr(skimage.data, name)())
    assert ALIGN.find(image) == ALIGN.find(image.resize((200, 240))) == []


@pytest.mark.parametrize("size", [(32, 32), (128, 128)])
def test_a_tight_crop_is_aligned(portrait, size):
    face = ALIGN.from_crop(portrait.resize(size, box=(75, 72, 175, 172)))
    assert np.allclose(face.landmarks * 100 / size[0] + (75, 72), ALIGN.find(portrait)[0].landmarks, atol=8)


def test_drawn_faces_are_found(model, drawn):
    assert {len(ALIGN.find(image)) for images in drawn for image in images} == {1}


def test_crops_in_deep_shadow_are_taken_whole(model, data):
    found = [ALIGN.find(faceplug.read_image(path)) for path in sorted(data.glob("yaleb/*/*A+110E+15.pgm"))]
    assert np.mean([len(faces) == 1 for faces in found]) >= 0.9
    assert "whole" in {faces[0].origin for faces in found if faces}


def test_a_masked_crop_is_framed_as_the_bare_one_is(model, data):
    shown = []
    for path in sorted(data.glob("orl/*/1.pgm")):
        crop = faceplug.read_image(path).point(lambda level: max(level, 20))
        crop.paste(20, (0, 75, 92, 112))
        shown.append(np.mean(np.asarray(ALIGN.from_crop(crop).pixels) > 0))
    assert np.mean(np.greater(shown, 0.6)) >= 0.85  # taken for a tight crop, it would fill a third of the square


def test_a_margin_shows_more_of_the_head(portrait):
    (wide,) = faceplug.create("preprocessor", "face-align", margin=0.25, size="168x140").find(portrait)
    inner = np.asarray(wide.pixels.crop((14, 28, 126, 140)), int)
    assert abs(inner - np.asarray(ALIGN.find(portrait)[0].pixels)).max() <= 1


def test_edges_can_fill_what_the_photo_lacks(portrait):
    extending = faceplug.create("preprocessor", "face-align", fill="edge")
    crop = portrait.crop((75, 72, 175, 172)).convert("L").point(lambda level: max(level, 50))
    assert (np.min(ALIGN.from_crop(crop).pixels), np.min(extending.from_crop(crop).pixels) >= 49) == (0, True)
    assert abs(np.asarray(extending.find(portrait)[0].pixels, int) - ALIGN.find(portrait)[0].pixels).max() <= 1


def test_shrinking_does_not_alias():
    stripes = Image.fromarray(np.tile(np.uint8([0, 255]), (800, 400)))
    view = Pyramid(stripes).view(Similarity.about(400 + 400j, 6.1 + 0.3j, (50, 50)), (50, 50))
    assert np.ptp(view) <= 2


def test_threads_and_forks_find_the_same(portrait):
    photos = [portrait.rotate(degrees).resize((250 + degrees,) * 2) for degrees in range(0, 120, 15)]
    expected = list(map(ALIGN.locate, photos))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ALIGN.locate, photos)) == expected
    if hasattr(os, "fork"):
        child = multiprocessing.get_context("fork").Process(target=ALIGN.locate, args=photos[:1], daemon=True)
        child.start()
        child.join(60)
        assert child.exitcode == 0


def as_opencv_row(face):
    left, top = face.centre.real - face.width / 2, face.centre.imag - face.height / 2
    return [left, top, face.width, face.height, *face.landmarks.view(float), face.score]


def test_the_detector_agrees_with_opencv(model, lfw):
    peer = pytest.importorskip("cv2").FaceDetectorYN.create(str(model), "", (250, 220), 0.8)
    for photo in lfw:
        photo = photo.crop((0, 0, 250, 220))
        ours = [as_opencv_row(face) for face in yunet.load(model).detect(photo, 0.8)]
        assert np.allclose(ours, peer.detect(np.asarray(photo)[..., ::-1].copy())[1], atol=0.01)


def test_alignment_agrees_with_opencv(model, lfw):
    cv2 = pytest.importorskip("cv2")
    if not (embedding := model.with_name("embedding_stand_in.onnx")).is_file():
        pytest.skip(f"needs {embedding.name} in FACEPLUG_MODELS")
    detector = cv2.FaceDetectorYN.create(str(model), "", (250, 250), 0.6)
    peer, gaps = cv2.FaceRecognizerSF.create(str(embedding), ""), []
    for photo in lfw:
        face, bgr = ALIGN.find(photo)[0], np.asarray(photo)[..., ::-1].copy()
        crop = peer.alignCrop(bgr, np.float32([0, 0, 0, 0, *face.landmarks.ravel(), 1]))
        assert abs(np.asarray(face.pixels, int) - crop[..., ::-1]).mean() < 1
        gaps.append(abs(detector.detect(bgr)[1][:, 4:14] - face.landmarks.ravel()).max(axis=1).min())
    assert np.median(gaps) < 0.01  # only a tilted or doubtful face gets a closer look, which moves its landmarks
