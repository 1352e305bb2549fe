"""Telling the user what to install, where a plugin or an optional library is missing."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata

from faceplug.support.errors import MissingExtraError


def install_advice(target: str) -> str:
    """The command that installs `target`. A folder goes with the core's, or pip would look for the core elsewhere."""
    if target.startswith("./"):
        return f"In faceplug's source folder, run: pip install ./core {target}"
    return f"Run: pip install {target}"


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Put this round the import of an optional library. `extra` is the core's extra that brings it."""
    try:
        yield
    except ModuleNotFoundError as error:
        folder = "." if any(metadata.distributions(name="faceplug")) else "./core"
        raise MissingExtraError(
            f"{purpose} needs the library {error.name}, which is not installed. "
            f'In faceplug\'s source folder, run: pip install "{folder}[{extra}]"'
        ) from error
