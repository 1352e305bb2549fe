"""What a device must do."""

from faceplug.components.device import Device
from faceplug.registry import devices
from faceplug.registry.builder import create
from faceplug.registry.entries import installed
from faceplug.support.errors import FaceplugError
from faceplug.testing import coders
from faceplug.testing.contract import Contract, NotCheckedError, require

contract = Contract()


@contract
def coders_keep_their_contracts(device: Device) -> None:
    """Give each coder's codes, or raise FaceplugError from check where the hardware is missing."""
    require(device.coders, "it has a kernel for no coder")
    try:
        device.check()
    except FaceplugError as error:
        raise NotCheckedError(str(error)) from error
    names = sorted(device.coders & set(installed().names("coder")))
    if not names:
        raise NotCheckedError(f"None of its coders is installed: {', '.join(sorted(device.coders))}.")
    with devices.device(device):
        for name in names:
            for check in coders.contract:
                check(create("coder", name))
