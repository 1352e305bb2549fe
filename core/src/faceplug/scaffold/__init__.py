"""Writes a new plugin package from the templates beside this file."""

import re
import shutil
from pathlib import Path

import attrs

from faceplug.registry.entries import installed
from faceplug.registry.hooks import API_VERSION
from faceplug.support.errors import FaceplugError, unknown

FLAGS = {
    "dataset": "--dataset",
    "preprocessor": "--preprocess",
    "feature": "--feature",
    "coder": "--coder",
    "learner": "--learner",
    "classifier": "--classifier",
    "protocol": "--protocol",
    "corruption": "--corrupt",
}
"""The kinds that have a template, each with the flag of `faceplug run` that takes a name of that kind."""


@attrs.frozen
class Package:
    """A package with one component. Its names hold the kind, since two kinds may share a name."""

    kind: str
    name: str

    def __attrs_post_init__(self) -> None:
        if self.kind not in FLAGS:
            raise unknown("kind of component", self.kind, FLAGS)
        # Dots, commas and plus signs separate names on the command line, and none means no component.
        if not re.fullmatch(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*", self.name) or self.name == "none":
            raise FaceplugError(
                f"{self.name!r} cannot name a {self.kind}. Use a word such as my-{self.kind}: letters a to z, "
                "digits after the first, and single hyphens or underscores between them."
            )
        for entry in installed().entries:
            if (entry.kind, entry.name) == (self.kind, self.name) or entry.module == self.module:
                raise FaceplugError(
                    f"The name is taken by the {entry.kind} {entry.name} from {entry.distribution}. Choose another."
                )

    @property
    def distribution(self) -> str:
        return f"faceplug-{self.kind}-{self.name}".replace("_", "-")

    @property
    def module(self) -> str:
        return self.distribution.replace("-", "_")

    @property
    def class_name(self) -> str:
        return "".join(word.capitalize() for word in re.split("[-_]", f"{self.name}-{self.kind}"))

    @property
    def source(self) -> str:
        """The component's file, within the package's folder."""
        return f"src/{self.module}/__init__.py"

    @property
    def trial(self) -> str:
        """A command that uses the component."""
        return f"faceplug run {FLAGS[self.kind]} {self.name}"

    def files(self) -> dict[str, str]:
        """Each file's text, by its path within the package's folder."""
        import jinja2

        templates = jinja2.Environment(
            loader=jinja2.PackageLoader(__name__), undefined=jinja2.StrictUndefined, trim_blocks=True
        )
        sources = {
            self.source: f"{self.kind}.py",
            f"tests/test_{self.module}.py": "test.py",
            "pyproject.toml": "pyproject.toml",
            "README.md": "README.md",
        }
        return {
            path: templates.get_template(f"{source}.jinja").render(package=self, api=API_VERSION).rstrip() + "\n"
            for path, source in sources.items()
        }

    def write(self, parent: Path) -> Path:
        """Write the package into a new folder below `parent`, whole or not at all, and return that folder."""
        folder, files = parent / self.distribution, self.files()
        try:
            folder.mkdir()
            try:
                for name, text in files.items():
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_text(text, "utf-8")
            except BaseException:
                shutil.rmtree(folder, ignore_errors=True)
                raise
        except FileExistsError as error:
            raise FaceplugError(f"{folder} exists already. Move it away, or choose another name.") from error
        except OSError as error:
            raise FaceplugError(f"{folder} cannot be written: {error.strerror}.") from error
        return folder
