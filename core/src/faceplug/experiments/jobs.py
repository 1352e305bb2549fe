"""A job: trials that share a feature's work. It carries its own data, so a worker needs no disk."""

import pickle
import sys
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import attrs

from faceplug import parallel
from faceplug.components.base import Component
from faceplug.components.corruption import Corruption
from faceplug.components.device import Device
from faceplug.data.frames import Frames, Framing
from faceplug.experiments.axes import Contender
from faceplug.experiments.cache import Cache
from faceplug.experiments.folds import Fold
from faceplug.experiments.trials import FoldRunner, Trial
from faceplug.experiments.versions import code_hash, packages_of, unimportable_modules
from faceplug.registry import devices
from faceplug.registry.loose import LOOSE_FILES, LooseFile
from faceplug.support.arrays import Ints
from faceplug.support.errors import cause

Outcomes = dict[str, Trial | str]
"""By key: a trial, or why it failed."""


class TrialRequest(NamedTuple):
    key: str
    contender: Contender
    corruption: Corruption | None
    fold: Fold
    fold_key: str


@attrs.frozen(eq=False)
class Job:
    requests: Sequence[TrialRequest]
    frames: Mapping[Framing, Frames]
    labels: Ints
    device: Device | None

    @property
    def components(self) -> list[Component]:
        pipelines = [pipeline for request in self.requests for pipeline in request.contender.candidates.values()]
        return [*pipelines, *(request.corruption for request in self.requests if request.corruption)]

    def failed(self, reason: str) -> Outcomes:
        return {request.key: reason for request in self.requests}

    def packed(self) -> "PackedJob":
        return PackedJob(
            list({file.path: file for file in LOOSE_FILES.values()}.values()),
            _pickled(self),
            packages := packages_of(self.components),
            code_hash(packages),
        )

    def run(self, threads: int | None, cache: Cache | None, keep_going: bool = True) -> Outcomes:
        """Each trial goes into the cache as it finishes. With `keep_going`, one that fails does not stop the next."""
        runner, fold, described, outcomes = None, "", dict[Any, Any](), Outcomes()
        for request in self.requests:
            if not runner or fold != request.fold_key:
                runner, fold = FoldRunner(self.frames, self.labels, request.fold, described), request.fold_key
            try:
                with parallel.jobs(threads), devices.device(self.device):
                    outcomes[request.key] = trial = runner.trial(request.contender, request.corruption)
            except (Exception, SystemExit) as error:  # a plugin may raise anything, and its cell reports it
                if not keep_going:
                    raise
                outcomes[request.key] = cause(error)
            else:
                if cache:
                    cache.save(request.key, trial)
        return outcomes


def _pickled(job: Job) -> bytes:
    """Classes from a script or a notebook travel whole, since a worker cannot import them."""
    import cloudpickle

    modules = [sys.modules[name] for name in unimportable_modules(job.components) if name != "__main__"]
    modules = [module for module in modules if module.__name__ not in cloudpickle.list_registry_pickle_by_value()]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(job)
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


@attrs.frozen
class PackedJob:
    """A job on its way to another process. It is opened inside the task, after the loose plugins that it needs.

    A Dask worker that cannot import an argument of a task would exit, where this fails the task alone.
    """

    loose_files: Sequence[LooseFile]
    job: bytes = attrs.field(repr=False)
    packages: Sequence[str]
    code: str
    """The hash of the code that is meant to run."""

    def run(self, threads: int, cache: Cache | None) -> Outcomes:
        for file in self.loose_files:
            file.run()
        job: Job = pickle.loads(self.job)  # made by `Job.packed`, never read from a file
        if code_hash(self.packages) != self.code:
            return job.failed("A worker has another version of faceplug or of a plugin. Install the same everywhere.")
        return job.run(threads, cache)
