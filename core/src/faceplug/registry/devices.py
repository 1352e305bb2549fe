"""Choosing a device by name."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from faceplug.components.base import Component
from faceplug.components.device import Device, chosen_device
from faceplug.components.slots import members
from faceplug.registry.builder import create
from faceplug.registry.entries import installed
from faceplug.support.errors import FaceplugError, unknown
from faceplug.support.progress import setting

CPU = "cpu"


def find_device(name: str, users: Iterable[Component] | None = None) -> Device | None:
    """The installed device of that name, or None for the CPU. If `users` are given, one must gain from it."""
    if name == CPU:
        return None
    if name not in installed().names("device"):
        raise unknown("device", name, [CPU, *installed().names("device")])
    found: Device = create("device", name)
    coders = {member.name for user in users or () for member in members(user) if member.kind == "coder"}
    if users is not None and not coders & found.coders:
        raise FaceplugError(
            f"Nothing here runs on the device {name}, which has the coders {', '.join(sorted(found.coders))}."
        )
    return found


@contextmanager
def device(choice: str | Device | None) -> Iterator[None]:
    """Inside a `with` block, run the coders that this device has a kernel for on it. None means the CPU.

    >>> with device("cuda"):  # doctest: +SKIP
    ...     codes = coder.encode(signals, dictionary)
    """
    found = find_device(choice) if isinstance(choice, str) else choice
    if found:
        found.check()
    with setting(chosen_device, found):
        yield
