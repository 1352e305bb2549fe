"""Finding and downloading model files. The hub is a server on loopback."""

import hashlib
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import platformdirs
import pytest
from huggingface_hub import constants

from faceplug import ModelFile, ModelUnavailableError
from faceplug.support import models

WEIGHTS = b"weights" * 1000
MODEL = ModelFile("net.onnx", "someone/net", "a" * 40, hashlib.sha256(WEIGHTS).hexdigest())
ADDRESS = f"/someone/net/resolve/{'a' * 40}/net.onnx"


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.command, self.path, self.headers))
        self.send_response(self.server.status if self.path == ADDRESS else 404)
        self.send_header("X-Repo-Commit", MODEL.revision)
        self.send_header("ETag", f'"{MODEL.sha256}"')
        self.send_header("Content-Length", str(len(self.server.content)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.content)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def hub(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.content = [], 200, WEIGHTS
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(models, "_failures", {})
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.delenv("FACEPLUG_MODELS", raising=False)
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda name: tmp_path / name)
    return tmp_path / "faceplug" / "models"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("FACEPLUG_MODELS", str(tmp_path))
    return tmp_path


def downloads(hub):
    return [path for method, path, _ in hub.requests if method == "GET"]


def test_a_download_is_announced_and_happens_once(hub, cache, capsys):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: MODEL.path(), range(8))) == {cache / "net.onnx"}
    assert [(path.name, path.read_bytes()) for path in cache.iterdir()] == [("net.onnx", WEIGHTS)]
    assert downloads(hub) == [ADDRESS]
    out, err = capsys.readouterr()
    assert (out, err.count("Downloading net.onnx")) == ("", 1)


def test_no_token_and_no_telemetry_is_sent(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "made-up")
    MODEL.path()
    for _, path, headers in hub.requests:
        assert (path, headers["Authorization"]) == (ADDRESS, None)
        assert {part.strip().partition("/")[0] for part in headers["User-Agent"].split(";")} <= {
            "unknown",
            "hf_hub",
            "python",
        }


def test_the_users_folder_comes_first(hub, cache, folder):
    assert MODEL.path().parent == cache
    (folder / "net.onnx").write_bytes(WEIGHTS)
    assert MODEL.path().parent == folder


def test_another_file_in_the_users_folder_is_refused(hub, folder):
    (folder / "net.onnx").write_bytes(WEIGHTS)
    MODEL.path()
    (folder / "net.onnx").write_bytes(WEIGHTS[:-1])
    with pytest.raises(ModelUnavailableError, match="damaged or is another model"):
        MODEL.path()
    assert not hub.requests


def test_a_damaged_file_in_the_cache_is_replaced():
    MODEL.path().write_bytes(b"")
    assert MODEL.path().read_bytes() == WEIGHTS


def test_a_wrong_download_is_not_kept(hub, cache):
    hub.content = WEIGHTS[::-1]
    with pytest.raises(ModelUnavailableError, match="SHA-256"):
        MODEL.path()
    assert not list(cache.iterdir())


@pytest.mark.parametrize("status", [403, 404, 429, 503])
def test_a_refusal_says_what_to_do_and_is_remembered(hub, cache, folder, status):
    hub.status = status
    for _ in range(3):
        with pytest.raises(ModelUnavailableError, match=str(status)) as refusal:
            MODEL.path()
    assert all(words in str(refusal.value) for words in (MODEL.url, str(cache), "FACEPLUG_MODELS"))
    assert len(hub.requests) == 1
    (folder / "net.onnx").write_bytes(WEIGHTS)
    assert MODEL.path().parent == folder


def test_a_silent_hub_is_waited_for_once(monkeypatch):
    monkeypatch.setattr(models, "_PATIENCE", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(ModelUnavailableError, match="no answer"):
            MODEL.path()
        monkeypatch.setattr(models, "_size_on_hub", lambda _: pytest.fail("asked again"))
        with pytest.raises(ModelUnavailableError, match=r"other\.onnx.*no answer"):
            ModelFile("other.onnx", "someone/other", MODEL.revision, MODEL.sha256).path()


def test_a_refused_connection_is_an_error(monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(ModelUnavailableError, match="cannot be downloaded"):
            MODEL.path()


def test_offline_mode_asks_nobody(hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(ModelUnavailableError, match="HF_HUB_OFFLINE"):
        MODEL.path()
    assert not hub.requests


def test_without_the_client_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(ModelUnavailableError, match=r"\[hub\]"):
        MODEL.path()


def test_a_file_that_is_here_needs_no_client(folder):
    (folder / "net.onnx").write_bytes(WEIGHTS)
    code = f"import sys; from faceplug import ModelFile; {MODEL!r}.path(); sys.exit('huggingface_hub' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
