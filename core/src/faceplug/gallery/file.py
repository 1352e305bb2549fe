"""The gallery's file: an uncompressed zip, which gives each member a checksum and lets a reader skip the others.

gallery.json       the format's version, and `Contents`
crops/N.png        the face in photo N: with the JSON, all that a gallery is
model.safetensors  fitted state, which can always be made again from the crops
"""

import json
import os
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import attrs

from faceplug.gallery.contents import Contents
from faceplug.support.errors import FaceplugError
from faceplug.support.files import replacing

VERSION = 1
_JSON, _CROP, _MODEL = "gallery.json", "crops/{}.png", "model.safetensors"


class Snapshot:
    """One state of the file. A writer replaces the file and never changes it, so a reader needs no lock."""

    def __init__(self, path: Path) -> None:
        import cattrs

        self._path = path
        if not path.is_file():
            cause = "is not a file; the gallery comes first" if path.exists() else "does not exist; `enroll` makes one"
            raise FaceplugError(f"The gallery {path} {cause}.")
        with self._reading():
            self._archive = zipfile.ZipFile(path)
            try:
                fields = json.loads(self._archive.read(_JSON))
                if (version := fields["version"]) > VERSION:
                    raise FaceplugError(
                        f"The gallery {path} has format version {version}, which is newer than this faceplug "
                        f"reads ({VERSION}). Upgrade faceplug."
                    )
                self.contents = cattrs.Converter(detailed_validation=False).structure(fields, Contents)
            except BaseException:
                self.close()
                raise

    def crops(self) -> list[bytes]:
        with self._reading():
            return [self._archive.read(_CROP.format(at)) for at in range(len(self.contents.photos))]

    def model(self) -> bytes | None:
        with self._reading(" Its faces may be whole: try `faceplug gallery refit`."):
            return self._archive.read(_MODEL) if _MODEL in self._archive.namelist() else None

    def close(self) -> None:
        self._archive.close()

    @contextmanager
    def _reading(self, advice: str = "") -> Iterator[None]:
        try:
            yield
        except (FaceplugError, MemoryError):
            raise
        except PermissionError as error:
            raise FaceplugError(f"The gallery {self._path} cannot be read: {error.strerror}.") from error
        except Exception as error:  # damage can show as any kind of error
            raise FaceplugError(f"{self._path} is damaged, or is not a gallery ({error}).{advice}") from error


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait until no other writer is at work. The system frees the lock of a process that dies."""
    from filelock import FileLock

    lock = FileLock(_beside(path, "lock"), mode=0o600)
    with _writing(path):
        lock.acquire()
    try:
        with _writing(path):
            _beside(path, "tmp").unlink(missing_ok=True)  # a killed writer's, with faces in it
        yield
    finally:
        lock.release()


def write(path: Path, contents: Contents, crops: Sequence[bytes], model: bytes | None) -> None:
    """Replace the file, whole or not at all, and return only when it is on the disk. The caller holds the lock."""
    members = {_JSON: json.dumps({"version": VERSION, **attrs.asdict(contents)}).encode()}
    members |= {_CROP.format(at): crop for at, crop in enumerate(crops)} | ({_MODEL: model} if model else {})
    target = path.resolve()
    with _writing(path):
        with (
            replacing(target, private=True, scratch=_beside(path, "tmp")) as stream,
            zipfile.ZipFile(stream, "w") as archive,
        ):
            for name, data in members.items():
                archive.writestr(zipfile.ZipInfo(name), data)
        if os.name == "posix":  # the new name is lasting only once its folder is written too
            folder = os.open(target.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)


def stamp(path: Path) -> tuple[int, ...] | None:
    """Changes whenever the file does."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _beside(path: Path, suffix: str) -> Path:
    target = path.resolve()  # through a link, so that all its names share one lock
    return target.parent / f".{target.name}.{suffix}"


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FaceplugError(f"The gallery {path} cannot be written: {error.strerror or error}.") from error
