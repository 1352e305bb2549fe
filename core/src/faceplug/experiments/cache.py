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
from faceplug.components.protocol import PairList, Split
from faceplug.components.slots import describe, files_hash
from faceplug.components.state import sealed, unsealed
from faceplug.data.frames import Frames, has_face, present
from faceplug.experiments.axes import Contender
from faceplug.experiments.trials import Trial
from faceplug.experiments.versions import code_stamp, versions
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
    code = code_stamp(components), versions(components)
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
        write_whole(self.folder / f"{key}.safetensors", sealed(attrs.asdict(trial)), private=True)

    def load(self, key: str) -> Trial | None:
        """The trial, unless it is missing or damaged, in which case it is simply run again."""
        file = self.folder / f"{key}.safetensors"
        parts = unsealed(file.read_bytes()) if os.access(file, os.R_OK) else None
        if parts is None:
            return None
        split, decision = parts.pop("split"), Decision(**parts.pop("decision"))
        split["pairs"] = split["pairs"] and tuple(PairList(**pairs) for pairs in split["pairs"])
        return Trial(split=Split(**split), decision=decision, **parts)
