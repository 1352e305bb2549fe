"""Strangers and things get no name, one mistake does not make everyone unknown, and no file of the user's is lost."""

import io
import shutil

import numpy as np
import pytest
import skimage.data
from PIL import Image, ImageFilter
from scipy.ndimage import gaussian_filter

import faceplug
from faceplug import FaceplugError, Gallery
from faceplug.gallery.calibration import StrangerScores, calibrate


@pytest.fixture(scope="module")
def orl(data):
    return {
        f"s{at}": [faceplug.read_image(data / f"orl/s{at}/{shot}.pgm") for shot in range(1, 11)] for at in range(1, 41)
    }


def first_five(orl, count=20):
    return {name: photos[:5] for name, photos in list(orl.items())[-count:]}


@pytest.fixture(scope="module")
def clean(orl, tmp_path_factory):
    gallery = Gallery(tmp_path_factory.mktemp("clean") / "gallery")
    done = gallery.enroll(first_five(orl), method="fused")
    assert (done.skipped, done.same_people) == ([], [])
    return gallery


@pytest.fixture
def gallery(clean, tmp_path):
    return Gallery(shutil.copy(clean.path, tmp_path))


@pytest.fixture
def small(tmp_path, drawn):
    gallery = Gallery(tmp_path / "small")
    gallery.enroll({f"p{at}": drawn[at][:4] for at in range(5)}, method="lbph")
    return gallery


def named(gallery, photos, **options):
    return [face.person for face in gallery.identify(photos, **options).results]


def share_right(gallery, orl, but=()):
    people = [name for name in first_five(orl) if name not in but]
    return np.mean(
        np.array(named(gallery, [photo for name in people for photo in orl[name][5:]])) == np.repeat(people, 5)
    )


def things(rng):
    pictures = [
        Image.fromarray(getattr(skimage.data, name)()) for name in ("coffee", "rocket", "coins", "brick", "page")
    ]
    clouds = [gaussian_filter(rng.normal(size=(100, 84)), width) for width in (1, 3, 6, 12) for _ in range(5)]
    return [*(picture.resize((84, 100)) for picture in pictures), *((one - one.min()) / np.ptp(one) for one in clouds)]


@pytest.mark.parametrize("cropped", [False, True])
def test_things_and_clouds_are_no_faces(small, rng, cropped):
    faces = small.identify(things(rng), threshold=-1e9, cropped=cropped).results
    assert {(face.person, face.box, face.flaw) for face in faces} == {(None, None, "no face found")}
    with pytest.raises(FaceplugError, match="No photo can be used"):
        small.enroll(things(rng), "thing", cropped=cropped)
    assert not small.verify("p0", things(rng)[-1], threshold=-1e9, cropped=cropped)


def test_blurred_and_tiny_faces_are_turned_away_with_the_reason(small, drawn):
    blurred = drawn[0][5].filter(ImageFilter.GaussianBlur(2.5))
    done = small.enroll([blurred, drawn[0][6], drawn[0][7].resize((14, 17))], "p0", cropped=True)
    assert [(one.file, "blurred" in one.reason or "small" in one.reason) for one in done.skipped] == [
        ("image 0", True),
        ("image 2", True),
    ]
    (face,) = small.identify(blurred, threshold=-1e9, cropped=True).results
    assert (face.person, face.flaw) == (None, "the face is too blurred")


def test_blur_does_not_help_a_stranger(gallery, orl):
    def blurred(photos, radius):
        return [photo.filter(ImageFilter.GaussianBlur(radius)) for photo in photos]

    gallery.enroll(blurred(orl["s1"][:5], 1.5) + blurred(orl["s1"][5:], 4), "s1")
    strangers = [photo for at in range(2, 21) for photo in orl[f"s{at}"][:3]]
    sharp, *others = (
        np.mean([bool(name) for name in named(gallery, blurred(strangers, radius))]) for radius in (0, 1.5, 3, 5)
    )
    assert max(others) <= sharp + 0.04


def test_the_dark_faces_of_yale_b_are_usable(data):
    samples = faceplug.open_dataset(data / "yaleb")[1].where({"subset": ["5"]}).samples[::3]
    assert np.mean([not faceplug.face_flaw(faceplug.read_image(sample.image)) for sample in samples]) > 0.96


@pytest.mark.parametrize("method", ["crc", "src", "lbph", "fisherfaces"])
def test_strangers_from_another_camera_are_not_named(tmp_path, orl, data, method):
    gallery = Gallery(tmp_path / "gallery")
    gallery.enroll(first_five(orl, 30), method=method, cropped=True)
    strangers = [sample.image for sample in faceplug.open_dataset(data / "yaleb")[1].samples[::29]]
    assert np.mean([bool(name) for name in named(gallery, strangers, cropped=True)]) <= 0.05


def test_one_misfiled_photo_is_named_at_once_and_does_not_move_the_threshold(cli, gallery, clean, orl, tmp_path):
    orl["s25"][9].save(tmp_path / "slip.png")
    assert (
        "slip.png is enrolled as s22, but looks more like s25"
        in cli("enroll --name s22", gallery.path, tmp_path / "slip.png").out
    )
    assert gallery.summary().calibration.threshold == pytest.approx(clean.summary().calibration.threshold, rel=0.1)
    assert share_right(gallery, orl) >= share_right(clean, orl) - 0.04 > 0.8


def test_two_names_for_one_face_are_pointed_out_and_harm_nobody_else(gallery, clean, orl):
    assert [set(pair) for pair in gallery.enroll(orl["s30"][5:], "again").same_people] == [{"again", "s30"}]
    assert [set(pair) for pair in gallery.audit().same_people] == [{"again", "s30"}]
    assert share_right(gallery, orl, but=["s30"]) >= share_right(clean, orl, but=["s30"]) - 0.04
    assert len(gallery.rename("again", "s30", merge=True).people["s30"]) == 10
    assert not gallery.audit().same_people


@pytest.mark.parametrize("name", ["P1", " p1_"])
def test_another_spelling_of_a_name_is_refused(small, drawn, name):
    with pytest.raises(FaceplugError, match="write 'p1'"):
        small.enroll(drawn[1][5], name)


def test_the_calibration_makes_one_true_statement(rng):
    scores = sorted(rng.random(200), reverse=True)
    few, many = (str(calibrate(StrangerScores(scores, people), 0.01, people)) for people in (10, 200))
    assert ("expect about 9.1%" in few, "too small to calibrate to 1%" in few, "Calibrated" in few) == (
        True,
        True,
        False,
    )
    assert ("expect about 1.0%" in many, "too small" in many) == (True, False)


def test_refit_with_another_crop_width_cuts_the_faces_again(tmp_path, data):
    photos = {str(at): [data / f"yale/subject0{at}.{mood}" for mood in ("happy", "sad", "wink")] for at in range(1, 6)}
    narrow, (refitted, fresh) = {"preprocess.face-crop.width": 0.8}, (Gallery(tmp_path / name) for name in "ab")
    refitted.enroll(photos, method="eigenfaces")
    fresh.enroll(photos, method="eigenfaces", settings=narrow)
    assert not refitted.refit(settings=narrow).notes
    ours, theirs = (one.identify([own[0] for own in photos.values()]).results for one in (refitted, fresh))
    assert max(-face.score for face in ours) < 0.5 * min(-face.candidates[1].score for face in theirs)


def test_two_photos_of_one_name_can_be_removed_apart(small, drawn):
    small.enroll(drawn[0][8], "p0")
    assert small.summary().people["p0"] == ["image 0", "image 1", "image 2", "image 3", "image 0 (2)"]
    assert len(small.enroll(drawn[0][8], "p0").already_enrolled) == 1
    assert small.remove("p0", files=["image 0"]).people["p0"] == ["image 1", "image 2", "image 3", "image 0 (2)"]


def test_open_files_and_uploads_are_photos(small, drawn, tmp_path):
    drawn[2][0].save(upload := io.BytesIO(), "PNG")
    (tmp_path / "photo").write_bytes(upload.getvalue())
    with (tmp_path / "photo").open("rb") as file:
        found = small.identify([upload, file])
    assert [face.person for face in found.results] == named(small, upload) * 2 == ["p2"] * 2
    assert len(list(found.annotated())) == 2


def test_annotating_replaces_nothing_and_its_pictures_are_never_enrolled(cli, small, drawn, tmp_path):
    folder = tmp_path / "photos"
    folder.mkdir()
    (folder / "1-a.faces.jpg").write_text("The user's own.")
    written = []
    for shot in (5, 6, 6):
        drawn[0][shot].save(folder / "a.png")
        written += cli("identify --json", small.path, folder, "--annotate", folder).json["annotated"]
    assert [path[-13:] for path in written] == ["2-a.faces.jpg", "3-a.faces.jpg", "3-a.faces.jpg"]
    assert (folder / "1-a.faces.jpg").read_text() == "The user's own."
    assert len(small.enroll(folder, "p0").added) == 1


def test_annotating_takes_the_longest_file_name(cli, small, drawn, tmp_path):
    drawn[0][5].save(photo := tmp_path / f"{'é' * 125}.png")
    assert len(cli("identify --json", small.path, photo, "--annotate", tmp_path / "out").json["annotated"]) == 1


def test_a_name_is_spelled_or_numbered_and_never_empty_boxes(cli, small, drawn, tmp_path):
    drawn[0][0].resize((256, 320)).save(photo := tmp_path / "photo.png")
    pictures, name = [], "p0"
    for new in ("Жанна", "Ольга", "\ue9ab\U0010fffd"):  # no font has the last one's letters
        small.rename(name, name := new)
        found = small.identify(photo, threshold=-1e9)
        pictures.append(next(found.annotated())[1].tobytes())
        assert found.numbered_names() == ({} if new.isalpha() else {new: "#1"})
    assert len(set(pictures)) == 3
    assert f"#1 is {name}" in cli("identify --threshold=-1e9", small.path, photo, "--annotate", tmp_path / "out").out
