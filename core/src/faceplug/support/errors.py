"""The errors that a user can mend, and the wording they share."""

import difflib
from collections.abc import Iterable


class FaceplugError(ValueError):
    """The input or the options are wrong; the message names the cause."""


class UnreadableImageError(FaceplugError):
    """One image cannot be used. Work on many images lists it and goes on."""


class NotADatasetError(FaceplugError):
    """A path holds nothing that any reader knows. One that is damaged raises a plain `FaceplugError`."""


class ModelUnavailableError(FaceplugError):
    """A model file is not at hand and cannot be downloaded; the message says where to get it."""


class MissingExtraError(FaceplugError, ImportError):
    """An optional library is not installed; the message says how to get it."""


def unknown(what: str, name: str, known: Iterable[str]) -> FaceplugError:
    """The error for a name that does not exist, with its near matches and the full choice."""
    names = sorted(known)
    near = difflib.get_close_matches(name.lower(), names, n=3)
    guess = f" Did you mean {' or '.join(map(repr, near))}?" if near else ""
    return FaceplugError(f"Unknown {what} {name!r}.{guess} Available: {', '.join(names) or 'none'}.")


def some(items: Iterable[object], limit: int = 5) -> str:
    """The first few items as text, and how many more there are."""
    texts = [str(item) for item in items]
    more = f" and {len(texts) - limit} more" if len(texts) > limit else ""
    return ", ".join(texts[:limit]) + more


def cause(error: BaseException) -> str:
    """An error in one line: ours as it is, any other with its type."""
    return str(error) if isinstance(error, FaceplugError) else f"{type(error).__name__}: {error}"
