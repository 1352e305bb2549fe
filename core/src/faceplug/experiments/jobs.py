"""A job: the trials on one fold that share a feature. It carries its own data, so a worker needs no disk."""

import pickle
from collections.abc import Mapping, Sequence
from typing import NamedTuple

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
from faceplug.experiments.versions import code_hash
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
            pickle.dumps(self),
            code_hash(self.components),
        )

    def run(self, threads: int | None, cache: Cache | None, keep_going: bool = True) -> Outcomes:
        """Each trial goes into the cache as it finishes. With `keep_going`, one that fails does not stop the next."""
        runner, outcomes = FoldRunner(self.frames, self.labels, self.requests[0].fold), Outcomes()
        for request in self.requests:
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


@attrs.frozen
class PackedJob:
    """A job on its way to another process. It is opened inside the task, after the loose plugins that it needs.

    A Dask worker that cannot import an argument of a task would exit, where this fails the task alone.
    """

    loose_files: Sequence[LooseFile]
    job: bytes = attrs.field(repr=False)
    code: str
    """The hash of the code that is meant to run."""

    def run(self, threads: int, cache: Cache | None) -> Outcomes:
        for file in self.loose_files:
            file.run()
        job: Job = pickle.loads(self.job)  # made by `Job.packed`, never read from a file
        if code_hash(job.components) != self.code:
            return job.failed("A worker has another version of faceplug or of a plugin. Install the same everywhere.")
        return job.run(threads, cache)
