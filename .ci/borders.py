"""Has import-linter hold the borders, for whichever plugins there are."""

import subprocess
import sys
import tempfile
from pathlib import Path

PLUGINS = sorted(path.parent.name for path in Path("plugins").glob("*/*/src/*/__init__.py"))
PUBLIC = {"gallery", "kernels", "maths", "parallel", "testing"}
PRIVATE = sorted(
    f"faceplug.{path.stem}"
    for path in Path("core/src/faceplug").iterdir()
    if path.stem not in PUBLIC and path.stem[0] != "_" and (path.suffix == ".py" or (path / "__init__.py").exists())
)

CONFIG = f"""
[tool.importlinter]
root_packages = {["faceplug", *PLUGINS]}

[[tool.importlinter.contracts]]
name = "The core imports no plugin, and no plugin another"
type = "layers"
layers = ["{" | ".join(PLUGINS)}", "faceplug"]

[[tool.importlinter.contracts]]
name = "Plugins import only the core's public names"
type = "forbidden"
source_modules = {PLUGINS}
forbidden_modules = {PRIVATE}
allow_indirect_imports = true
"""

with tempfile.TemporaryDirectory() as folder:
    Path(folder, "borders.toml").write_text(CONFIG)
    sys.exit(subprocess.call(["lint-imports", "--no-cache", "--config", Path(folder, "borders.toml")]))
