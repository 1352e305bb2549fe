"""Writing a gallery's file. `snapshot` describes the format.

A change is gathered apart from the file, and then made in one transaction, so readers wait only for that moment.
"""

import json
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import attrs
import numpy as np

from faceplug.gallery.contents import Entry, Settings
from faceplug.gallery.faces import StoredFace
from faceplug.gallery.snapshot import APPLICATION_ID, VERSION, Snapshot, checksum, connect, open_snapshot
from faceplug.support.arrays import Floats
from faceplug.support.errors import FaceplugError

_PIECE = 2**24  # bytes; SQLite takes no more than a gigabyte at once
_SCHEMA = f"""
PRAGMA journal_mode = OFF;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE faces (id INTEGER PRIMARY KEY, crop BLOB, context BLOB, marks TEXT, checksum INTEGER);
CREATE TABLE parts (name TEXT, number INTEGER, checksum INTEGER, data BLOB, PRIMARY KEY (name, number));
"""


@attrs.frozen(eq=False)
class Contents:
    """All that a file holds, but for the faces, to which the entries point."""

    settings: Settings
    entries: Sequence[Entry]
    model: bytes | None = None
    vectors: Floats | None = None


class Writer:
    """The one process that may change a gallery. Others wait until its `with` block ends.

    Attributes:
        old: the file as it is, or None if there is none yet.
    """

    def __init__(self, path: Path, create: bool = False) -> None:
        self.path, self._target = path, path.resolve()  # through a link, so that all its names share one lock
        self._scratch = self._target.with_name(f".{self._target.name}.tmp")
        self._lock = self._scratch.with_suffix(".lock")
        if not (self._lock.exists() and path.exists()) and (path.exists() or not create):
            open_snapshot(path).close()  # before a lock file is made beside something that is no gallery
        self._waiting: list[tuple[int, int, int, StoredFace]] = []
        self.old: Snapshot | None = None

    def __enter__(self) -> "Writer":
        from filelock import FileLock

        with ExitStack() as stack, self._writing():
            self._target.parent.mkdir(parents=True, exist_ok=True)
            mode = self._target.stat().st_mode & 0o666 | 0o600 if self._target.exists() else 0o600
            stack.enter_context(FileLock(self._lock, mode=mode))  # the system frees it if the process dies
            self._scratch.unlink(missing_ok=True)  # a killed writer's, with faces in it
            stack.callback(self._scratch.unlink, missing_ok=True)
            self._spool = stack.enter_context(tempfile.TemporaryFile(dir=self._target.parent, buffering=0))
            if self._target.exists():
                self._give_to_owner(self._lock)
                self.old = stack.enter_context(closing(open_snapshot(self.path)))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def hold(self, face: StoredFace) -> int:
        """Keep a new face on disk until the change is made. Returns its place, for an entry."""
        with self._writing():
            start, data = self._spool.seek(0, os.SEEK_END), memoryview(face.crop + face.context)
            while data:
                data = data[self._spool.write(data) :]
        self._waiting.append((start, len(face.crop), len(face.context), attrs.evolve(face, crop=b"", context=b"")))
        return -len(self._waiting)

    def face(self, entry: Entry) -> StoredFace | None:
        """None if it is damaged."""
        if self.old and entry.place >= 0:
            return self.old.face(entry)
        start, crop, context, rest = self._waiting[-entry.place - 1]
        self._spool.seek(start)
        return attrs.evolve(rest, crop=self._spool.read(crop), context=self._spool.read(context))

    def whole_face(self, entry: Entry) -> StoredFace:
        if face := self.face(entry):
            return face
        raise FaceplugError(f"In {self.path}, the photo {entry.file} is damaged. `faceplug gallery refit` drops it.")

    def append(self, contents: Contents) -> None:
        """Add the entries that follow the old ones, in place.

        The vectors may be those of the new entries alone. Without a model, the old one stays.
        """
        assert self.old
        kept = len(self.old.entries)
        self.old.close()
        with self._writing(), closing(connect(self._target)) as database:
            database.execute("PRAGMA secure_delete = ON")
            database.execute("BEGIN IMMEDIATE")
            self._insert(database, contents, kept)
            database.execute("COMMIT")

    def rewrite(self, contents: Contents) -> None:
        """Write every page anew, so that nothing is left of what the contents no longer hold."""
        with self._writing():
            self._scratch.touch(0o600, exist_ok=False)
            with closing(connect(self._scratch)) as fresh:
                fresh.executescript(_SCHEMA)
                fresh.execute("BEGIN")
                self._insert(fresh, contents, 0)
                fresh.execute("COMMIT")
                in_place = self.old is not None and self.old.can_grow(thorough=False)
                if self.old:
                    self.old.close()
                if in_place:  # the file keeps its owner and mode, and Windows allows it while others have it open
                    with closing(connect(self._target)) as database:
                        fresh.backup(database)
            if not in_place:
                self._move_into_place()

    def _insert(self, database: sqlite3.Connection, contents: Contents, entries_kept: int) -> None:
        added = []
        for place, entry in enumerate(contents.entries[entries_kept:], entries_kept):
            face = self.whole_face(entry)
            marks = json.dumps({"box": face.box, "landmarks": face.landmarks, "origin": face.origin})
            row = place, face.crop, face.context, marks
            database.execute("INSERT INTO faces VALUES (?, ?, ?, ?, ?)", (*row, checksum(*row)))
            added.append(entry._replace(digest=face.digest, place=place))
        vectors = b"" if contents.vectors is None else np.ascontiguousarray(contents.vectors, "<f4")
        only_new = contents.vectors is not None and len(contents.vectors) < len(contents.entries)
        sizes = {
            "entries": _write_part(database, "entries", json.dumps(added).encode() + b"\n", extend=entries_kept > 0),
            "vectors": _write_part(database, "vectors", vectors, extend=only_new),
            "model": _write_part(database, "model", contents.model or b"", extend=only_new and not contents.model),
        }
        _write_part(database, "settings", json.dumps({**attrs.asdict(contents.settings), "sizes": sizes}).encode())

    def _move_into_place(self) -> None:
        if self.old:
            shutil.copymode(self._target, self._scratch)
            self._give_to_owner(self._scratch)
        Path(f"{self._target}-journal").unlink(missing_ok=True)  # of an earlier gallery of this name
        self._scratch.replace(self._target)
        if os.name == "posix":  # the new name is lasting only once its folder is written too
            folder = os.open(self._target.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def _give_to_owner(self, file: Path) -> None:
        """Root must not lock the owner out. Anyone else can pass on only the group."""
        status = self._target.stat()
        if os.name == "posix":
            with suppress(PermissionError):
                os.chown(file, status.st_uid if os.geteuid() == 0 else -1, status.st_gid, follow_symlinks=False)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.DatabaseError) as error:
            cause = getattr(error, "strerror", None) or error
            raise FaceplugError(f"The gallery {self.path} cannot be written: {cause}. It is as it was.") from error


def _write_part(database: sqlite3.Connection, name: str, data: bytes | Floats, extend: bool = False) -> int:
    """Replace or extend a part, and return its whole length."""
    if not extend:
        database.execute("DELETE FROM parts WHERE name = ?", (name,))
    first, length = database.execute(
        "SELECT count(*), total(length(data)) FROM parts WHERE name = ?", (name,)
    ).fetchone()
    view = memoryview(data).cast("B") if len(data) else memoryview(b"")  # type: ignore[arg-type]
    for number, start in enumerate(range(0, len(view), _PIECE), first):
        piece = view[start : start + _PIECE]
        database.execute("INSERT INTO parts VALUES (?, ?, ?, ?)", (name, number, checksum(name, number, piece), piece))
    return int(length) + len(view)
