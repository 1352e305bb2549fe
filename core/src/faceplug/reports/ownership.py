"""Who owns the files in a results folder. faceplug replaces only what it wrote and nobody has changed since."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from faceplug.support.errors import FaceplugError, some
from faceplug.support.files import check_writable, file_hash, write_whole

_LIST = ".faceplug-files.json"  # each file that faceplug wrote, with the hashes that it may have
_STAGE = ".faceplug-new"
_PLOTS = [
    f"plots/{kind}-*.{suffix}"
    for kind in ("cmc", "roc", "open-set", "sweep", "confusion", "objective", "code")
    for suffix in ("svg", "pdf")
]
_NAMES = [
    *("record.toml", "table.csv", "table.md", "table.tex", "preview.tex", "seconds.csv", "predictions.csv"),
    *("results.json", "references.bib", "scores.npz", "report.html", *_PLOTS),
]


def own_files(folder: Path) -> dict[str, str]:
    """The earlier results in a folder, with their hashes. It is an error if anything else is in the way of new ones."""
    check_writable(folder)
    present = {file.relative_to(folder).as_posix(): _hash(file) for file in _in_the_way(folder)}
    listed = _listed(folder, present)
    if foreign := [name for name, digest in present.items() if digest not in listed.get(name, ())]:
        raise FaceplugError(
            f"The results would replace {some(sorted(foreign))} in {folder}, which faceplug did not write or which "
            "has been changed since. Move that away, or write to another folder."
        )
    return present


def replace_results(folder: Path, files: Mapping[str, bytes]) -> None:
    """Put one run's files in the place of another's. Whenever this is stopped, the two are not mixed."""
    stage = folder / _STAGE
    old, new = own_files(folder), {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    try:
        for name, content in files.items():
            write_whole(stage / name, content)
        _write_list(folder, old, new)
        for name in old:
            (folder / name).unlink()
        for name in new:
            (folder / name).parent.mkdir(exist_ok=True)
            (stage / name).replace(folder / name)
        _write_list(folder, new)
    except OSError as error:
        raise FaceplugError(f"The results cannot be written to {folder}: {error.strerror}.") from error
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def _in_the_way(folder: Path) -> Iterator[Path]:
    for name in _NAMES:
        yield from filter(os.path.lexists, folder.glob(name) if "*" in name else [folder / name])


def _hash(file: Path) -> str:
    return file_hash(file) if file.is_file() and os.access(file, os.R_OK) else ""


def _listed(folder: Path, present: Mapping[str, str]) -> dict[str, list[str]]:
    if (folder / _LIST).is_file():
        try:
            return dict(json.loads((folder / _LIST).read_bytes()))
        except (ValueError, TypeError):  # a damaged list vouches for nothing
            return {}
    # Version 0.1 kept no list. It wrote its record first and its report last, so what is newer is not its work.
    record, report = folder / "record.toml", folder / "report.html"
    if present.get(record.name) and present.get(report.name) and record.read_bytes().startswith(b"# To run this again"):
        finished = report.stat().st_mtime + 2  # some file systems round to 2 seconds
        return {
            name: [digest] for name, digest in present.items() if digest and (folder / name).stat().st_mtime <= finished
        }
    return {}


def _write_list(folder: Path, *runs: Mapping[str, str]) -> None:
    names = sorted({name for run in runs for name in run})
    write_whole(
        folder / _LIST, json.dumps({name: [run[name] for run in runs if name in run] for name in names}, indent=1)
    )
