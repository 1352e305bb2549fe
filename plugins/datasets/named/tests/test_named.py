import collections

import pytest

import faceplug
from faceplug import open_dataset
from faceplug.testing import check_faces

LAYOUTS = {
    "yale": {
        "subject01.sad": "subject01 sad",
        "subject02.leftlight": "subject02 left",
        "subject02.wink.gif": "subject02 wink",
    },
    "yaleb": {
        "yaleB01/yaleB01_P00A+000E+00.pgm": "yaleB01 00 A+000E+00 1",
        "yaleB02/yaleB02_P00A-035E+15.pgm": "yaleB02 00 A-035E+15 3",
    },
    "gt": {"s01_01.jpg": "s01", "s50_15.JPG": "s50"},
    "jaffe": {"KA.AN1.39.tiff": "KA angry", "YM.SU3.60.tiff": "YM surprised", "KA.SA2.34.tiff": "KA sad"},
    "ar": {
        "M-001-07.bmp": "M-001 1 none",
        "w-001-08.bmp": "W-001 1 sunglasses",
        "m-001-13.BMP": "M-001 1 scarf",
        "W-001-14.bmp": "W-001 2 none",
        "W-001-23.bmp": "W-001 2 sunglasses",
    },
    "feret": {
        "00001fa010_930831.tif": "00001 fa",
        "2/00002_930831_hl.ppm": "00002 hl",
        "00002_940128_fb_a.ppm": "00002 fb",
    },
    "ck": {"anger/S005_001_00000011.png": "S005 S005_001 anger", "happy/S010_006_00000015.png": "S010 S010_006 happy"},
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_names_give_the_layout_and_the_attributes(write_images, name):
    folder = write_images([*LAYOUTS[name], "montage.png"])
    reader, faces = open_dataset(folder)
    assert reader.name == name
    assert {sample.name: " ".join(sample.attributes.values()) for sample in faces.samples} == LAYOUTS[name]
    assert [item.file for item in faces.skipped] == ["montage.png"]
    check_faces(lambda: open_dataset(folder)[1])


def test_ck_takes_each_sequences_peak_and_its_label_file(write_images):
    runs = ["S005/001/S005_001", "S010/002/S010_002"]
    folder = write_images([f"images/{run}_{frame:08}.png" for run in runs for frame in range(1, 12)])
    label = folder / "Emotion" / f"{runs[0]}_00000011_emotion.txt"
    label.parent.mkdir(parents=True)
    label.write_text("   3.0000000e+00\n")
    found = [(sample.name[-6:-4], sample.attributes.get("expression")) for sample in open_dataset(folder)[1].samples]
    assert found == [(frame, emotion) for emotion in ("disgust", None) for frame in ("09", "10", "11")]


def test_peoples_folders_win_over_georgia_tech_names(write_images):
    folder = write_images(["ann/s01_01.jpg", "bo/s01_02.jpg"])
    assert open_dataset(folder)[0].name == "folder"
    assert open_dataset("gt", {"path": folder})[0].name == "gt"


@pytest.mark.parametrize(("name", "images", "people"), [("yale", 165, 15), ("yaleb", 2414, 38), ("gt", 750, 50)])
def test_the_real_sets_as_shipped(data, name, images, people):
    reader, faces = open_dataset(data / name)
    counts = collections.Counter(sample.attributes["person"] for sample in faces.samples)
    assert (reader.name, counts.total(), len(counts), faces.skipped) == (name, images, people, [])


def test_colour_feret_gives_one_copy_of_each_photo(write_images):
    names = [f"0000{person}/0000{person}_930831_{pose}.ppm" for person in (1, 2) for pose in ("fa", "fb")]
    folder = write_images([f"{size}/{name}" for size in ("images", "smaller", "thumbnails") for name in names])
    for name in names:
        faceplug.read_image(folder / "images" / name).resize((40, 60)).save(folder / "images" / name)
    faces = faceplug.open_dataset(folder)[1]
    assert ([sample.name for sample in faces.samples], faces.passed_over) == ([f"images/{name}" for name in names], 8)


def test_packed_images_get_a_message_that_says_to_unpack(tmp_path):
    (tmp_path / "00001_930831_fa.ppm.bz2").write_bytes(b"BZh9")
    with pytest.raises(faceplug.FaceplugError, match="Unpack them"):
        faceplug.open_dataset(tmp_path)
