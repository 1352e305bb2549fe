"""Frees an ONNX model from the image size that its file declares.

YuNet's layers take any size, but ONNX Runtime holds a model to its declarations. They are dropped in memory, by walking
the file's protocol buffer: the `onnx` library would be a large dependency, and slow to import, for this one edit.
"""

from collections.abc import Iterator, Sequence

# Paths of field numbers in onnx.proto. A model's graph is 7, and a value's type, tensor type and shape are 2, 1 and 2.
_INPUT_SHAPES = (7, 11, 2, 1, 2)
_OUTPUT_SHAPES = (7, 12, 2, 1, 2)
_INNER_VALUES = (7, 13)

_NUMBER, _BYTES = 0, 2  # the only wire types in the messages on those paths


def without_shapes(model: bytes) -> bytes:
    for path in (_INPUT_SHAPES, _OUTPUT_SHAPES, _INNER_VALUES):
        model = _without(model, path)
    return model


def _without(message: bytes, path: Sequence[int]) -> bytes:
    kept = []
    for number, field, content in _fields(message):
        if number != path[0]:
            kept.append(field)
        elif len(path) > 1:
            inner = _without(content, path[1:])
            kept += [_encode(number << 3 | _BYTES), _encode(len(inner)), inner]
    return b"".join(kept)


def _fields(message: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """Each field's number, all of its bytes, and those of its content."""
    start = 0
    while start < len(message):
        key, at = _decode(message, start)
        value, at = _decode(message, at)
        end = at if key & 7 == _NUMBER else at + value
        yield key >> 3, message[start:end], message[at:end]
        start = end


def _decode(message: bytes, at: int) -> tuple[int, int]:
    """The number that starts here, seven bits to a byte, and where it ends."""
    value = shift = 0
    while message[at] & 128:
        value |= (message[at] & 127) << shift
        at, shift = at + 1, shift + 7
    return value | message[at] << shift, at + 1


def _encode(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _encode(value >> 7)
