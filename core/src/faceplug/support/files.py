"""Writing a file so that a kill or a full disk leaves the old one whole."""

import functools
import hashlib
import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from faceplug.support.errors import FaceplugError


@contextmanager
def replacing(path: Path, private: bool = False, scratch: Path | None = None) -> Iterator[BinaryIO]:
    """A stream to a scratch file beside `path`, which takes its place once it is all on the disk.

    A `private` file can be read by its owner alone.
    """
    scratch, mode = scratch or path.with_name(f".{uuid.uuid4().hex}.tmp"), 0o600 if private else 0o666
    try:
        with open(scratch, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes | str, private: bool = False) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, private) as stream:
            stream.write(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise FaceplugError(f"{path} cannot be written: {error.strerror}.") from error


def check_writable(folder: Path) -> None:
    """Make the folder, and try it before any work is done."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise FaceplugError(f"{folder} cannot be used as a folder to write in: {error.strerror}.") from error


def file_hash(file: Path) -> str:
    """The SHA-256 of a file's content. It is read again only if it has changed."""
    status = file.stat()
    return _hash(file.absolute(), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@functools.lru_cache(maxsize=64)
def _hash(file: Path, *version: int) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
