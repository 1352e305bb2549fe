"""An experiment, a Recognizer and a gallery see the same faces in the same photos."""

import csv

import attrs
import numpy as np
import pytest
from PIL import Image

import faceplug
from faceplug import Box
from faceplug.data.faces import find_faces
from faceplug.data.images import DecodedPhoto
from faceplug.registry.entries import installed

pytestmark = pytest.mark.usefixtures("workshop")

# A cropper with nothing but `locate`: the face is whatever is not black.
BRIGHT = '''
import attrs, faceplug

@attrs.frozen
class Bright(faceplug.Cropper):
    """Whatever is not black."""
    name = "bright"
    def locate(self, image):
        box = image.convert("L").point(lambda value: value > 0).getbbox()
        return [faceplug.Box(*box)] if box else []

@faceplug.hookimpl
def faceplug_preprocessors():
    return [Bright]
'''
RUN = "run --plugin bright.py --preprocess bright --method eigenfaces --protocol first:3 --dataset photos"


@pytest.fixture
def photos(workshop, drawn, rng):
    """Six people, six photos each, with the face somewhere on a black ground."""
    (workshop / "bright.py").write_text(BRIGHT)
    installed().add_file("bright.py")
    paths = np.empty((6, 6), object)
    for person, shot in np.ndindex(paths.shape):
        scene = Image.new("RGB", (400, 300))
        scene.paste(drawn[person][shot].resize((160, 200)), tuple(rng.integers(0, 100, 2).tolist()))
        paths[person, shot] = workshop / "photos" / f"p{person}" / f"{shot}.png"
        paths[person, shot].parent.mkdir(parents=True, exist_ok=True)
        scene.save(paths[person, shot])
    return paths


def blacken(*paths):
    for path in paths:
        Image.new("RGB", (400, 300)).save(path)


def three_answers(paths, method, cropper, trained):
    """Each probe's best person, or "", from `evaluate`, a Recognizer and a gallery."""
    train, test = list(paths[:, :trained].ravel()), list(paths[:, trained:].ravel())
    result = faceplug.evaluate(faceplug.compose(method, preprocess=[cropper]), "photos", protocol=f"first:{trained}")
    model = faceplug.Recognizer(method, preprocess=[cropper]).fit(train, [path.parent.name for path in train])
    gallery = faceplug.Gallery("gallery")
    gallery.enroll(
        {row[0].parent.name: list(row[:trained]) for row in paths}, method=method, settings={"preprocess": cropper}
    )
    faces = [gallery.identify(path).results[0] for path in test]
    return (
        [[*result.data.classes, ""][best] for best in result.trials[0].predicted],
        model.predict(test).tolist(),
        [face.candidates[0].person if face.candidates else "" for face in faces],
    )


@pytest.mark.filterwarnings("ignore:No face")
@pytest.mark.parametrize("method", ["eigenfaces", "lbph", "src", "dct-sparse", "lc-ksvd2"])
def test_run_recognizer_and_gallery_give_the_same_best_person(photos, method):
    blacken(photos[0, 0], photos[1, 4])
    run, recognizer, gallery = three_answers(photos, method, "bright", trained=2)
    assert run == recognizer == gallery
    assert (run[4 + 2], len(set(run))) == ("", 7)


@pytest.mark.filterwarnings("ignore:No face")
def test_they_agree_on_real_uncropped_photos(data, workshop):
    paths, people = np.empty((10, 6), object), {}
    for sample in faceplug.open_dataset(data / "yale")[1].samples:
        people.setdefault(sample.attributes["person"], []).append(sample)
    for at, sample in enumerate(sample for own in list(people.values())[:10] for sample in own[:6]):
        paths.flat[at] = workshop / "photos" / sample.attributes["person"] / f"{at}.png"
        paths.flat[at].parent.mkdir(parents=True, exist_ok=True)
        faceplug.read_image(sample.image).save(paths.flat[at])
    run, recognizer, gallery = three_answers(paths, "eigenfaces", "face-crop", trained=3)
    assert run == recognizer == gallery
    assert 0.5 < np.mean(np.array(run) == [path.parent.name for path in paths[:, 3:].ravel()]) < 1


def test_a_photo_without_a_face_is_a_counted_miss(cli, photos, workshop):
    hits = np.array(cli(f"{RUN} --json").json["accuracy"]) * 18
    blacken(*photos[2, 3:])
    result = cli(f"{RUN} --json --out out").json
    assert (result["n_test"], result["no_face"], result["no_face_files"][0]) == (18, 3, "p2/3.png")
    assert hits - 3.01 < result["accuracy"] * 18 <= min(hits, 15) + 0.01
    assert result["cmc"][-1] == pytest.approx(15 / 18)
    assert "no face was found in 3 of 36 images" in cli(RUN).out
    rows = csv.DictReader((workshop / "out" / "predictions.csv").read_text("utf-8-sig").splitlines())
    assert [row["file"] for row in rows if not row["predicted"]] == result["no_face_files"]


def test_a_person_with_no_face_to_train_on_is_missed_and_not_dropped(cli, photos):
    blacken(*photos[0, :3])
    result = cli(f"{RUN} --json --corrupt noise:0.01").json
    assert result["cmc"][-1] == pytest.approx(15 / 18)
    blacken(*photos[1:5, :3].ravel())
    assert "a face was found in only 3 of the 18 training images" in cli(RUN).refusal


@pytest.mark.parametrize(("labels", "nobody"), [(list("abcdef"), ""), (range(6), -1), (range(-1, 5), -2)])
def test_a_recognizer_gives_no_class_to_a_photo_without_a_face(photos, labels, nobody):
    model = faceplug.Recognizer("eigenfaces", preprocess=["bright"]).fit(photos.ravel(), np.repeat(labels, 6))
    blacken(photos[0, 0])
    with pytest.warns(UserWarning, match=r"No face was found in 1 of 6 images: .*0\.png"):
        assert model.predict(photos[:, 0]).tolist() == [nobody, *labels[1:]]
    with pytest.warns(UserWarning, match="No face"):
        assert model.score(photos[:, 0], list(labels)) == pytest.approx(5 / 6)


def test_apply_takes_the_same_road(photos):
    cropper, photo = faceplug.create("preprocessor", "bright"), faceplug.read_image(photos[0, 0])
    expected = photo.crop(photo.getbbox()).resize(photo.size, Image.Resampling.BILINEAR)
    assert np.allclose(cropper.apply(np.array([photo], np.float32) / 255)[0] * 255, expected, atol=1.5)
    with pytest.raises(faceplug.FaceplugError, match="finds no face"):
        cropper.apply(np.zeros((1, 30, 30), np.float32))


def test_boxes_and_landmarks_refer_to_the_photo_at_full_size():
    class Marker:
        def find(self, image):
            return [attrs.evolve(faceplug.Face.cut(image, Box(10, 20, 30, 40)), landmarks=np.array([[15.0, 25.0]]))]

    (face,) = find_faces(DecodedPhoto(Image.new("L", (100, 50)), (400, 200)), [Marker()])
    assert (face.box, face.landmarks.tolist(), face.origin) == ((40, 80, 120, 160), [[60, 100]], "detected")
