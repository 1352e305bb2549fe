"""A configuration: the keys that flags and TOML files share, read and checked."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from faceplug.errors import FaceplugError, unknown

Config = dict[str, Any]

_PART = (str, dict)
PIPELINE_KEYS = {"preprocess": (str, list), "feature": _PART, "coder": _PART, "learner": _PART, "classifier": _PART}
TASK_KEYS = {"label": (str,), "protocol": (str,), "where": (dict,), "corrupt": (str,)}
_NAMED = {"name": (str,), "set": (dict,), "swept": (dict,)}
_METHOD = {**_NAMED, **PIPELINE_KEYS, "method": (str,), "candidates": (dict,), "refusal": (str,)}
_DATASET = {**_NAMED, **TASK_KEYS, "dataset": (str, os.PathLike)}
_TOP = {
    **PIPELINE_KEYS,
    **TASK_KEYS,
    "device": (str,),
    "methods": (list,),
    "datasets": (list,),
    **dict.fromkeys(("set", "sweep", "tune", "record"), (dict,)),
    **dict.fromkeys(("repeats", "seed"), (int,)),
}
_WORDS = {str: "text", dict: "a table", list: "a list", int: "a whole number", os.PathLike: "a path"}

RECORD_FORMAT = 1


def read_config(path: Path) -> Config:
    """A TOML file's configuration. Its relative paths start at its own folder."""
    try:
        config = checked(tomllib.loads(path.read_text("utf-8-sig")))
    except OSError as error:
        raise FaceplugError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise FaceplugError(f"{path} is not UTF-8 text, as TOML must be. Save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, FaceplugError) as error:
        raise FaceplugError(f"{path}: {error}") from error
    if not config:
        raise FaceplugError(f"{path} holds no settings.")
    if config.get("record", {}).get("format", 1) not in range(RECORD_FORMAT + 1):
        raise FaceplugError(f"{path} was written by a newer faceplug, in record format {config['record']['format']}.")
    for entry in config.get("datasets", ()):
        for table, key in ((entry, "dataset"), (entry.get("set", {}), "path")):
            if key in table:
                name, protocol = split_dataset(str(table[key]), path.parent)
                if (path.parent / name).exists():
                    table[key] = str(path.parent / name) + (f"@{protocol}" if protocol else "")
    return config


def checked(config: Mapping[str, Any]) -> Config:
    """A copy with known keys and right types, paths as dotted text, and each method and data set a table."""
    given = dict(config)
    for one, many in (("method", "methods"), ("dataset", "datasets")):
        if one in given and many in given:
            raise FaceplugError(f"Give {one} or {many}, not both.")
        if one in given or many in given:
            entries = given.pop(one if one in given else many)
            given[many] = list(entries) if isinstance(entries, list | tuple) else [entries]
    top = _table(given, _TOP, "the configuration")
    for one, many, keys in (("method", "methods", _METHOD), ("dataset", "datasets", _DATASET)):
        if many in top:
            top[many] = [_table(entry if isinstance(entry, dict) else {one: entry}, keys, many) for entry in top[many]]
    return top


def overridden(config: Config, flags: Mapping[str, Any]) -> Config:
    """The flags that were given, over `config`: tables merge, and everything else is replaced."""
    given = checked({key: value for key, value in flags.items() if value not in (None, [], {})})
    merged = config | {
        key: config.get(key, {}) | value if key in ("set", "sweep", "tune", "where") else value
        for key, value in given.items()
    }
    if "datasets" not in given and "datasets" in merged:  # a flag also wins over what a data set in the file says
        merged["datasets"] = [
            {key: value for key, value in entry.items() if key not in given.keys() & TASK_KEYS.keys()}
            for entry in merged["datasets"]
        ]
    return merged


def split_dataset(text: str, folder: Path = Path()) -> tuple[str, str | None]:
    """`DATASET@PROTOCOL` as its two parts, unless the whole is a path."""
    name, at, protocol = text.rpartition("@")
    return (
        (name, protocol)
        if at and not (folder / Path(text).expanduser()).exists() and "/" not in protocol
        else (text, None)
    )


def _table(table: Mapping[str, Any], keys: Mapping[str, tuple[type, ...]], where: str) -> Config:
    for key, value in table.items():
        if key not in keys:
            raise unknown(f"key in {where}:", key, keys)
        if not isinstance(value, keys[key]) or isinstance(value, bool):
            raise FaceplugError(
                f"{key} in {where} must be {' or '.join(_WORDS[kind] for kind in keys[key])}, not {value!r}."
            )
    return {key: _dotted(value) if key in ("set", "sweep", "tune") else value for key, value in table.items()}


def _dotted(table: Mapping[str, Any], prefix: str = "") -> Config:
    """TOML reads an unquoted `feature.size` as nested tables; this joins them again."""
    flat: Config = {}
    for key, value in table.items():
        path = prefix[:-1] if key == "name" and prefix else prefix + key
        flat |= _dotted(value, f"{path}.") if isinstance(value, dict) else {path: value}
    return flat
