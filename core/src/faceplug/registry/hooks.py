"""The hooks that a plugin module implements. Each returns what the module offers of one kind."""

# mypy: disable-error-code="empty-body"

from collections.abc import Iterable

import pluggy

from faceplug.components.classifier import Classifier
from faceplug.components.coder import Coder
from faceplug.components.corruption import Corruption
from faceplug.components.dataset import Dataset
from faceplug.components.device import Device
from faceplug.components.experiment import Experiment
from faceplug.components.feature import Feature
from faceplug.components.learner import Learner
from faceplug.components.method import Method
from faceplug.components.preprocessor import Preprocessor
from faceplug.components.protocol import Protocol

API_VERSION = 1
"""A plugin module states the version it was written for as `FACEPLUG_API`."""

KINDS: dict[str, type] = {
    "dataset": Dataset,
    "preprocessor": Preprocessor,
    "feature": Feature,
    "coder": Coder,
    "learner": Learner,
    "classifier": Classifier,
    "protocol": Protocol,
    "corruption": Corruption,
    "device": Device,
    "method": Method,
    "experiment": Experiment,
}

hookspec = pluggy.HookspecMarker("faceplug")
hookimpl = pluggy.HookimplMarker("faceplug")
"""Marks a plugin's hook: a function such as `faceplug_coders`, which returns a list of classes."""


@hookspec
def faceplug_datasets() -> Iterable[type[Dataset]]:
    """Sources of labelled images."""


@hookspec
def faceplug_preprocessors() -> Iterable[type[Preprocessor]]:
    """Steps from images to images."""


@hookspec
def faceplug_features() -> Iterable[type[Feature]]:
    """Steps from images to vectors."""


@hookspec
def faceplug_coders() -> Iterable[type[Coder]]:
    """Sparse coders."""


@hookspec
def faceplug_learners() -> Iterable[type[Learner]]:
    """Dictionary learners."""


@hookspec
def faceplug_classifiers() -> Iterable[type[Classifier]]:
    """Decision rules."""


@hookspec
def faceplug_protocols() -> Iterable[type[Protocol]]:
    """Ways to split a data set."""


@hookspec
def faceplug_corruptions() -> Iterable[type[Corruption]]:
    """Kinds of damage to the test images."""


@hookspec
def faceplug_devices() -> Iterable[type[Device]]:
    """Other hardware for coders."""


@hookspec
def faceplug_methods() -> Iterable[Method]:
    """Named pipelines."""


@hookspec
def faceplug_experiments() -> Iterable[Experiment]:
    """Papers' protocols and claims."""
