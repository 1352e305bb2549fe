"""A paper's experiment on the data at hand, and its claims beside what was measured."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from faceplug.api.comparison import compare
from faceplug.api.figures import figure_of, near_chance
from faceplug.api.results import Comparison
from faceplug.components.experiment import TOO_CLOSE, Claim, Data, Experiment, Study, Verdict
from faceplug.data.source import Source
from faceplug.experiments import planning
from faceplug.experiments.config import Table
from faceplug.experiments.result import Measurement
from faceplug.registry.datasets import recognise
from faceplug.registry.entries import installed
from faceplug.support.errors import FaceplugError, NotADatasetError, unknown


@attrs.frozen(eq=False)
class Reproduction:
    """An experiment's studies, run."""

    experiment: Experiment
    data: Mapping[str, Data]
    comparisons: Mapping[str, Comparison]

    def stand_in(self, study: str) -> str:
        """What stood in for the paper's data, in words; empty if nothing did."""
        wanted, used = self.experiment.studies[study].data, self.data[study]
        if used is wanted:
            return ""
        if any(result.data.faces.synthetic for result in self.comparisons[study].results()):
            return f"{used.name} (synthetic) stands in for {wanted.name}"
        return f"{used.name} stands in for {wanted.name}"

    def claims(self) -> list[dict[str, Any]]:
        """Each claim with what was `measured`, its `verdict`, its `leads` with their intervals, and any `stand_ins`.

        `verdict` is `supported`, `contradicted` or `too close to call`, and `note` qualifies it. `holds` says only
        whether the bare figures agree with the claim. If a cell failed, `holds` is None and `verdict` `not measured`.
        """
        return [self._judged(claim) for claim in self.experiment.claims]

    def _judged(self, claim: Claim) -> dict[str, Any]:
        studies: dict[str, None] = {}

        def findings(study: str, method: str, measure: str = "accuracy", **swept: object) -> list[float]:
            studies[study] = None
            return [figure_of(result, measure) for result in self._results(study, method, swept)]

        try:
            judged = self._weighed(claim.judge(findings), list(studies))
        except FaceplugError as error:
            judged = {"holds": None, "measured": str(error), "verdict": "not measured", "leads": [], "note": ""}
        stand_ins = dict.fromkeys(filter(None, map(self.stand_in, studies)))
        return {"claim": claim.text, **judged, "stand_ins": list(stand_ins)}

    def _weighed(self, verdict: Verdict, studies: list[str]) -> dict[str, Any]:
        outcome, note = verdict.outcome, "" if verdict.tested else "on the bare figures, without a test"
        results = [result for study in studies for result in self.comparisons[study].results()]
        if results and all(map(near_chance, results)):
            outcome, note = TOO_CLOSE, "every method is near chance, so these data decide nothing"
        leads = [lead.as_dict() | {"text": str(lead)} for lead in verdict.leads]
        return verdict._asdict() | {"verdict": outcome, "leads": leads, "note": note}

    def _results(self, study: str, method: str, wanted: Mapping[str, object]) -> list[Measurement]:
        comparison, results = self.comparisons[study], []
        for task in comparison.plan.tasks:
            for row in comparison.plan.contenders:
                swept = {path.rpartition(".")[2]: value for path, value in {**row.swept, **task.swept}.items()}
                if row.name == method and all(swept[name] == str(value) for name, value in wanted.items()):
                    if isinstance(cell := comparison.cells[row, task], str):
                        raise FaceplugError(f"{row.title} failed on {task.title}: {cell}")
                    results.append(cell)
        if not results:
            raise unknown(f"method in the study {study}:", method, {row.name for row in comparison.plan.contenders})
        return results


def reproduce(
    method: str,
    data: str | os.PathLike[str] | None = None,
    *,
    repeats: int | None = None,
    seed: int = 0,
    **running: Any,
) -> Reproduction:
    """Run the experiment of the paper behind a method, as `faceplug reproduce` does.

    The result's `claims()` gives each claim with its verdict, and its `comparisons` holds each study's `Comparison`.

    Args:
        method: a method's name.
        data: a folder of data sets, each known by its layout or its name.
        repeats: replaces each study's own number.
        seed: the source of all randomness.
        running: `cache`, `jobs` and `scheduler`, as for `faceplug.compare`.
    """
    experiment, at_hand = find_experiment(method), _find_data(Path(data)) if data else {}
    fetched = {one.name for one in installed().working("dataset") if one.default}
    chosen, plans = {}, {}
    for name, study in experiment.studies.items():
        choices = [study.data, *study.stand_ins]
        usable = [one for one in choices if one.name in at_hand.keys() | fetched]
        if not usable:
            raise FaceplugError(f"This experiment needs one of {', '.join(one.name for one in choices)} in --data.")
        config = study_config(study, usable[0], at_hand.get(usable[0].name, usable[0].name))
        if repeats:
            config["repeats"] = repeats
        chosen[name], plans[name] = usable[0], planning.plan(config | {"seed": seed})
    return Reproduction(experiment, chosen, {name: compare(plan, **running) for name, plan in plans.items()})


def find_experiment(method: str) -> Experiment:
    experiments = {name: one for one in installed().working("experiment") for name in (one.name, *one.methods)}
    if method not in experiments:
        raise unknown("method with an experiment:", method, experiments)
    return experiments[method]


def study_config(study: Study, data: Data, path: str) -> Table:
    """The study on this data set, whose settings win."""
    merged = {
        key: study.config.get(key, {}) | value if isinstance(value, dict) else value
        for key, value in data.settings.items()
    }
    return {**study.config, **merged, "datasets": [{"name": data.name, "dataset": path}]}


def _find_data(folder: Path) -> dict[str, str]:
    """The folder's data sets by name. An entry that no particular layout claims goes by its own name."""
    if not folder.is_dir():
        raise FaceplugError(f"{folder} is not a folder of data sets.")
    found: dict[str, str] = {}
    for path in sorted(filter(os.path.exists, folder.iterdir())):
        with contextlib.suppress(NotADatasetError):
            layout = recognise(Source(path))
            found.setdefault(layout.name if layout.citations else path.stem.lower(), str(path))
    with contextlib.suppress(NotADatasetError):  # or the folder is one data set itself
        if not found.keys() & set(installed().names("dataset")):
            found[recognise(Source(folder)).name] = str(folder)
    return found
