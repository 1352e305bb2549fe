"""Both ways of installing, tried outside the checkout.

Each environment holds only what is installed here, and reaches the third-party libraries by path.
"""

import ast
import json
import os
import re
import shutil
import site
import subprocess
import sys
import tomllib
import venv
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
PLUGINS = sorted(path.parent for path in ROOT.glob("plugins/*/*/pyproject.toml"))
HEADLINE = "run --feature dct-bow --coder omp --classifier cohort --set dataset.people=4 --json"
HEADLINE_PLUGINS = "datasets/demo features/dct-bow coders/omp learners/ksvd classifiers/cohort"


def project(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]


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
    def __init__(self, folder, libraries):
        venv.create(folder / "env")
        self.folder, self.scripts = folder, folder / "env" / ("Scripts" if os.name == "nt" else "bin")
        packages = self.python("-c", "import sysconfig; print(sysconfig.get_path('purelib'))").strip()
        Path(packages, "libraries.pth").write_text(str(libraries))

    def python(self, *arguments, cwd=None):
        return call(self.scripts / "python", *arguments, cwd=cwd or self.folder)

    def install(self, *targets, cwd=None):
        self.python("-m", "pip", "install", "--no-index", "--no-build-isolation", *targets, cwd=cwd)

    def faceplug(self, words):
        return call(self.scripts / "faceplug", *words.split(), cwd=self.folder)

    def listed(self):
        plugins = json.loads(self.faceplug("plugins --json"))["plugins"]
        assert not [item for item in plugins if item["error"]]
        return {f"{item['kind']}.{item['name']}" for item in plugins}


@pytest.fixture
def environment(tmp_path, libraries):
    return Environment(tmp_path, libraries)


def points(folders):
    return {name for folder in folders for name in project(folder)["entry-points"]["faceplug"]}


def test_the_wheel_runs_the_headline_command(environment, wheel):
    environment.install(wheel)
    assert environment.listed() == points(PLUGINS)
    assert json.loads(environment.faceplug(HEADLINE))["accuracy"] > 0.7


def test_a_git_url_runs_the_headline_command(environment, clone):
    environment.install(f"git+{clone.as_uri()}")
    assert json.loads(environment.faceplug(HEADLINE))["accuracy"] > 0.7


def test_the_core_with_a_few_plugins_has_only_those(environment, clone):
    chosen = [clone / "plugins" / name for name in HEADLINE_PLUGINS.split()]
    environment.install(clone / "core", *chosen)
    assert environment.listed() == points(chosen)
    assert json.loads(environment.faceplug(HEADLINE))["accuracy"] > 0.7

    environment.python("-m", "pip", "uninstall", "--yes", "faceplug-ksvd")
    with pytest.raises(AssertionError, match=r"learner ksvd, which is not installed.*\./core \./plugins/learners/ksvd"):
        environment.faceplug(HEADLINE)


@pytest.mark.parametrize("folder", [ROOT / "core", *PLUGINS], ids=lambda folder: folder.name)
def test_every_import_is_declared(folder):
    def needs(member):
        extras = [need for extra in member.get("optional-dependencies", {}).values() for need in extra]
        return {canonicalize_name(Requirement(need).name) for need in member["dependencies"] + extras}

    imported = set()
    for node in (node for path in folder.glob("src/**/*.py") for node in ast.walk(ast.parse(path.read_bytes()))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
            imported |= {name.partition(".")[0] for name in names}
    own = {"faceplug", *(path.name for path in folder.glob("src/*"))}
    declared = needs(project(folder)) | needs(project(ROOT / "core"))
    owners = metadata.packages_distributions()
    for module in imported - own - sys.stdlib_module_names:
        assert declared & set(map(canonicalize_name, owners.get(module, [module]))), module


@pytest.mark.parametrize("folder", PLUGINS, ids=lambda folder: folder.name)
def test_install_hints_name_the_right_folder(folder):
    source = "".join(path.read_text("utf-8") for path in folder.glob("src/**/*.py"))
    for name, hint in re.findall(r'\buse\(\s*"([\w-]+)"(?:,\s*install="([^"]+)")?', source):
        homes = [ROOT / hint] if hint else list(ROOT.glob(f"plugins/*/{name}"))
        assert any(point.endswith(f".{name}") for point in points(homes)), name
