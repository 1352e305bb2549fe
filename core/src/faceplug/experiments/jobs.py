"""A job: the trials on one split that share a feature. It carries its own data, so a worker needs no disk."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import attrs

from faceplug import parallel
from faceplug.arrays import Floats, Ints
from faceplug.data.frames import Framing
from faceplug.errors import cause
from faceplug.evaluation.bench import Bench, Deal, Trial
from faceplug.evaluation.terms import Contender
from faceplug.experiments.cache import Cache
from faceplug.experiments.versions import code_hash
from faceplug.plugins.registry import LOOSE_FILES, run_loose_file

Outcomes = dict[str, Trial | str]
"""By key: a trial, or why it failed."""


class Order(NamedTuple):
    key: str
    contender: Contender
    corrupt: str | None
    code: str
    """The hash of the code that is to run."""


class _LooseFile(NamedTuple):
    """Arrives on a worker as a loaded plugin, ahead of the components that it defines."""

    file: str
    source: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        return run_loose_file, (self.file, self.source)


@attrs.frozen(eq=False, kw_only=True)
class Job:
    plugins: Sequence[Any] = attrs.field(factory=lambda: [_LooseFile(*loose) for loose in LOOSE_FILES.values()])
    orders: Sequence[Order]
    frames: Mapping[Framing, Sequence[Floats]]
    labels: Ints
    deal: Deal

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
                    outcomes[key] = trial = bench.trial(contender, corrupt)
                except (Exception, SystemExit) as error:
                    outcomes[key] = cause(error)
                else:
                    if cache:
                        cache.save(key, trial)
        return outcomes
