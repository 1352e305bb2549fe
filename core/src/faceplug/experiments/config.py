"""A configuration: the keys that flags, TOML files and dicts share. These classes are its whole schema."""

import os
import re
import tomllib
import typing
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import attrs
import numpy as np

from faceplug.components.base import Component
from faceplug.data.samples import FaceSet
from faceplug.pipeline.pipeline import Pipeline
from faceplug.support.errors import FaceplugError, unknown

RECORD_FORMAT = 1

Table = dict[str, Any]
DataChoice = str | os.PathLike[str] | FaceSet | tuple[Any, Any] | None
T = TypeVar("T")


def _by_path(table: Mapping[str, Any], prefix: str = "") -> Table:
    """TOML reads an unquoted `feature.size` as nested tables; this joins them again."""
    flat: Table = {}
    for key, value in table.items():
        path = prefix[:-1] if key == "name" and prefix else prefix + key
        flat |= _by_path(value, f"{path}.") if isinstance(value, dict) else {path: value}
    return flat


def _data(choice: Any) -> Any:
    """A path as text, and `(X, y)` as a `FaceSet`."""
    if isinstance(choice, tuple):
        if len(choice) != 2:
            raise FaceplugError("Arrays are passed as (X, y): the samples, and a label for each.")
        return FaceSet.of(*choice)
    return os.fspath(choice) if isinstance(choice, os.PathLike) else choice


def _is_arrays(entries: Any) -> bool:
    return (
        isinstance(entries, tuple)
        and len(entries) == 2
        and not isinstance(entries[0], str | os.PathLike | dict | FaceSet | Pipeline)
    )


@attrs.frozen(kw_only=True, slots=False)
class Parts:
    """The keys that choose a pipeline's parts, as `faceplug.compose` takes them."""

    preprocess: str | list[Any] | None = None
    feature: str | Table | Component | type | None = None
    coder: str | Table | Component | type | None = None
    learner: str | Table | Component | type | None = None
    classifier: str | Table | Component | type | None = None


@attrs.frozen(kw_only=True, slots=False)
class TaskKeys:
    """The keys that say what to recognise in a data set, and how."""

    label: str | None = None
    protocol: str | None = None
    corrupt: str | None = None
    where: Table = attrs.field(factory=dict)
    test: DataChoice = attrs.field(default=None, converter=_data)
    generic: DataChoice = attrs.field(default=None, converter=_data)
    min_images: int | None = None
    max_images: int | None = None


@attrs.frozen(kw_only=True, slots=False)
class _Entry:
    name: str | None = None
    set: Table = attrs.field(factory=dict, converter=_by_path)
    swept: Table = attrs.field(factory=dict)


@attrs.frozen(kw_only=True)
class MethodEntry(_Entry, Parts):
    """One of `methods`. Only a record has `swept`, `candidates` and `refusal`."""

    method: str | Pipeline | None = None
    latex: str = ""
    candidates: Table = attrs.field(factory=dict)
    refusal: str = ""


@attrs.frozen(kw_only=True)
class DatasetEntry(_Entry, TaskKeys):
    """One of `datasets`."""

    dataset: DataChoice = attrs.field(default=None, converter=_data)


@attrs.frozen(kw_only=True)
class Record:
    """What a saved record says of the run that made it."""

    format: int = RECORD_FORMAT
    versions: Table = attrs.field(factory=dict)
    data: Table = attrs.field(factory=dict)
    plugins: Table = attrs.field(factory=dict)
    """Where each component that was not installed came from, by its `KIND.NAME`."""


@attrs.frozen(kw_only=True)
class Latex:
    """How to write table.tex."""

    booktabs: bool = False
    label: str = attrs.field(default="tab:accuracy")

    @label.validator
    def _plain(self, _: object, label: str) -> None:
        if not re.fullmatch(r"[\w:.-]+", label, re.ASCII):
            raise FaceplugError(f"A LaTeX label takes letters, digits, colons, dots and dashes, not {label!r}.")


def _methods(entries: list[Any]) -> list[MethodEntry]:
    return [read_table(MethodEntry, one if isinstance(one, dict) else {"method": one}, "methods") for one in entries]


def _datasets(entries: list[Any]) -> list[DatasetEntry]:
    return [read_table(DatasetEntry, one if isinstance(one, dict) else {"dataset": one}, "datasets") for one in entries]


@attrs.frozen(kw_only=True)
class Config(Parts, TaskKeys):
    """The top level."""

    methods: list[MethodEntry] = attrs.field(factory=list, metadata={"read": _methods})
    datasets: list[DatasetEntry] = attrs.field(factory=list, metadata={"read": _datasets})
    set: Table = attrs.field(factory=dict, converter=_by_path)
    sweep: Table = attrs.field(factory=dict, converter=_by_path)
    tune: Table = attrs.field(factory=dict, converter=_by_path)
    repeats: int = 1
    seed: int = 0
    device: str | None = None
    latex: Latex = attrs.field(factory=Latex, metadata={"read": lambda table: read_table(Latex, table, "latex")})
    record: Record = attrs.field(factory=Record, metadata={"read": lambda table: read_table(Record, table, "record")})


_WORDS = {
    str: "text",
    dict: "a table",
    list: "a list",
    int: "a whole number",
    bool: "true or false",
    os.PathLike: "a path",
}


def read_table(schema: type[T], table: Any, where: str) -> T:
    """An instance of one of the classes above, from a table that has only its keys, each of its declared type."""
    if not isinstance(table, Mapping):
        raise FaceplugError(f"Each of {where} must be a table, not {table!r}.")
    fields, values = attrs.fields_dict(schema), {}  # type: ignore[arg-type]
    for key, value in table.items():
        if key not in fields:
            raise unknown(f"key in {where}:", key, fields)
        kinds = _accepted(fields[key].type)
        value = value.item() if isinstance(value, np.generic) else value
        if not isinstance(value, kinds) or (isinstance(value, bool) and bool not in kinds):
            words = " or ".join(_WORDS[kind] for kind in kinds if kind in _WORDS)
            raise FaceplugError(f"{key} in {where} must be {words}, not {value!r}.")
        read = fields[key].metadata.get("read")
        values[key] = read(value) if read else value
    return schema(**values)


def _accepted(annotation: Any) -> tuple[type, ...]:
    if annotation in (Record, Latex):
        return (dict,)
    choices = typing.get_args(annotation) if type(None) in typing.get_args(annotation) else [annotation]
    return tuple(typing.get_origin(choice) or choice for choice in choices)


def stated(keys: Any, schema: type) -> Table:
    """Those of the schema's keys to which `keys` gives a value."""
    values = {name: getattr(keys, name) for name in attrs.fields_dict(schema)}
    return {name: value for name, value in values.items() if value is not None and value != {}}


def as_config(table: Mapping[str, Any]) -> Config:
    """A dict's configuration. `method` and `dataset` are short for lists of one."""
    table = dict(table)
    for one, many in (("method", "methods"), ("dataset", "datasets")):
        if one in table and many in table:
            raise FaceplugError(f"Give {one} or {many}, not both.")
        if one in table or many in table:
            entries = table.pop(one if one in table else many)
            table[many] = list(entries) if isinstance(entries, list | tuple) and not _is_arrays(entries) else [entries]
    return read_table(Config, table, "the configuration")


def read_config(path: Path) -> Config:
    """A TOML file's configuration. Its relative paths start at its own folder."""
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
        config = as_config(table)
    except OSError as error:
        raise FaceplugError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise FaceplugError(f"{path} is not UTF-8 text, as TOML must be. Save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, FaceplugError) as error:
        raise FaceplugError(f"{path}: {error}") from error
    if not table:
        raise FaceplugError(f"{path} holds no settings.")
    if config.record.format > RECORD_FORMAT:
        raise FaceplugError(f"{path} was written by a newer faceplug, in record format {config.record.format}.")
    datasets = [_relative_to(path.parent, entry) for entry in config.datasets]
    return attrs.evolve(config, datasets=datasets, **_other_paths(path.parent, config))


def _relative_to(folder: Path, entry: DatasetEntry) -> DatasetEntry:
    options = {key: _located(folder, value) if key in ("path", "splits") else value for key, value in entry.set.items()}
    entry = attrs.evolve(entry, set=options, **_other_paths(folder, entry))
    if not isinstance(entry.dataset, str):
        return entry
    name, protocol = split_dataset(entry.dataset, folder)
    located = _located(folder, name)
    return attrs.evolve(entry, dataset=f"{located}@{_with_located_file(folder, protocol)}" if protocol else located)


def _other_paths(folder: Path, keys: TaskKeys) -> Table:
    paths = {key: _located(folder, getattr(keys, key)) for key in ("test", "generic") if getattr(keys, key)}
    return paths | {"protocol": keys.protocol and _with_located_file(folder, keys.protocol)}


def _with_located_file(folder: Path, protocol: str) -> str:
    name, _, value = protocol.partition(":")
    return f"{name}:{folder / value}" if (folder / value).is_file() else protocol


def _located(folder: Path, text: Any) -> Any:
    return str(folder / text) if isinstance(text, str) and (folder / text).exists() else text


def overridden(config: Config, flags: Mapping[str, Any]) -> Config:
    """The flags that were given, over `config`: tables merge, and everything else is replaced."""
    flags = {key: value for key, value in flags.items() if value not in (None, [], {})}
    given, changes = as_config(flags), {}
    for key in flags:
        value = getattr(given, key)
        changes[key] = getattr(config, key) | value if isinstance(value, dict) else value
    if "latex" in flags:
        changes["latex"] = attrs.evolve(config.latex, **flags["latex"])
    if "datasets" not in flags:  # a flag also wins over what a data set in the file says
        blank = {key: getattr(TaskKeys(), key) for key in stated(given, TaskKeys)}
        changes["datasets"] = [attrs.evolve(entry, **blank) for entry in config.datasets]
    return attrs.evolve(config, **changes)


def split_dataset(text: str, folder: Path = Path()) -> tuple[str, str | None]:
    """`DATASET@PROTOCOL` as its two parts, unless the whole is a path."""
    name, at, protocol = text.rpartition("@")
    if not at or "/" in protocol.partition(":")[0] or (folder / Path(text).expanduser()).exists():
        return text, None
    return name, protocol
