"""Options: declared once on a component, and read from Python values or command-line text."""

import functools
import math
import numbers
import re
import types
import typing
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import attrs

from faceplug.data.geometry import Size
from faceplug.support.errors import FaceplugError

if TYPE_CHECKING:
    import cattrs

MAX_SIDE = 1024


def option(default: Any, help: str, *validators: Callable[..., Any]) -> Any:
    """Declare a component's option, for `--set`, `faceplug plugins` and saved records.

    >>> sparsity: int = option(10, "The most atoms in a code.", attrs.validators.ge(1))  # doctest: +SKIP

    Args:
        default: its value unless the user gives one. The field's annotation decides how text is read.
        help: one line on what it means.
        validators: those of attrs. None passes them all.
    """
    validator = attrs.validators.optional(list(validators)) if validators else None
    return attrs.field(default=default, validator=validator, kw_only=True, metadata={"help": help})


def read_option(value: Any, annotation: Any, path: str) -> Any:
    """`value`, or the text that spells it, as the option's declared type."""
    try:
        return _converter().structure(value, annotation)
    except (ValueError, TypeError, OverflowError) as error:
        raise FaceplugError(f"{path} must be {describe_type(annotation)}, not {value!r}.") from error


def plain_option(value: Any) -> Any:
    """An option's value as JSON can hold it and `read_option` reads it."""
    if isinstance(value, Size | Path):
        return str(value)
    return [plain_option(item) for item in value] if isinstance(value, tuple) else value


def describe_type(annotation: Any) -> str:
    """What an option of this type accepts, in words."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if _is_literal(annotation):
        return "one of " + ", ".join(map(str, arguments))
    if origin in (typing.Union, types.UnionType):
        return " or ".join(map(describe_type, arguments))
    if origin is tuple:
        return f"a list joined by +, each {describe_type(arguments[0])}"
    return _TYPE_WORDS.get(annotation, str(annotation))


_TYPE_WORDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a finite number",
    str: "text",
    Path: "a path",
    Size: f"HEIGHTxWIDTH, each from 1 to {MAX_SIDE}",
    types.NoneType: "none",
}


@functools.cache
def _converter() -> "cattrs.Converter":
    import cattrs

    converter = cattrs.Converter(detailed_validation=False)
    converter.register_structure_hook(bool, lambda value, _: attrs.converters.to_bool(value))
    converter.register_structure_hook(int, lambda value, _: _whole(value))
    converter.register_structure_hook(float, lambda value, _: _finite(value))
    converter.register_structure_hook(Size, lambda value, _: _size(value))

    def literal(value: Any, annotation: Any) -> Any:
        choices = typing.get_args(annotation)
        return choices[[str(choice) for choice in choices].index(str(value))]

    def optional(value: Any, annotation: Any) -> Any:
        if str(value).lower() == "none":
            return None
        return converter.structure(value, typing.get_args(annotation)[0])

    def several(value: Any, annotation: Any) -> Any:
        items = value.split("+") if isinstance(value, str) else value
        return tuple(converter.structure(item, typing.get_args(annotation)[0]) for item in items)

    converter.register_structure_hook_func(_is_literal, literal)
    converter.register_structure_hook_func(lambda kind: typing.get_args(kind)[1:] == (types.NoneType,), optional)
    converter.register_structure_hook_func(lambda kind: typing.get_args(kind)[1:] == (...,), several)
    return converter


def _is_literal(annotation: Any) -> bool:
    return getattr(annotation, "__origin__", None) is Literal


def _whole(value: Any) -> int:
    if isinstance(value, bool) or (isinstance(value, numbers.Real) and value % 1):
        raise ValueError(value)
    return int(value)


def _finite(value: Any) -> float:
    if isinstance(value, bool) or not math.isfinite(float(value)):
        raise ValueError(value)
    return float(value)


def _size(value: Any) -> Size:
    size = Size(*map(_whole, re.split("[xX×]", value) if isinstance(value, str) else value))  # noqa: RUF001
    if not 1 <= min(size) <= max(size) <= MAX_SIDE:
        raise ValueError(value)
    return size
