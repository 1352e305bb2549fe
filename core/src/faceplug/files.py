"""Writing a file so that a kill or a full disk leaves the old one whole."""

import os
import uuid
from pathlib import Path

from faceplug.errors import FaceplugError


def write_whole(path: Path, content: bytes | str) -> None:
    """Write beside `path`, then rename over it."""
    scratch = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with scratch.open("wb") as stream:
                stream.write(content.encode() if isinstance(content, str) else content)
                stream.flush()
                os.fsync(stream.fileno())
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise FaceplugError(f"{path} cannot be written: {error.strerror}.") from error
