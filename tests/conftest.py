"""Places to work in outside the checkout: an empty folder, and environments to install into."""

import json
import os
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from faceplug.registry.entries import installed

ROOT = Path(__file__).parent.parent


@pytest.fixture
def workshop(tmp_path, monkeypatch):
    """An empty working folder. The loose plugin files that a test loads are forgotten after it."""
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    installed.cache_clear()


def call(*command, cwd=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="session")
def libraries(tmp_path_factory):
    """A folder of links to everything in this environment but faceplug."""
    folder = tmp_path_factory.mktemp("libraries")
    for entry in {entry.name: entry for place in site.getsitepackages() for entry in Path(place).glob("*")}.values():
        if "faceplug" not in entry.name:
            (folder / entry.name).symlink_to(entry)
    return folder


@pytest.fixture(scope="session")
def clone(tmp_path_factory):
    """The project as git would hand it out, uncommitted work included."""
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("needs a git checkout")
    folder = tmp_path_factory.mktemp("clone")
    for name in call("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    for step in ("init", "add .", "-c user.name=test -c user.email=test@example.com commit --no-gpg-sign -m test"):
        call("git", *step.split(), cwd=folder)
    return folder


@pytest.fixture(scope="session")
def wheel(clone, tmp_path_factory):
    """Built from the sdist, as `python -m build` does."""
    out = tmp_path_factory.mktemp("dist")
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", out, clone)
    return next(out.glob("*.whl"))


class Environment:
    """Holds only what is installed into it, and reaches the third-party libraries by path."""

    def __init__(self, folder, libraries):
        venv.create(folder / "env")
        self.folder, self.scripts = folder, folder / "env" / ("Scripts" if os.name == "nt" else "bin")
        packages = self.python("-c", "import sysconfig; print(sysconfig.get_path('purelib'))").strip()
        Path(packages, "libraries.pth").write_text(str(libraries))

    def python(self, *arguments, cwd=None):
        return call(self.scripts / "python", *arguments, cwd=cwd or self.folder)

    def install(self, *targets, cwd=None):
        self.python("-m", "pip", "install", "--no-index", "--no-build-isolation", "--no-compile", *targets, cwd=cwd)

    def faceplug(self, words):
        return call(self.scripts / "faceplug", *words.split(), cwd=self.folder)

    def listed(self):
        plugins = json.loads(self.faceplug("plugins --json"))["plugins"]
        assert not [item for item in plugins if item["error"]]
        return {f"{item['kind']}.{item['name']}" for item in plugins}


@pytest.fixture
def environment(tmp_path, libraries):
    return Environment(tmp_path, libraries)


@pytest.fixture(scope="session")
def all_in_one(tmp_path_factory, libraries, wheel):
    """An environment with the wheel, which tests share so that its kernels are compiled once."""
    environment = Environment(tmp_path_factory.mktemp("all-in-one"), libraries)
    environment.install(wheel)
    return environment
