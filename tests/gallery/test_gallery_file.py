"""The gallery's file lasts: across versions and processes, and through kills, races and full disks."""

import errno
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import faceplug
from faceplug import FaceplugError
from faceplug.components.state import dump_state, load_state
from faceplug.gallery import Gallery

# faceplug enroll version1.gallery demo --set dataset.people=4 --set dataset.images=3, with 32 atoms in each
# dictionary. Never make it again: it stands for the files that users have.
VERSION_1 = Path(__file__).parent / "fixtures" / "version1.gallery"


@pytest.fixture
def gallery(tmp_path, drawn):
    gallery = Gallery(tmp_path / "store" / "faces")
    gallery.enroll({f"p{person}": drawn[person][:3] for person in range(3)}, method="lbph", cropped=True)
    return gallery


@pytest.fixture
def photo(tmp_path, drawn):
    drawn[1][0].save(tmp_path / "photo.png")
    return tmp_path / "photo.png"


def start(*words, before=""):
    script = f"import os, signal; {before or 'pass'}; from faceplug.cli import main; main()"
    return subprocess.Popen([sys.executable, "-c", script, *map(str, words)], stdout=subprocess.PIPE, text=True)


def rewrite(path, member, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, change(data) if name == member else data)


def test_a_version_1_file_answers_and_grows(tmp_path, drawn):
    gallery = Gallery(shutil.copy(VERSION_1, tmp_path))
    faces = gallery.identify([drawn[person][0] for person in range(4)]).results
    assert [face.person for face in faces] == [f"synthetic0{person}" for person in range(1, 5)]
    assert len(gallery.enroll(drawn[5][:3], "new").gallery.people) == 5


def test_a_new_process_gives_the_same_scores(tmp_path, photo):
    gallery = Gallery(shutil.copy(VERSION_1, tmp_path))
    gallery.refit()
    answer = json.loads(start("identify", gallery.path, photo, "--json", "--jobs", 1).communicate()[0])
    assert not answer["outdated"]
    here = gallery.identify(photo).results[0].candidates
    assert answer["results"][0]["candidates"] == [{"person": one.person, "score": one.score} for one in here]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX file modes and links")
def test_only_the_owner_can_read_it_and_a_link_stays_a_link(gallery, tmp_path):
    (tmp_path / "link").symlink_to(gallery.path)
    Gallery(tmp_path / "link").remove("p0")
    assert list(gallery.summary().people) == ["p1", "p2"]
    assert gallery.path.stat().st_mode & 0o777 == 0o600


def test_enrolments_at_once_all_count(gallery, photo):
    processes = [start("enroll", gallery.path, photo, "--cropped", "--name", name) for name in "abc"]
    assert all("enrolled: 1" in process.communicate()[0] for process in processes)
    assert list(gallery.summary().people) == ["a", "b", "c", "p0", "p1", "p2"]


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_kill_while_writing_loses_nothing_and_leaves_nothing_after_the_next_write(gallery, photo):
    old, kill = gallery.path.read_bytes(), "os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)"
    process = start("enroll", gallery.path, photo, "--cropped", "--name", "late", before=kill)
    assert (process.communicate()[0], process.returncode) == ("", -9)
    assert gallery.path.read_bytes() == old
    assert sum(b'"p0"' in path.read_bytes() for path in gallery.path.parent.iterdir()) == 2
    gallery.remove("p0")
    assert not any(b'"p0"' in path.read_bytes() for path in gallery.path.parent.iterdir())


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_full_disk_or_ctrl_c_leaves_the_old_file_alone(gallery, photo, monkeypatch, fault):
    def fail(_):
        raise fault

    old = gallery.path.read_bytes()
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises((FaceplugError, KeyboardInterrupt), match=getattr(fault, "strerror", None)):
        gallery.enroll(photo, "late", cropped=True)
    assert [path.read_bytes() for path in gallery.path.parent.iterdir() if path.stat().st_size > 999] == [old]


@pytest.mark.parametrize("share", [0, 0.5, 0.99])
def test_a_truncated_file_is_called_damaged_and_not_overwritten(cli, gallery, photo, share):
    gallery.path.write_bytes(cut := gallery.path.read_bytes()[: int(share * gallery.path.stat().st_size)])
    assert "damaged" in cli("identify", gallery.path, photo).refusal
    assert "damaged" in cli("enroll --name x", gallery.path, photo).refusal
    assert gallery.path.read_bytes() == cut


def test_a_flipped_bit_in_the_model_is_noticed_and_refit_mends_it(cli, gallery, photo):
    data = bytearray(gallery.path.read_bytes())
    data[-5000] ^= 1
    gallery.path.write_bytes(data)
    assert "gallery refit" in cli("identify", gallery.path, photo).refusal
    gallery.refit()
    assert gallery.verify("p1", photo)


def test_a_newer_format_says_to_upgrade(cli, gallery):
    rewrite(gallery.path, "gallery.json", lambda _: '{"version": 2}')
    assert "Upgrade faceplug" in cli("gallery list", gallery.path).refusal


def test_a_missing_plugin_is_named_and_blocks_neither_removal_nor_a_move(cli, gallery, photo):
    rewrite(gallery.path, "gallery.json", lambda data: data.replace(b'"lbp"', b'"gone"'))
    assert "feature 'gone'" in cli("identify", gallery.path, photo).refusal
    assert list(gallery.remove("p0").people) == ["p1", "p2"]
    gallery.refit("lbph")
    assert gallery.identify(photo).results[0].candidates[0].person == "p1"


@pytest.mark.parametrize("change", [lambda state: {}, lambda state: state | {"labels": np.flip(state["labels"])}])
def test_state_that_the_plugins_no_longer_read_alike_is_fitted_again(gallery, drawn, change):
    def outdate(data):
        state = load_state(data)
        return dump_state(state | {"classifier": change(state["classifier"])})

    before = gallery.identify(drawn[0][7])
    rewrite(gallery.path, "model.safetensors", outdate)
    after = gallery.identify(drawn[0][7])
    assert (before.outdated, after.outdated) == (False, True)
    assert after.results == before.results


def test_the_stored_pipeline_has_every_option(gallery):
    with zipfile.ZipFile(gallery.path) as archive:
        stored = json.loads(archive.read("gallery.json"))["pipeline"]
    assert stored == faceplug.describe(faceplug.compose("lbph", preprocess=["face-crop"]))
