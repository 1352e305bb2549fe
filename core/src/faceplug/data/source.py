"""A file, a folder or an archive as one list of named files, for a dataset to interpret."""

import functools
import io
import lzma
import os
import re
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

import attrs

from faceplug.data.images import has_image_header, has_image_suffix
from faceplug.support.errors import FaceplugError, NotADatasetError

MAX_ARCHIVE_BYTES = 4 * 2**30  # unpacked, since an archive is held in memory

_UTF8_FLAG = 0x800
_CP437 = set(bytes(range(256)).decode("cp437"))
_ANNOTATED = re.compile(r"\d+-.*\.faces\.jpg")  # what `identify --annotate` writes
_SYSTEM_NAMES = frozenset({"__MACOSX", "@eaDir", "$RECYCLE.BIN"})


def clean_name(name: str) -> str:
    """One spelling for a name: composed Unicode, and escapes for bytes that are not text."""
    return unicodedata.normalize("NFC", name.encode(errors="backslashreplace").decode())


@functools.lru_cache(maxsize=2**15)  # a large gallery sorts its people at every change
def natural_key(name: str) -> tuple[list[list[str | int]], str]:
    """Sorts `s2` before `s10`, folder by folder, whatever the case."""
    folders = [re.split(r"([0-9]+)", folder) for folder in name.casefold().split("/")]
    return [[int(part) if at % 2 else part for at, part in enumerate(parts)] for parts in folders], name


def check_unpacked_size(path: Path, size: int) -> None:
    """Raise `FaceplugError` if `size`, the bytes that the archive at `path` says it holds, is past the limit."""
    if size > MAX_ARCHIVE_BYTES:
        raise FaceplugError(
            f"{path} unpacks to more than the limit of {MAX_ARCHIVE_BYTES // 2**30} GB for an archive. "
            "Unpack it and pass the folder."
        )


@attrs.frozen
class File:
    """One file of a `Source`. Its `name` is its path inside the source, and its `content` can be a sample's image."""

    name: PurePosixPath
    content: Path | bytes

    def read(self) -> bytes:
        """The file's bytes."""
        return self.content if isinstance(self.content, bytes) else self.content.read_bytes()

    def is_image(self) -> bool:
        """By content, or by suffix so that a damaged photo is reported and not passed over.

        The marked copies that faceplug itself makes of photos are no images to learn from or to ask about.
        """
        if _ANNOTATED.fullmatch(self.name.name):
            return False
        try:
            return has_image_suffix(self.name.name) or has_image_header(self.content)
        except OSError:  # it may be one, so let it be named among the skipped
            return True


class Source:
    """What `--dataset PATH` points at: a file, a folder or an archive.

    `files` and `images` list a folder and an archive alike. Nothing is listed until a dataset asks. `encoding`
    is that of the names in an old zip file, which does not state it.
    """

    def __init__(self, path: str | os.PathLike[str], encoding: str | None = None) -> None:
        self.path = Path(path).expanduser()
        self.encoding = encoding
        self.notes: list[str] = []
        if not os.path.exists(self.path):  # noqa: PTH110  (Path.exists raises if the name is too long)
            raise FaceplugError(f"{self.path} does not exist.")

    @functools.cached_property
    def files(self) -> list[File]:
        """The files of a folder or archive, in natural order, without hidden and system files."""
        visible = (
            file
            for file in self._listing[0]
            if not any(part.startswith(".") or part in _SYSTEM_NAMES for part in file.name.parts)
        )
        return sorted(visible, key=lambda file: natural_key(str(file.name)))

    @functools.cached_property
    def images(self) -> list[File]:
        """Those of `files` that are images."""
        return [file for file in self.files if file.is_image()]

    @property
    def entry_count(self) -> int:
        """All files, hidden or not, and empty folders: what is not used of these was passed over."""
        files, folders = self._listing
        parents = {name.parent for name in (*folders, *(file.name for file in files))}
        return len(files) + len(folders - parents)

    @functools.cached_property
    def _listing(self) -> tuple[list[File], set[PurePosixPath]]:
        try:
            entries = [(PurePosixPath(clean_name(name).replace("\\", "/")), data) for name, data in self._entries()]
        except (
            OSError,
            EOFError,
            RuntimeError,
            zlib.error,
            lzma.LZMAError,
            zipfile.BadZipFile,
            tarfile.TarError,
        ) as error:
            raise FaceplugError(f"{self.path} cannot be read: {error}") from error
        files = [File(name, content) for name, content in entries if content is not None]
        return files, {name for name, content in entries if content is None}

    def _entries(self) -> Iterable[tuple[str, Path | bytes | None]]:
        """Each name with its content, or with None for a folder."""
        if self.path.is_dir():
            return _walk(self.path, "", frozenset())
        if tarfile.is_tarfile(self.path):
            return _untar(self.path)
        if zipfile.is_zipfile(self.path):
            return self._unzip()
        problem = FaceplugError if has_archive_suffix(self.path) else NotADatasetError
        raise problem(f"{self.path} is not a folder, a whole zip or tar archive, or a list or array file.")

    def _unzip(self) -> Iterator[tuple[str, bytes | None]]:
        with zipfile.ZipFile(self.path) as archive:
            check_unpacked_size(self.path, sum(member.file_size for member in archive.infolist()))
            for member in archive.infolist():
                yield self._zip_name(member), None if member.is_dir() else archive.read(member)

    def _zip_name(self, member: zipfile.ZipInfo) -> str:
        """A name that is not marked as UTF-8 is that all the same if macOS wrote it, and else in some old code page."""
        if member.flag_bits & _UTF8_FLAG or not set(member.filename) <= _CP437:
            return member.filename
        try:
            return member.filename.encode("cp437").decode(self.encoding or "utf-8")
        except (UnicodeError, LookupError) as error:
            if self.encoding:
                raise FaceplugError(f"The names in {self.path} cannot be read as {self.encoding}: {error}") from error
        self.notes = self.notes or [
            f"the names in {self.path.name} are not marked as UTF-8, so {member.filename} is a guess; if it is wrong, "
            "give their code page, as in --set dataset.encoding=cp850"
        ]
        return member.filename


def has_archive_suffix(path: Path) -> bool:
    """So that a damaged archive is reported, and not passed over."""
    return bool({".zip", ".tar", ".tgz"} & {suffix.lower() for suffix in path.suffixes})


def _walk(folder: Path, prefix: str, above: frozenset[Path]) -> Iterator[tuple[str, Path | None]]:
    """Links are followed, but never back into a folder above."""
    above |= {folder.resolve()}
    for path in folder.iterdir():
        if path.is_dir():
            yield prefix + path.name, None
            if not path.name.startswith(".") and path.resolve() not in above:
                yield from _walk(path, f"{prefix}{path.name}/", above)
        elif path.is_file() or not path.exists():  # a dead link is reported; a pipe would hang
            yield prefix + path.name, path


def _untar(path: Path) -> Iterator[tuple[str, bytes | None]]:
    with tarfile.open(path) as archive:
        size = 0
        for member in archive:
            check_unpacked_size(path, size := size + member.size)
            if member.isdir():
                yield member.name, None
            elif member.isfile() or member.islnk():
                content = (archive.extractfile(member) or io.BytesIO()).read()
                size += len(content) - member.size  # a hard link announces no size
                yield member.name, content
            else:
                yield member.name, b""
