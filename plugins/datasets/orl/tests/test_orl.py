import functools
import hashlib
import http.server
import shutil
import threading

import pytest
from PIL import Image

import faceplug_orl
from faceplug import FaceplugError, open_dataset
from faceplug.testing import check_faces

NAMES = [f"s{person}/{shot}.pgm" for person in range(1, 41) for shot in range(1, 11)]


@pytest.fixture
def served(tmp_path, monkeypatch):
    """Options that download a zip of the given folder from a server on loopback."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

        def serve(folder):
            shutil.make_archive(tmp_path / "served", "zip", folder.parent, folder.name)
            return {"url": f"http://127.0.0.1:{server.server_port}/served.zip", "cache": tmp_path / "cache"}

        yield serve
        server.shutdown()


def test_a_download_is_checked_and_kept(served, write_images, tmp_path, monkeypatch):
    folder = write_images(NAMES)
    options = served(folder)
    with pytest.raises(FaceplugError, match="its pixels are not ORL's"):
        open_dataset("orl", options)
    assert not any(options["cache"].iterdir())

    pixels = b"".join(Image.open(folder / name).tobytes() for name in NAMES)
    monkeypatch.setattr(faceplug_orl, "PIXELS_SHA256", hashlib.sha256(pixels).hexdigest())
    assert len(open_dataset("orl", options)[1].samples) == 400
    (tmp_path / "served.zip").unlink()
    check_faces(lambda: open_dataset("orl", options)[1])


def test_the_real_set_passes_the_check(served, data):
    assert len(open_dataset("orl", served(data / "orl"))[1].samples) == 400
    assert open_dataset(data / "orl")[0].name == "orl"


def test_a_failed_download_says_where_to_get_the_set(served, write_images, tmp_path):
    options = served(write_images(NAMES[:1]))
    (tmp_path / "served.zip").unlink()
    with pytest.raises(FaceplugError, match=r"could not be downloaded.*Get it from http.*--dataset PATH"):
        open_dataset("orl", options)


def test_a_copy_with_more_people_is_an_ordinary_folder(write_images):
    reader, faces = open_dataset(write_images([*NAMES, "s41/1.pgm"]))
    assert (reader.name, len(faces.samples)) == ("folder", 401)
