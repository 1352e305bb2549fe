"""A table's rows: each method, once for each value of the swept options that it has."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import attrs

from faceplug.experiments.axes import Contender, assignments
from faceplug.experiments.config import Config, MethodEntry, Parts, Table, read_table, stated
from faceplug.pipeline.compose import assemble
from faceplug.pipeline.pipeline import Pipeline
from faceplug.registry.builder import missing_option, name_of
from faceplug.registry.entries import installed
from faceplug.support.errors import FaceplugError


class _Recipe(NamedTuple):
    """One pipeline as a method's entry describes it."""

    method: str | None
    parts: Table
    settings: Table


class Rows:
    """Makes contenders. What is said for all methods applies to those that have a place for it; one must."""

    def __init__(self, config: Config, sweeps: dict[str, list[Any]], tuned: dict[str, list[Any]]) -> None:
        self.parts = stated(config, Parts)
        self.settings = {path: value for path, value in config.set.items() if not path.startswith("dataset.")}
        self.sweeps, self.tuned = sweeps, tuned
        self._placed: set[str] = set()
        self._unplaced: dict[str, dict[str, FaceplugError]] = {}
        """For each flag and setting, the methods that have no place for it, and why."""

    def of(self, entry: MethodEntry) -> list[Contender]:
        method, parts, registry = entry.method, stated(entry, Parts), installed()
        if isinstance(method, Pipeline):
            own = {"preprocess": list(method.preprocess), "feature": method.feature, "classifier": method.classifier}
            method, parts = None, own | parts
        name = entry.name or method or _joined(self.parts | parts) or registry.default("method", "--method").name
        known = registry.get("method", method) if method and method in registry.names("method") else None
        latex = entry.latex or (known.latex if known and not entry.name else "")
        blank = Contender(name, {}, method, known.citations if known else (), entry.refusal, latex, swept=entry.swept)
        if entry.refusal:
            return [blank]
        recipes = {"": _Recipe(method, self.parts | parts, entry.set)}
        if entry.candidates:  # a record's whole pipelines, which no longer lean on the method's defaults
            recipes = {
                choice: _Recipe(None, stated(read_table(Parts, spec, "candidates"), Parts) | self.parts, {})
                for choice, spec in entry.candidates.items()
            }
        rows = {row.title: row for row in (self._row(blank, recipes, swept) for swept in combinations(self.sweeps))}
        if all(row.refusal for row in rows.values()):
            raise FaceplugError(next(iter(rows.values())).refusal)
        return list(rows.values())

    def check(self, contenders: Sequence[Contender]) -> None:
        """A flag, a setting or a swept value that suits no method is a mistake, not a finding."""
        nowhere = [errors for what, errors in self._unplaced.items() if what not in self._placed]
        if nowhere:
            raise next(iter(nowhere[0].values()))
        working = {pair for row in contenders if not row.refusal for pair in row.swept.items()}
        for row in contenders:
            if self.sweeps and row.refusal and not row.swept.items() <= working:
                raise FaceplugError(row.refusal)

    def notes(self) -> list[str]:
        return [f"{what} does not apply to {', '.join(names)}" for what, names in self._unplaced.items()]

    def _row(self, blank: Contender, recipes: Mapping[str, _Recipe], swept: Table) -> Contender:
        candidates, refusal, applied = {}, "", swept
        try:
            for (earlier, recipe), choice in itertools.product(recipes.items(), combinations(self.tuned)):
                pipeline, used = self._compose(blank.name, recipe, self.settings | swept | choice)
                chosen = assignments({path: value for path, value in choice.items() if path in used})
                candidates[", ".join(filter(None, (earlier, chosen)))] = pipeline
                applied = {path: value for path, value in swept.items() if path in used}
        except FaceplugError as error:
            candidates, refusal = {}, str(error)
        marks = {**blank.swept, **{path: str(value) for path, value in applied.items()}}
        return attrs.evolve(blank, candidates=candidates, refusal=refusal, swept=marks)

    def _compose(self, name: str, recipe: _Recipe, shared: Table) -> tuple[Pipeline, Table]:
        """The pipeline, and those of the shared settings that its slots have a place for."""
        used = {path: value for path, value in shared.items() if not _depth(path)}
        pipeline, idle_flags = assemble(recipe.method, recipe.parts, recipe.settings | used)
        deeper = sorted(shared.keys() - used.keys(), key=lambda path: (_depth(path), path))
        for _, level in itertools.groupby(deeper, _depth):  # what fills a slot settles which options lie below it
            used |= {path: shared[path] for path in level if self._note(path, name, missing_option(pipeline, path))}
            pipeline, idle_flags = assemble(recipe.method, recipe.parts, recipe.settings | used)
        for kind in ("learner", "coder"):
            if kind in self.parts and recipe.parts[kind] is self.parts[kind]:
                self._note(f"the {kind} {name_of(self.parts[kind])}", name, idle_flags.get(kind))
            elif kind in idle_flags:
                raise idle_flags[kind]
        return pipeline, used

    def _note(self, what: str, method: str, obstacle: FaceplugError | None) -> bool:
        """Remember whether the method has a place for this flag or setting, and return that."""
        if obstacle:
            self._unplaced.setdefault(what, {})[method] = obstacle
        else:
            self._placed.add(what)
        return obstacle is None


def combinations(axes: Mapping[str, list[Any]]) -> Iterator[Table]:
    return (dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values()))


def _depth(path: str) -> int:
    return path.count(".")


def _joined(parts: Table) -> str:
    listed = [part for value in parts.values() for part in (value if isinstance(value, list) else [value])]
    return "+".join(map(name_of, listed))
