"""Finished trials on disk, each under a hash of all that it depends on. A file is whole or absent."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from faceplug.components.classifier import Decision
from faceplug.components.corruption import Corruption
from faceplug.components.device import Device
from faceplug.components.protocol import Split
from faceplug.components.slots import describe, files_hash
from faceplug.components.state import dump_state, load_state
from faceplug.data.frames import Frames, has_face, present
from faceplug.experiments.axes import Contender
from faceplug.experiments.trials import Trial
from faceplug.experiments.versions import code_hash, imports_stamp, versions
from faceplug.support.files import write_whole


def digest(*parts: Any) -> str:
    """A hash of JSON values, attrs records and small arrays."""

    def plain(value: Any) -> Any:
        return value.tolist() if isinstance(value, np.ndarray) else attrs.asdict(value, recurse=False)

    return hashlib.sha256(json.dumps(parts, default=plain).encode()).hexdigest()


def trial_inputs(contender: Contender, corruption: Corruption | None, device: Device | None) -> str:
    """A hash of the options, the code and the files that a trial depends on."""
    components = [*contender.candidates.values(), *filter(None, (corruption, device))]
    options = list(contender.candidates), list(map(describe, components))
    code = code_hash(components), imports_stamp(components), versions(components)
    return digest(options, code, list(map(files_hash, components)))


def frames_digest(frames: Frames) -> str:
    hashed = hashlib.sha256(has_face(frames).tobytes())
    for frame in present(frames):
        hashed.update(str(frame.shape).encode())
        hashed.update(np.ascontiguousarray(frame).data)
    return hashed.hexdigest()


@attrs.frozen
class Cache:
    folder: Path

    def save(self, key: str, trial: Trial) -> None:
        content = dump_state(attrs.asdict(trial))
        write_whole(self.folder / f"{key}.safetensors", content + hashlib.sha256(content).digest(), private=True)

    def load(self, key: str) -> Trial | None:
        """The trial, unless it is missing or damaged, in which case it is simply run again."""
        file = self.folder / f"{key}.safetensors"
        stored = file.read_bytes() if os.access(file, os.R_OK) else b""
        if hashlib.sha256(stored[:-32]).digest() != stored[-32:]:
            return None
        parts = load_state(stored[:-32])
        split, decision = Split(**parts.pop("split")), Decision(**parts.pop("decision"))
        return Trial(split=split, decision=decision, **parts)
