"""A table's rows: each method, once for each value of the swept options that it has."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import attrs

from faceplug.errors import FaceplugError
from faceplug.evaluation.terms import Contender, assignments
from faceplug.experiments.config import PIPELINE_KEYS, Config
from faceplug.pipeline import Pipeline
from faceplug.plugins.compose import compose
from faceplug.plugins.registry import installed


class _Base(NamedTuple):
    """One method as its entry describes it."""

    name: str
    method: str | None
    parts: Config
    settings: Config

    def compose(self, more: Config) -> Pipeline:
        return compose(self.method, **self.parts, settings=self.settings | more)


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
        # A record's candidates are whole pipelines, which no longer lean on the method's defaults.
        bases = {
            choice: _Base(name, None, _checked(spec) | self.parts, {})
            for choice, spec in entry.get("candidates", {}).items()
        }
        bases = bases or {"": _Base(name, method, parts, entry.get("set", {}))}
        rows = {row.title: row for row in (self._row(blank, bases, swept) for swept in combinations(self.sweeps))}
        if all(row.refusal for row in rows.values()):
            raise FaceplugError(next(iter(rows.values())).refusal)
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

    def _row(self, blank: Contender, bases: Mapping[str, _Base], swept: Config) -> Contender:
        candidates, refusal, applied = {}, "", swept
        try:
            for (earlier, base), choice in itertools.product(bases.items(), combinations(self.tuned)):
                pipeline, used = self._compose(base, self.settings | swept | choice)
                chosen = assignments({path: value for path, value in choice.items() if path in used})
                candidates[", ".join(filter(None, (earlier, chosen)))] = pipeline
                applied = {path: value for path, value in swept.items() if path in used}
        except FaceplugError as error:
            candidates, refusal = {}, str(error)
        marks = {**blank.swept, **{path: str(value) for path, value in applied.items()}}
        return attrs.evolve(blank, candidates=candidates, refusal=refusal, swept=marks)

    def _compose(self, base: _Base, shared: Config) -> tuple[Pipeline, Config]:
        """The pipeline, and those of the shared settings that it has."""
        used = {path: value for path, value in shared.items() if not _depth(path)}
        flags = {
            kind: base.parts[kind]
            for kind in ("learner", "coder")
            if kind in self.parts and base.parts[kind] is self.parts[kind]
        }
        base = base._replace(parts={key: part for key, part in base.parts.items() if key not in flags})
        for kind, flag in flags.items():
            flagged = base._replace(parts=base.parts | {kind: flag})
            base = flagged if self._takes(f"the {kind} {_names({kind: flag})[0]}", flagged, used) else base
        for _, level in itertools.groupby(sorted(shared, key=_depth), _depth):  # a slot's content settles its options
            spec = base.compose(used).spec
            for path in level:
                if _has(spec, path.split(".")) or self._takes(path, base, used | {path: shared[path]}):
                    self._taken.add(path)
                    used[path] = shared[path]
        return base.compose(used), used

    def _takes(self, what: str, base: _Base, settings: Config) -> bool:
        try:
            base.compose(settings)
        except FaceplugError as error:
            self._missed.setdefault(what, {})[base.name] = error
            return False
        self._taken.add(what)
        return True


def _checked(spec: Any) -> Config:
    if not isinstance(spec, dict) or spec.keys() - PIPELINE_KEYS.keys():
        raise FaceplugError(f"A candidate must be a table of preprocess, feature and classifier, not {spec!r}.")
    return spec


def combinations(axes: Mapping[str, list[Any]]) -> Iterator[Config]:
    return (dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values()))


def _depth(path: str) -> int:
    return path.count(".")


def _has(spec: Any, keys: list[str]) -> bool:
    if isinstance(spec, list):  # members go by position or by name
        spec = {
            key: member
            for at, member in enumerate(spec)
            if isinstance(member, dict)
            for key in (str(at), member["name"])
        }
    return not keys or (isinstance(spec, dict) and keys[0] in spec and _has(spec[keys[0]], keys[1:]))


def _names(parts: Config) -> list[str]:
    listed = [part for value in parts.values() for part in (value if isinstance(value, list) else [value])]
    return [str(part.get("name", "")) if isinstance(part, dict) else str(part) for part in listed]
