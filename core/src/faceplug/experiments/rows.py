"""A table's rows: each method, once for each value of the swept options that it has."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs

from faceplug.errors import FaceplugError
from faceplug.evaluation.terms import Contender, assignments
from faceplug.experiments.config import PIPELINE_KEYS, Config
from faceplug.pipeline import Pipeline
from faceplug.plugins.compose import compose
from faceplug.plugins.registry import installed


class Rows:
    """Makes contenders. What is said for all methods applies to those that have a place for it; one must."""

    def __init__(self, config: Config, sweeps: dict[str, list[Any]], tuned: dict[str, list[Any]]) -> None:
        self.parts = {key: config[key] for key in PIPELINE_KEYS if key in config}
        self.settings = {
            path: value for path, value in config.get("set", {}).items() if not path.startswith("dataset.")
        }
        self.sweeps, self.tuned = sweeps, tuned
        self._taken: set[str] = set()
        self._missed: dict[str, dict[str, FaceplugError]] = {}

    def of(self, entry: Config) -> list[Contender]:
        method = entry.get("method")
        parts = self.parts | {key: entry[key] for key in PIPELINE_KEYS if key in entry}
        name = entry.get("name") or method or "+".join(_names(parts)) or installed().default("method", "--method").name
        citations = installed().get("method", str(method)).citations if method in installed().names("method") else ()
        blank = Contender(name, {}, method, citations, swept=entry.get("swept", {}))
        if "refusal" in entry:
            return [attrs.evolve(blank, refusal=entry["refusal"])]
        if "candidates" in entry:  # a record's: resolved already
            recipes = entry["candidates"].items()
            return [
                attrs.evolve(
                    blank,
                    candidates={
                        choice: self._compose(name, None, self._over(spec), {}, self.settings)[0]
                        for choice, spec in recipes
                    },
                )
            ]

        rows: dict[str, Contender] = {}
        for swept in combinations(self.sweeps):
            candidates, refusal = {}, ""
            try:
                for choice in combinations(self.tuned):
                    pipeline, used = self._compose(
                        name, method, parts, entry.get("set", {}), self.settings | swept | choice
                    )
                    candidates[assignments({path: value for path, value in choice.items() if path in used})] = pipeline
                    applied = {path: str(value) for path, value in swept.items() if path in used}
            except FaceplugError as error:
                if not swept:
                    raise
                candidates, refusal, applied = {}, str(error), {path: str(value) for path, value in swept.items()}
            row = attrs.evolve(blank, candidates=candidates, refusal=refusal, swept=applied)
            rows.setdefault(row.title, row)
        if all(row.refusal for row in rows.values()):
            raise FaceplugError(f"{name}: {refusal}")
        return list(rows.values())

    def check(self, contenders: Sequence[Contender]) -> None:
        for what in self._missed.keys() - self._taken:
            raise next(iter(self._missed[what].values()))
        working = {pair for row in contenders if not row.refusal for pair in row.swept.items()}
        for row in contenders:  # a swept value that suits no method is a mistake, not a finding
            if self.sweeps and row.refusal and not row.swept.items() <= working:
                raise FaceplugError(row.refusal)

    def notes(self) -> list[str]:
        return [f"{what} does not apply to {', '.join(names)}" for what, names in self._missed.items()]

    def _over(self, spec: Config) -> Config:
        if not isinstance(spec, dict) or spec.keys() - PIPELINE_KEYS.keys():
            raise FaceplugError(f"A candidate must be a table of preprocess, feature and classifier, not {spec!r}.")
        return spec | self.parts

    def _compose(
        self, name: str, method: str | None, parts: Config, own: Config, shared: Config
    ) -> tuple[Pipeline, Config]:
        """The pipeline, and those of the shared settings that it has."""
        for kind in ("learner", "coder"):
            if kind in self.parts and parts[kind] is self.parts[kind]:
                rest = {key: part for key, part in parts.items() if key not in ("learner", "coder")}
                probe = rest | {key: parts[key] for key in ("learner", kind) if key in parts}
                if not self._takes(f"the {kind} {_names({kind: parts[kind]})[0]}", name, method, probe, own):
                    parts = {key: part for key, part in parts.items() if key != kind}
        used: Config = {}
        for _, level in itertools.groupby(sorted(shared, key=_depth), _depth):  # a slot's content settles its options
            spec = compose(method, **parts, settings=own | used).spec
            for path in level:
                if _has(spec, path.split(".")):
                    self._taken.add(path)
                    used[path] = shared[path]
                elif self._takes(path, name, method, parts, own | used | {path: shared[path]}):
                    used[path] = shared[path]
        return compose(method, **parts, settings=own | used), used

    def _takes(self, what: str, name: str, method: str | None, parts: Config, settings: Config) -> bool:
        try:
            compose(method, **parts, settings=settings)
        except FaceplugError as error:
            self._missed.setdefault(what, {})[name] = error
            return False
        self._taken.add(what)
        return True


def combinations(axes: Mapping[str, list[Any]]) -> Iterator[Config]:
    return (dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values()))


def _depth(path: str) -> int:
    return path.count(".")


def _has(spec: Any, keys: list[str]) -> bool:
    return not keys or (isinstance(spec, dict) and keys[0] in spec and _has(spec[keys[0]], keys[1:]))


def _names(parts: Config) -> list[str]:
    listed = [part for value in parts.values() for part in (value if isinstance(value, list) else [value])]
    return [str(part.get("name", "")) if isinstance(part, dict) else str(part) for part in listed]
