"""Builds the all-in-one distribution from the members' own `pyproject.toml`, so each fact is declared once."""

import tempfile
import tomllib
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface


def members(root: str) -> list[Path]:
    return [Path(root, "core"), *sorted(path.parent for path in Path(root).glob("plugins/*/*/pyproject.toml"))]


class GatherMetadata(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        projects = [
            tomllib.loads((path / "pyproject.toml").read_text("utf-8"))["project"] for path in members(self.root)
        ]
        core = projects[0]
        extras = dict(self.config["extras"])
        for project in projects:
            for extra, requirements in project.get("optional-dependencies", {}).items():
                extras[extra] = [*extras.get(extra, []), *requirements]
        metadata["version"] = core["version"]
        metadata["scripts"] = core["scripts"]
        needs = {need for project in projects for need in project["dependencies"]}
        needs |= {need for extra in self.config["always"] for need in extras[extra]}
        metadata["dependencies"] = sorted(needs - {core["name"]})
        metadata["optional-dependencies"] = extras
        metadata["entry-points"] = {
            "faceplug": {
                name: module for project in projects for name, module in project["entry-points"]["faceplug"].items()
            }
        }


class GatherPackages(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sources = [path / "src" for path in members(self.root)]
        if version == "editable":
            self._scratch = tempfile.TemporaryDirectory()
            listing = Path(self._scratch.name, "faceplug.pth")
            listing.write_text("".join(f"{source}\n" for source in sources), "utf-8")
            build_data["force_include_editable"] = {str(listing): listing.name}
        else:
            packages = [path.parent for source in sources for path in source.glob("*/__init__.py")]
            build_data["force_include"] = {str(package): package.name for package in packages}
