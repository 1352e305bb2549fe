"""The method deep in galleries, match and group, with the real detector and a stand-in for the embedding."""

import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import onnx
import pytest
from PIL import Image

import faceplug
from faceplug import FaceplugError, Gallery


@pytest.fixture
def deep(models):
    model = models / "embedding_stand_in.onnx"
    if not model.exists():
        pytest.skip(f"needs an ONNX face model as {model.name} in FACEPLUG_MODELS")
    return {"method": "deep", "settings": {"feature.model": str(model), "feature.threshold": 0.33}}


@pytest.fixture
def flags(deep):
    return [
        "--method",
        "deep",
        *(word for pair in deep["settings"].items() for word in ("--set", "{}={}".format(*pair))),
    ]


@pytest.fixture(scope="module")
def lfw(data):
    """Ten photos of each of the last people who have so many, and strangers."""
    photos = [sorted(folder.glob("*.jpg")) for folder in sorted((data / "lfw").iterdir(), reverse=True)]
    return {own[0].parent.name: own[:10] for own in photos if len(own) >= 10}, [
        own[0] for own in photos if len(own) == 1
    ]


@pytest.fixture
def gallery(tmp_path):
    return Gallery(tmp_path / "gallery")


def some(lfw, count, shots=slice(5)):
    return {name: own[shots] for name, own in list(lfw[0].items())[:count]}


def subjects(gallery, photos):
    return np.array([faces[0].person or "" for _, faces in gallery.identify(photos).photos])


def side_by_side(*paths):
    return Image.fromarray(
        np.hstack([faceplug.read_image(path).convert("RGB").crop((45, 0, 205, 250)) for path in paths])
    )


@pytest.mark.parametrize(
    ("count", "each", "least"), [(1, 2, 0.8), (2, 2, 0.8), (5, 5, 0.9), (40, 5, 0.95), (40, 1, 0.9)]
)
def test_people_are_named_and_strangers_are_not(gallery, deep, lfw, count, each, least):
    assert not gallery.enroll(some(lfw, count, slice(each)), **deep).skipped
    probes = some(lfw, count, slice(5, 10))
    assert (
        np.mean(subjects(gallery, [photo for own in probes.values() for photo in own]) == np.repeat(list(probes), 5))
        >= least
    )
    assert np.mean(subjects(gallery, lfw[1][:300]) != "") <= 0.02


def test_the_face_that_recurs_is_enrolled_and_a_doubtful_photo_is_skipped(gallery, deep, lfw):
    (name, own), (other, theirs), (third, thirds) = some(lfw, 3, slice(10)).items()
    photos = [side_by_side(*[own[at], lfw[1][at]][:: 1 if at % 2 else -1]) for at in range(4)]
    couple = [side_by_side(theirs[at], thirds[at]) for at in range(3)]
    done = gallery.enroll({name: photos, other: couple}, **deep)
    assert (len(done.several_faces), list(done.gallery.people)) == (4, [name])
    assert {one.reason for one in done.skipped} == {f"several faces (2), and it is unclear which is {other}"}
    assert subjects(gallery, [own[9], *lfw[1][:4]]).tolist() == [name, "", "", "", ""]
    gallery.enroll(theirs[5:7], other)
    assert len(gallery.enroll(couple, other).added) == 3
    assert subjects(gallery, [theirs[9], thirds[9]]).tolist() == [other, ""], third


def test_without_models_a_new_gallery_says_that_it_uses_fused(cli, gallery):
    status, _, err = cli("enroll", gallery.path, "demo", "--set", "dataset.people=3", "--set", "dataset.images=3")
    (note,) = err.splitlines()
    assert (status, gallery.summary().method, "gallery refit GALLERY --method deep" in note) == (0, "fused", True)
    assert "face_detection_yunet_2023mar.onnx" in cli("gallery refit --method deep", gallery.path).refusal
    assert "FACEPLUG_MODELS" in cli("enroll --method deep", gallery.path.with_name("other"), "demo").refusal


def test_a_new_gallery_is_deep_by_default_and_any_method_aligns(gallery, deep, lfw, tmp_path):
    assert gallery.enroll(some(lfw, 1), settings=deep["settings"]).gallery.method == "deep"
    other = Gallery(tmp_path / "other")
    other.enroll(some(lfw, 3), method="lbph")
    (name, (photo, *_)), *_ = some(lfw, 3).items()
    assert other.identify(Image.open(photo).rotate(90)).results[0].candidates[0].person == name


@pytest.mark.parametrize("first", ["fused", "version 1"])
def test_an_old_gallery_can_move_to_deep(gallery, deep, lfw, drawn, monkeypatch, first):
    if first == "version 1":
        shutil.copy(Path(__file__).parent / "fixtures" / "version1.gallery", gallery.path)
        probes, names = [drawn[person][0] for person in range(4)], list(gallery.summary().people)
    else:
        with monkeypatch.context() as patch:
            patch.delenv("FACEPLUG_MODELS")
            gallery.enroll(some(lfw, 8))
        probes, names = [own[0] for own in some(lfw, 8, slice(6, 7)).values()], list(some(lfw, 8))
    before = gallery.summary().people
    assert gallery.refit(**deep).people == before
    assert subjects(gallery, probes).tolist() == names


def test_vectors_of_two_models_never_mix(gallery, deep, lfw, tmp_path):
    path = shutil.copy(deep["settings"]["feature.model"], tmp_path / "model.onnx")
    gallery.enroll(some(lfw, 3), method="deep", settings=deep["settings"] | {"feature.model": str(path)})
    model = onnx.load(path)  # the same network, with its vectors negated
    output = model.graph.output[0]
    model.graph.node.append(onnx.helper.make_node("Neg", [output.name], ["negated"]))
    output.name = "negated"
    onnx.save(model, path)
    probes = [own[0] for own in some(lfw, 4, slice(6, 7)).values()]
    assert Gallery(gallery.path).identify(probes).outdated
    gallery.enroll(some(lfw, 4))
    assert (subjects(gallery, probes).tolist(), gallery.identify(probes).outdated) == (list(some(lfw, 4)), False)


def test_rename_needs_merge_for_a_name_that_is_taken(cli, gallery, drawn):
    gallery.enroll(
        {name: own[:2] for name, own in zip(("old-name", "b", "c"), drawn, strict=False)}, method="eigenfaces"
    )
    assert "--merge" in cli("gallery rename", gallery.path, "old-name", "b").refusal
    assert cli("gallery rename --json", gallery.path, "old-name", "Old-Name").json["people"].keys() == {
        "Old-Name",
        "b",
        "c",
    }
    assert b"old-name" not in gallery.path.read_bytes()
    assert len(set(gallery.rename("Old-Name", "b", merge=True).people["b"])) == 4
    assert gallery.identify(drawn[0][0]).results[0].candidates[0].person == "b"


@pytest.mark.parametrize("job", ["enroll", "identify"])
def test_memory_does_not_grow_with_the_photos(deep, lfw, tmp_path, job):
    def peak(count):
        gallery = Gallery(tmp_path / str(count))
        gallery.enroll(some(lfw, 1), **deep)
        photos = {str(at): photo for at, photo in enumerate(lfw[1][:count])}
        tracemalloc.start()
        gallery.enroll(photos) if job == "enroll" else gallery.identify(photos.values())
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    assert peak(780) < 1.2 * peak(260)


def test_match_says_yes_no_or_why_it_cannot(cli, flags, lfw, tmp_path):
    (first, second, *_), (other, *_) = some(lfw, 2).values()
    Image.new("RGB", (200, 200), "grey").save(wall := tmp_path / "wall.png")
    side_by_side(first, other).save(both := tmp_path / "both.png")
    assert cli("match --json", first, second, *flags).json["accepted"]
    assert cli("match", first, other, *flags).status == cli("match --threshold 0.99", first, second, *flags).status == 1
    assert cli("match", first, wall, *flags)[:2] == (1, f"No: in {wall}, no face found.\n")
    assert "several faces" in cli("match", first, both, *flags).refusal
    assert "needs a gallery" in cli("match --method fused", first, second).refusal
    assert "--threshold" in cli("match", first, second, *flags[:4]).refusal


def test_groups_can_be_renamed_and_enrolled(cli, flags, gallery, deep, lfw, tmp_path):
    people = some(lfw, 8)
    groups = cli(
        "group --json", *(photo for own in people.values() for photo in own), *flags, "--out", tmp_path / "out"
    ).json["groups"]
    names = [{Path(face["file"]).parent.name for face in group["faces"]} for group in groups[:8]]
    assert sorted(names, key=min) == [{name} for name in sorted(people)]
    assert sum(len(group["faces"]) for group in groups[:8]) >= 38
    for group, (name,) in zip(groups, names, strict=False):
        gallery.enroll(tmp_path / "out" / group["name"], name, **deep)
    assert subjects(gallery, [own[0] for own in some(lfw, 8, slice(6, 7)).values()]).tolist() == list(people)
    assert "not empty" in cli("group", tmp_path, *flags, "--out", tmp_path / "out").refusal


def test_group_refuses_a_pile_past_its_limit():
    with pytest.raises(FaceplugError, match="limit of 10000"):
        faceplug.group([b""] * 10_001)


def test_any_rule_follows_the_embedding_in_an_experiment(cli, flags, data):
    words = "compare --json --jobs 1 --sweep classifier=cosine,src,ridge --protocol first:2 --dataset"
    assert [cell["accuracy"] > 0.97 for cell in cli(words, data / "yale", *flags).json["results"]] == [True] * 3


@pytest.mark.slow
def test_deep_verifies_the_pairs_of_lfw(cli, data, flags):
    printed = cli("run --json --dataset", data / "lfw", "--protocol", f"pairs:{data / 'pairs.txt'}", *flags).json
    assert (len(printed["accuracies"]), printed["accuracy"] > 0.985) == (10, True)
