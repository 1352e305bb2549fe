"""Contracts: small named checks that every component of a kind must pass. They need no pytest.

```python
@pytest.mark.parametrize("check", faceplug.testing.checks("coder"), ids=str)
def test_contract(check):
    check(MyCoder())
```
"""

from typing import Any

from faceplug.support.errors import unknown
from faceplug.testing import (
    classifiers,
    coders,
    common,
    corruptions,
    datasets,
    devices,
    experiments,
    features,
    learners,
    methods,
    preprocessors,
    protocols,
)
from faceplug.testing.contract import Check, ContractError, NotCheckedError
from faceplug.testing.datasets import check_faces

__all__ = ["Check", "ContractError", "NotCheckedError", "check", "check_faces", "checks"]

_CONTRACTS = {
    "dataset": [*common.contract, *datasets.contract],
    "preprocessor": [*common.contract, *preprocessors.contract],
    "feature": [*common.contract, *features.contract],
    "coder": [*common.contract, *coders.contract],
    "learner": [*common.contract, *learners.contract],
    "classifier": [*common.contract, *classifiers.contract],
    "protocol": [*common.contract, *protocols.contract],
    "corruption": [*common.contract, *corruptions.contract],
    "device": [*common.contract, *devices.contract],
    "method": [*methods.contract],
    "experiment": [*experiments.contract],
}


def checks(kind: str) -> list[Check]:
    """The checks for one kind of component. Call each with the component."""
    if kind not in _CONTRACTS:
        raise unknown("kind", kind, _CONTRACTS)
    return list(_CONTRACTS[kind])


def check(component: Any) -> None:
    """Run all of a component's or method's checks, and raise `ContractError` at the first that fails.

    A check that cannot run here, as for a device without its hardware, raises `NotCheckedError`.
    """
    for one in checks(component.kind):
        one(component)
