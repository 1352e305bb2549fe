"""What every component must do."""

import json

import attrs

from faceplug.components.base import Component
from faceplug.components.slots import describe
from faceplug.registry.builder import Builder
from faceplug.testing.contract import Contract, require

contract = Contract()


@contract
def is_documented(component: Component) -> None:
    """Give the class a docstring, and declare each option with faceplug.option or faceplug.slot."""
    require(component.summary(), "it has no summary")
    for field in attrs.fields(type(component)):
        require(field.metadata.get("help"), f"the option {field.name} has no help text")
    loose = [name for name, value in vars(type(component)).items() if type(value) is type(attrs.field())]
    require(not loose, f"it declares {', '.join(loose)} but is not decorated with @attrs.frozen")


@contract
def options_survive_a_record(component: Component) -> None:
    """Use options that JSON can hold: numbers, text, booleans, sizes, tuples of those, or None."""
    spec = json.loads(json.dumps(describe(component)))
    rebuilt = Builder().build(type(component), {}, spec, component.name)
    require(rebuilt == component, f"built again from {spec}, it is {rebuilt}")
