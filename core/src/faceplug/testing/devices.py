"""What a device must do."""

from faceplug.components.device import Device
from faceplug.errors import FaceplugError
from faceplug.plugins import devices
from faceplug.plugins.builder import create
from faceplug.plugins.registry import installed
from faceplug.testing import coders
from faceplug.testing.contract import Contract, require

contract = Contract()


@contract
def coders_keep_their_contracts_or_it_says_what_is_missing(device: Device) -> None:
    """Give each coder's codes, or raise FaceplugError from check where the hardware is missing."""
    require(device.coders, "it has a kernel for no coder")
    try:
        device.check()
    except FaceplugError:
        return
    with devices.device(device):
        for name in sorted(device.coders & set(installed().names("coder"))):
            for check in coders.contract:
                check(create("coder", name))
