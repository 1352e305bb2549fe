"""Has import-linter hold the core's layers, and the borders between the core and whichever plugins there are."""

import subprocess
import sys
import tempfile
from pathlib import Path

# From the top. Each imports only those below it, and those that share a line do not import each other.
LAYERS = [
    "__main__",
    "cli",
    "scaffold | testing | standard",
    "api",
    "reports",
    "experiments | gallery | sklearn",
    "pipeline",
    "registry",
    "components",
    "data",
    "maths",
    "kernels",
    "parallel",
    "support",
]
PUBLIC = {"gallery", "kernels", "maths", "parallel", "sklearn", "testing"}
PRIVATE = [f"faceplug.{name}" for layer in LAYERS for name in layer.split(" | ") if name not in {*PUBLIC, "standard"}]
PLUGINS = sorted(path.parent.name for path in Path("plugins").glob("*/*/src/*/__init__.py"))

CONFIG = f"""
[tool.importlinter]
root_packages = {["faceplug", *PLUGINS]}

[[tool.importlinter.contracts]]
name = "The core's layers"
type = "layers"
containers = ["faceplug"]
layers = {LAYERS}
exhaustive = true

[[tool.importlinter.contracts]]
name = "No import circle inside a layer"
type = "acyclic_siblings"
ancestors = ["faceplug"]

[[tool.importlinter.contracts]]
name = "The core imports no plugin, and no plugin another"
type = "layers"
layers = ["{" | ".join(PLUGINS)}", "faceplug"]

[[tool.importlinter.contracts]]
name = "Plugins import only the core's public names"
type = "forbidden"
source_modules = {[*PLUGINS, "faceplug.standard"]}
forbidden_modules = {PRIVATE}
allow_indirect_imports = true
"""

with tempfile.TemporaryDirectory() as folder:
    Path(folder, "borders.toml").write_text(CONFIG)
    sys.exit(subprocess.call(["lint-imports", "--no-cache", "--config", Path(folder, "borders.toml")]))
