"""A gallery names the people it knows, turns others away, and can be looked after."""

import io
import json
import shutil
import unicodedata
from contextlib import closing

import numpy as np
import pillow_heif
import pytest
import skimage.data
from PIL import Image

import faceplug
from faceplug import FaceplugError
from faceplug.components.state import load_state
from faceplug.gallery import Gallery, Photo
from faceplug.gallery.calibration import StrangerScores, calibrate
from faceplug.gallery.snapshot import open_snapshot

pillow_heif.register_heif_opener()

QUICK = {"method": "lbph", "cropped": True}
SMALL = {"feature.training_patches": 500, "feature.learner.n_atoms": 16, "feature.size": "24x24"}


def by_name(drawn, people, shots=slice(4)):
    return {f"p{person}": drawn[person][shots] for person in people}


def saved(image, path, *arguments, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, *arguments, **options)
    return path


def stored_state(gallery):
    with closing(open_snapshot(gallery.path)) as snapshot:
        return load_state(snapshot.model())


def stored_crops(gallery):
    with closing(open_snapshot(gallery.path)) as snapshot:
        return [Image.open(io.BytesIO(snapshot.face(entry).crop)) for entry in snapshot.entries]


def scores(gallery, photos):
    results = gallery.identify(photos, top=99).results
    return [{candidate.person: candidate.score for candidate in face.candidates} for face in results]


@pytest.fixture(scope="module")
def head():
    return Image.fromarray(skimage.data.astronaut()).crop((130, 10, 320, 220))


@pytest.fixture(scope="module")
def known(tmp_path_factory, drawn, head):
    """Default options: six drawn people, and an astronaut from uncropped photos. Tests only read it."""
    scenes = [Image.new("RGB", (500, 400), "grey") for _ in range(3)]
    for at, scene in enumerate(scenes):
        scene.paste(head.rotate(3 * at - 3), (40 + 90 * at, 60))
    gallery = Gallery(tmp_path_factory.mktemp("known") / "faces")
    assert not gallery.enroll(by_name(drawn, range(6), slice(8)) | {"Eileen": scenes}).skipped
    return gallery


@pytest.fixture
def gallery(tmp_path):
    return Gallery(tmp_path / "faces.gallery")


def test_real_people_are_named_and_strangers_are_not(data, gallery):
    def photos(person, shots):
        return [data / "orl" / f"s{person}" / f"{shot}.pgm" for shot in shots]

    enrolled = gallery.enroll({str(person): photos(person, range(1, 6)) for person in range(1, 31)})
    assert not enrolled.gallery.calibration.too_small
    faces = gallery.identify([photo for person in range(1, 31) for photo in photos(person, range(6, 11))]).results
    assert np.mean([face.person == str(1 + at // 5) for at, face in enumerate(faces)]) >= 0.85
    faces = gallery.identify([photo for person in range(31, 41) for photo in photos(person, range(1, 11))]).results
    assert np.mean([face.person is not None for face in faces]) <= 0.12


def test_verify_says_yes_only_to_the_right_person(cli, known, drawn, tmp_path):
    photo = saved(drawn[2][0], tmp_path / "probe.png")
    assert cli("verify --json", known.path, "p2", photo).json["accepted"]
    assert cli("verify", known.path, "p3", photo).status == 1
    assert cli("verify --threshold=-9", known.path, "p3", photo).status == 1
    assert cli("verify", known.path, "p2", saved(Image.new("L", (90, 110)), tmp_path / "blank.png")).status == 1
    assert "Did you mean 'Eileen'" in cli("verify", known.path, "eileen", photo).refusal


@pytest.mark.parametrize("cropped", [False, True])
def test_blank_and_noise_are_never_a_person(known, rng, cropped):
    ramp = np.tile(np.arange(92, dtype=np.uint8), (112, 1))
    images = [np.zeros((112, 92), np.uint8), rng.integers(0, 256, (112, 92, 3), np.uint8), ramp, np.ones((480, 640))]
    faces = known.identify(images, threshold=-9, cropped=cropped).results
    assert [(face.person, face.box) for face in faces] == [(None, None)] * 4


def test_each_face_of_a_large_turned_photo_is_answered_in_full_size_pixels(cli, known, gallery, head, tmp_path):
    scene, exif = Image.new("RGB", (3000, 4000), "grey"), Image.Exif()
    scene.paste(head.resize((1140, 1260)), (1600, 2400))
    scene.paste(head.resize((760, 840)), (200, 300))
    exif[0x0112] = 6
    photo = saved(scene.transpose(Image.Transpose.ROTATE_90), tmp_path / "two.jpg", exif=exif)
    answer = cli("identify --json", known.path, photo, "--annotate", tmp_path / "out").json
    assert [face["person"] for face in answer["results"]] == ["Eileen"] * 2
    boxes = [face["box"] for face in answer["results"]]
    assert np.allclose(boxes, [(1840, 2580, 2500, 3420), (360, 420, 800, 980)], atol=90)
    with Image.open(answer["annotated"][0]) as picture:
        assert np.allclose(picture.getpixel((boxes[0][0] + 5, boxes[0][1] + 300)), (0, 255, 0), atol=40)
    assert "there are 2" in cli("verify", known.path, "Eileen", photo).refusal
    assert "two.jpg (several faces (2)" in cli("enroll --name x", gallery.path, photo).refusal


def test_a_small_photo_whose_face_is_missed_is_not_enrolled_whole(gallery, head):
    scenes = [Image.new("RGB", (330, 330), "grey") for _ in range(3)]
    for scene, angle in zip(scenes, (0, 3, 90), strict=True):
        scene.paste(head.rotate(angle), (70, 60))
    done = gallery.enroll(scenes, "Eileen", method="lbph", settings={"preprocess": "equalize"})
    assert [(item.file, item.reason[:13]) for item in done.skipped] == [("image 2", "no face found")]


def test_lists_and_array_files_enrol_as_folders_do(cli, gallery, drawn, tmp_path):
    for at in range(2):
        saved(drawn[at][0].convert("L"), tmp_path / "in" / f"{at}.png")
    (tmp_path / "list.csv").write_text("Team\r\nPath;Label\r\nin\\0.png;=1+1\r\n\r\nin\\1.png;a_b&c\r\n", "utf-8-sig")
    stack = np.dstack([drawn[person][0].convert("L") for person in (2, 3)])
    np.savez(tmp_path / "stack.npz", x=stack, label=[1, 2])
    assert cli("enroll --method lbph", gallery.path, tmp_path / "list.csv", tmp_path / "stack.npz").status == 0
    faces = gallery.identify([drawn[person][0] for person in range(4)]).results
    assert [face.person for face in faces] == ["=1+1", "a_b&c", "1", "2"]


def test_odd_encodings_give_the_same_face_through_enroll_and_identify(known, gallery, drawn, tmp_path):
    face, folder, exif = drawn[1][0], tmp_path / "odd", Image.Exif()
    exif[0x0112] = 8
    saved(face.transpose(Image.Transpose.ROTATE_270), folder / "turned.JPG", exif=exif, quality=98)
    saved(Image.fromarray(np.asarray(face.convert("L")).astype(np.uint16) * 257), folder / "deep.png")
    saved(face.convert("CMYK"), folder / "cmyk.jpg", quality=98)
    saved(face.convert("LA"), folder / "alpha.png")
    saved(face.resize((128, 160)), folder / "large.webp", quality=98)
    saved(face, folder / "照片 1.heic", quality=98)
    saved(face, folder / "subject.sad", "GIF")
    assert [face.candidates[0].person for face in known.identify(folder).results] == ["p1"] * 7
    assert len(gallery.enroll(folder, "p1", method="lbph").added) == 7
    crops = stored_crops(gallery)
    gaps = [np.subtract(crop.convert("L").resize(face.size), face.convert("L"), dtype=float) for crop in crops]
    assert np.abs(gaps).mean(axis=(1, 2)).max() < 6


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_an_untidy_folder_is_accounted_for(cli, gallery, drawn, tmp_path, packing):
    root = tmp_path / "outer" / "photos"
    for at, name in enumerate(["s10", "s2", "José", unicodedata.normalize("NFD", "José"), "[red]<b>=1\x1b"]):
        saved(drawn[at][0], root / name / f"{at}.png")
    saved(Image.new("L", (90, 110)), root / "s2" / "wall.png")
    (root / "s2" / "cut.png").write_bytes((root / "s2" / "1.png").read_bytes()[:900])
    (root / "s2" / "._1.png").write_text("x")
    (root / "README").write_text("x")
    photos = shutil.make_archive(tmp_path / "all", packing, tmp_path / "outer") if packing else tmp_path / "outer"
    done = cli("enroll --method lbph --json", gallery.path, photos).json
    assert [(item["file"], item["reason"][:7]) for item in done["skipped"]] == [
        ("photos/s2/cut.png", "damaged"),
        ("photos/s2/wall.png", "no face"),
    ]
    assert done["passed_over"] == 2
    rows = [line.split() for line in cli("gallery list", gallery.path).out.splitlines()[1:5]]
    assert rows == [["[red]<b>=1\\x1b", "1"], ["José", "2"], ["s2", "1"], ["s10", "1"]]
    found = cli("identify --json", gallery.path, photos).json
    assert (len(found["results"]), len(found["skipped"]), found["passed_over"]) == (6, 1, 2)
    again = cli("enroll --json", gallery.path, photos).json
    assert (len(again["added"]), len(again["already_enrolled"])) == (0, 5)


def test_wrong_requests_name_their_cause(cli, known, gallery, drawn, tmp_path):
    photo = saved(drawn[0][0], tmp_path / "one" / "a.png")
    for words, cause in [
        (("enroll", gallery.path, photo), "--name"),
        (("enroll", gallery.path, photo.parent), "--name"),
        (("enroll", gallery.path, photo, "--name", " "), "cannot be empty"),
        (("enroll --name x", photo, photo), "not a gallery"),
        (("enroll --name x --method lbph", known.path, photo), "gallery refit"),
        (("enroll --name x --set classifier.penalty=1", known.path, photo), "gallery refit"),
        (("identify", gallery.path, photo), "does not exist"),
        (("identify", known.path, tmp_path / "gone.png"), "gone.png does not exist"),
        (("identify --false-accept-rate 1", known.path, photo), "between 0 and 1"),
        (("gallery remove", known.path, "nobody"), "Nobody named"),
    ]:
        assert cause in cli(*words).refusal
    assert not gallery.path.exists()


def test_a_colour_method_names_grey_photos_as_the_cause(gallery, drawn):
    grey = {name: [image.convert("L") for image in images] for name, images in by_name(drawn, range(2)).items()}
    options = QUICK | {"settings": {"feature": "color"}}
    with pytest.raises(FaceplugError, match="needs colour"):
        gallery.enroll(grey, **options)
    gallery.enroll(by_name(drawn, range(2)), **options)
    with pytest.raises(FaceplugError, match="needs colour"):
        gallery.identify(grey["p0"])


def test_a_small_gallery_says_so_and_its_threshold_follows(gallery, drawn):
    gallery.enroll(by_name(drawn, [0]), **QUICK)
    with pytest.raises(FaceplugError, match="too small"):
        gallery.identify(drawn[0][0])
    gallery.enroll(by_name(drawn, [1]))
    answer = gallery.identify(drawn[0][0])
    assert (answer.results[0].person, answer.results[0].candidates[0].person) == (None, "p0")
    assert "too small to calibrate" in str(answer.calibration)
    gallery.enroll(by_name(drawn, [2]))
    answer = gallery.identify(drawn[0][0])
    assert (answer.results[0].person, answer.calibration.too_small) == ("p0", True)


@pytest.mark.parametrize("method", ["lbph", "eigenfaces", "fisherfaces", "crc"])
def test_the_threshold_is_the_best_score_of_anyone_left_out(gallery, drawn, method):
    best = []
    for out in range(4):
        rest = [person for person in range(4) if person != out]
        images = [image for person in rest for image in drawn[person][:4]]
        best.append(faceplug.Recognizer(method).fit(images, np.repeat(rest, 4)).decide(drawn[out][:4]).scores.max())
    done = gallery.enroll(by_name(drawn, range(4)), method=method, cropped=True)
    assert done.gallery.calibration.threshold == pytest.approx(max(best), rel=1e-3)


def test_the_calibrated_rate_holds_for_new_strangers(rng):
    draws = -np.sort(-rng.random((2000, 399)))  # uniform scores: 1 - threshold is the true rate
    found = [calibrate(StrangerScores(row.tolist(), people=399), 0.01, 399) for row in draws]
    assert np.mean([1 - one.threshold for one in found]) == pytest.approx(0.01, rel=0.05)
    assert np.mean([1 - one.threshold < one.at_most for one in found]) > 0.95


def test_enroll_keeps_the_patch_dictionary_until_a_refit(gallery, drawn):
    gallery.enroll(by_name(drawn, range(2)), method="dct-sparse", settings=SMALL, cropped=True)
    first = stored_state(gallery)["feature"]["dictionary"].atoms
    assert not gallery.enroll(by_name(drawn, [2]), cropped=True).gallery.refit_advised
    assert gallery.enroll(by_name(drawn, [3, 4]), cropped=True).gallery.refit_advised
    assert np.array_equal(stored_state(gallery)["feature"]["dictionary"].atoms, first)
    assert gallery.identify(drawn[4][0]).results[0].person == "p4"
    assert not gallery.refit().refit_advised
    assert not np.array_equal(stored_state(gallery)["feature"]["dictionary"].atoms, first)


def test_after_a_removal_the_file_is_as_if_the_person_had_never_been(cli, gallery, drawn, tmp_path):
    other = Gallery(tmp_path / "other")
    for one, people in ((gallery, range(4)), (other, range(1, 4))):
        one.enroll(by_name(drawn, people), method="dct-sparse", settings=SMALL, cropped=True)
    assert "p0" in scores(gallery, drawn[0][0])[0]
    assert cli("gallery remove", gallery.path, "p0").status == 0
    assert gallery.path.read_bytes()[100:] == other.path.read_bytes()[100:]  # SQLite's header counts the changes
    assert "p0" not in scores(gallery, drawn[0][0])[0]
    assert gallery.remove("p1", "p2", "p3").people == {}


def test_refit_moves_to_another_method_or_option(gallery, drawn, tmp_path):
    other = Gallery(tmp_path / "other")
    gallery.enroll(by_name(drawn, range(3)), **QUICK)
    other.enroll(by_name(drawn, range(3)), method="eigenfaces", settings={"feature.n_components": 4}, cropped=True)
    gallery.refit("eigenfaces")
    gallery.refit(settings={"feature.n_components": 4})
    assert scores(gallery, drawn[0][9]) == scores(other, drawn[0][9])


def test_audit_finds_what_was_planted(cli, known, gallery, drawn):
    shutil.copy(known.path, gallery.path)
    drawn[0][0].save(copy := io.BytesIO(), "JPEG", quality=95)
    gallery.enroll({"p0": copy.getvalue(), "p1": drawn[2][9], "lone": drawn[7][0]})
    found = json.loads(cli("gallery audit --json", gallery.path).out)
    assert [[Photo(**photo) for photo in group] for group in found["duplicates"]] == [
        [Photo("p0", "image 0"), Photo("p0", "image 0 (2)")]
    ]
    assert next((one["photo"]["person"], one["resembles"]) for one in found["wrong_labels"]) == ("p1", "p2")
    assert found["too_few_photos"] == {"lone": 1}


def test_one_photo_under_two_names_does_not_shut_everyone_out(gallery, drawn):
    gallery.enroll(by_name(drawn, range(4)), **QUICK)
    assert gallery.enroll(drawn[0][0], "p1", cropped=True).duplicates == 1
    assert gallery.identify(drawn[2][0]).results[0].person == "p2"


def test_one_photo_can_be_removed(cli, gallery, drawn):
    gallery.enroll(by_name(drawn, range(3)), **QUICK)
    before = gallery.summary().people
    assert "has no photo 'other.jpg'" in cli("gallery remove", gallery.path, "p1", "--photo", "other.jpg").refusal
    assert cli("gallery remove", gallery.path, "p1", "--photo", before["p1"][0]).status == 0
    assert gallery.summary().people == before | {"p1": before["p1"][1:]}


def test_every_orientation_and_mode_enrols_and_is_named(gallery, drawn, tmp_path):
    face, turns = drawn[0][1], Image.Transpose
    stored = [None, turns.FLIP_LEFT_RIGHT, turns.ROTATE_180, turns.FLIP_TOP_BOTTOM]
    stored += [turns.TRANSPOSE, turns.ROTATE_90, turns.TRANSVERSE, turns.ROTATE_270]
    photos = [saved(face.quantize(), tmp_path / "palette.png"), saved(face.convert("RGBA"), tmp_path / "alpha.png")]
    for orientation, turn in enumerate(stored, start=1):
        (exif := Image.Exif())[0x0112] = orientation
        photo = face if turn is None else face.transpose(turn)
        photos.append(saved(photo, tmp_path / f"{orientation}.jpg", exif=exif, quality=98))
    gallery.enroll(by_name(drawn, range(1, 4)) | {"p0": photos}, method="eigenfaces")
    assert {crop.size for crop in stored_crops(gallery)} == {face.size}
    assert all(found["p0"] > -0.2 > -1 > found["p1"] for found in scores(gallery, [face, *photos]))


def test_inputs_past_the_limits_are_refused(cli, gallery, drawn, tmp_path, monkeypatch):
    gallery.enroll(by_name(drawn, range(3)), **QUICK)
    photo = saved(drawn[0][5].resize((640, 800)), tmp_path / "large" / "photo.png")
    archive = shutil.make_archive(tmp_path / "photos", "zip", photo.parent)
    monkeypatch.setattr("faceplug.data.images.MAX_PIXELS", 100_000)
    monkeypatch.setattr("faceplug.data.source.MAX_ARCHIVE_BYTES", 1000)
    for words in ("enroll --name p0", "identify"):
        assert all("the limit" in cli(words, gallery.path, source).refusal for source in (photo, archive))
