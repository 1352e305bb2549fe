"""A job: the trials on one split that share a feature. It carries its own data, so a worker needs no disk."""

import pickle
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import attrs

from faceplug import parallel
from faceplug.arrays import Floats, Ints
from faceplug.components.device import Device
from faceplug.data.frames import Framing
from faceplug.errors import cause
from faceplug.evaluation.bench import Bench, Deal, Trial
from faceplug.evaluation.terms import Contender
from faceplug.experiments.cache import Cache
from faceplug.experiments.versions import code_hash
from faceplug.plugins import devices
from faceplug.plugins.registry import LOOSE_FILES, run_loose_file

Outcomes = dict[str, Trial | str]
"""By key: a trial, or why it failed."""


class Order(NamedTuple):
    key: str
    contender: Contender
    corrupt: str | None
    code: str
    """The hash of the code that is to run."""


@attrs.frozen(eq=False, kw_only=True)
class Job:
    orders: Sequence[Order]
    frames: Mapping[Framing, Sequence[Floats]]
    labels: Ints
    deal: Deal
    device: Device | None

    def packed(self) -> "Parcel":
        return Parcel(list(LOOSE_FILES.values()), pickle.dumps(self))

    def run(self, threads: int | None, cache: Cache | None) -> Outcomes:
        """Each trial goes into the cache as it finishes. One that fails does not stop the next."""
        bench, outcomes = Bench(self.frames, self.labels, self.deal), Outcomes()
        with parallel.jobs(threads):
            for key, contender, corrupt, code in self.orders:
                if code_hash(contender.candidates.values()) != code:
                    outcomes[key] = (
                        "A worker has another version of faceplug or of a plugin. Install the same everywhere."
                    )
                    continue
                try:
                    with devices.device(self.device):
                        outcomes[key] = trial = bench.trial(contender, corrupt)
                except (Exception, SystemExit) as error:
                    outcomes[key] = cause(error)
                else:
                    if cache:
                        cache.save(key, trial)
        return outcomes


@attrs.frozen
class Parcel:
    """A job on its way to another process. It is opened inside the task, after the loose plugins that it needs.

    A Dask worker that cannot import an argument of a task would exit, where this fails the task alone.
    """

    loose_files: Sequence[tuple[str, bytes]]
    job: bytes = attrs.field(repr=False)

    def run(self, threads: int, cache: Cache | None) -> Outcomes:
        for file, source in self.loose_files:
            run_loose_file(file, source)
        job: Job = pickle.loads(self.job)  # made by `Job.packed`, never read from a file
        return job.run(threads, cache)
