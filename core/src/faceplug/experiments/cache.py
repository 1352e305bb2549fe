"""Finished trials on disk, each under a hash of all that it depends on. A file is whole or absent."""

import contextlib
import hashlib
import json
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from faceplug.components.classifier import Decision
from faceplug.components.corruption import Corruption
from faceplug.components.device import Device
from faceplug.components.protocol import Split
from faceplug.components.slots import describe
from faceplug.components.state import dump_state, load_state
from faceplug.data.frames import Frames, has_face, present
from faceplug.experiments.axes import Contender
from faceplug.experiments.trials import Trial
from faceplug.experiments.versions import code_hash, versions
from faceplug.support.files import write_whole


def digest(*parts: Any) -> str:
    """A hash of JSON values, attrs records and small arrays."""

    def plain(value: Any) -> Any:
        return value.tolist() if isinstance(value, np.ndarray) else attrs.asdict(value, recurse=False)

    return hashlib.sha256(json.dumps(parts, default=plain).encode()).hexdigest()


def trial_inputs(contender: Contender, corruption: Corruption | None, device: Device | None) -> str:
    """A hash of the options and the code that a trial depends on."""
    components = [*contender.candidates.values(), *filter(None, (corruption, device))]
    return digest(
        list(contender.candidates), list(map(describe, components)), code_hash(components), versions(components)
    )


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
        write_whole(self.folder / f"{key}.safetensors", dump_state(attrs.asdict(trial)), private=True)

    def load(self, key: str) -> Trial | None:
        """The trial, unless it is missing or damaged, in which case it is simply run again."""
        with contextlib.suppress(Exception):
            parts = load_state((self.folder / f"{key}.safetensors").read_bytes())
            split, decision = Split(**parts.pop("split")), Decision(**parts.pop("decision"))
            return Trial(split=split, decision=decision, **parts)
        return None
