"""Finished trials on disk, each under a hash of all that it depends on. A file is whole or absent."""

import contextlib
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from faceplug.arrays import Floats
from faceplug.components.classifier import Decision
from faceplug.evaluation.bench import Trial
from faceplug.evaluation.protocols import Split
from faceplug.files import write_whole
from faceplug.storage import dump_state, load_state


def digest(*parts: Any) -> str:
    """A hash of JSON values, attrs records and small arrays."""

    def plain(value: Any) -> Any:
        return value.tolist() if isinstance(value, np.ndarray) else attrs.asdict(value, recurse=False)

    return hashlib.sha256(json.dumps(parts, default=plain).encode()).hexdigest()


def frames_digest(frames: Sequence[Floats]) -> str:
    hashed = hashlib.sha256()
    for frame in frames:
        hashed.update(str(frame.shape).encode())
        hashed.update(np.ascontiguousarray(frame).data)
    return hashed.hexdigest()


@attrs.frozen
class Cache:
    folder: Path

    def save(self, key: str, trial: Trial) -> None:
        write_whole(self.folder / f"{key}.safetensors", dump_state(attrs.asdict(trial)), private=True)

    def load(self, key: str) -> Trial | None:
        """The trial, unless it is missing or damaged, in which case it is simply run again."""
        with contextlib.suppress(Exception):
            parts = load_state((self.folder / f"{key}.safetensors").read_bytes())
            split, decision = Split(**parts.pop("split")), Decision(**parts.pop("decision"))
            return Trial(split=split, decision=decision, **parts)
        return None
