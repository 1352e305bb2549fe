"""Fitted state as bytes: arrays in safetensors, the rest in JSON. Nothing is pickled."""

import hashlib
import json
from typing import Any

import numpy as np
import safetensors.numpy

from faceplug.maths.dictionary import Dictionary
from faceplug.support.arrays import State
from faceplug.support.errors import FaceplugError


def dump_state(state: State) -> bytes:
    """Serialise any component's fitted state."""
    arrays: dict[str, Any] = {}

    def pack(value: Any) -> Any:
        match value:
            case np.ndarray() if value.dtype.kind in "biuf":
                name = str(len(arrays))
                arrays[name] = np.asarray(value, order="C")
                return {"array": name}
            case np.generic():
                return pack(value.item())
            case Dictionary():
                return {"dictionary": pack([value.atoms, value.labels, value.classifier, value.objective])}
            case dict() if all(isinstance(key, str) for key in value):
                return {"dict": {key: pack(item) for key, item in value.items()}}
            case list() | tuple():
                return [pack(item) for item in value]
            case None | bool() | int() | float() | str():
                return value
        raise FaceplugError(
            f"Fitted state cannot hold a {type(value).__name__}: only numeric arrays, Dictionary "
            "objects, numbers and text, in lists and in dicts with text keys."
        )

    tree = json.dumps(pack(state)).encode()
    return bytes(safetensors.numpy.save({"tree": np.frombuffer(tree, np.uint8), **arrays}))


def sealed(state: State) -> bytes:
    """`dump_state` with a checksum, for a file of its own."""
    content = dump_state(state)
    return content + hashlib.sha256(content).digest()


def unsealed(data: bytes) -> State | None:
    """The state that `sealed` gave, or None if these bytes are damaged or are something else."""
    return load_state(data[:-32]) if hashlib.sha256(data[:-32]).digest() == data[-32:] else None


def load_state(data: bytes) -> State:
    """The state that `dump_state` serialised. Tuples come back as lists."""
    arrays = safetensors.numpy.load(data)

    def unpack(value: Any) -> Any:
        match value:
            case {"array": name}:
                return arrays[name]
            case {"dictionary": parts}:
                return Dictionary(*unpack(parts))
            case {"dict": items}:
                return {key: unpack(item) for key, item in items.items()}
            case list():
                return [unpack(item) for item in value]
        return value

    state: State = unpack(json.loads(arrays["tree"].tobytes()))
    return state
