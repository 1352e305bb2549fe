"""The accuracy table, once as cells and then in each format."""

from collections.abc import Iterator
from typing import NamedTuple

from faceplug.experiments.grid import SIGNIFICANCE, TEST, Grid
from faceplug.experiments.result import FALSE_ACCEPT_RATES, Measurement
from faceplug.reports import escaping


class Cell(NamedTuple):
    text: str
    best: bool = False
    near_best: bool = False

    def marked(self, best: str, near_best: str) -> str:
        """The text, set in one of two patterns if the cell is the best or near it."""
        if self.best:
            return best.replace("TEXT", self.text)
        return near_best.replace("TEXT", self.text) if self.near_best else self.text


class Table(NamedTuple):
    header: list[str]
    rows: list[tuple[str, list[Cell]]]
    caption: str


def accuracy_table(comparison: Grid) -> Table:
    def cell(result: Measurement | str) -> Cell:
        if isinstance(result, str):
            return Cell("failed")
        rivals = comparison.results(result.task)
        best = len(rivals) > 1 and result.accuracy >= max(rival.accuracy for rival in rivals) - 1e-12
        scatter = result.standard_error if result.is_pairs else result.deviation
        spread = "" if scatter is None else f" ± {100 * scatter:.1f}"
        return Cell(
            f"{100 * result.accuracy:.1f}{spread}",
            best,
            not best and (comparison.against_best[result] or 0) >= SIGNIFICANCE,
        )

    plan = comparison.plan
    rows = [(row.title, [cell(comparison.cells[row, task]) for task in plan.tasks]) for row in plan.contenders]
    caption = "Accuracy in percent"
    if any(result.deviation is not None for result in comparison.results()):
        repeats = "1 repeat" if plan.repeats == 1 else f"{plan.repeats} repeats"
        kinds = {result.is_pairs for result in comparison.results()}
        scatter = (
            "standard error"
            if kinds == {True}
            else "standard deviation"
            if kinds == {False}
            else "standard deviation (for pairs, standard error)"
        )
        caption += f": mean and {scatter} over the splits of {repeats}"
    return Table(["method", *map(comparison.heading, plan.tasks)], rows, f"{caption}, seed {plan.seed}.")


def legend(table: Table, best: str, near_best: str) -> str:
    if len(table.rows) == 1:
        return table.caption
    test = f"{TEST}, p at least {SIGNIFICANCE}"
    return f"{table.caption} {best}: the best. {near_best}: not significantly below the best ({test})."


def as_markdown(table: Table) -> str:
    def text(cell: Cell) -> str:
        return cell.marked("**TEXT**", "TEXT †")

    lines = [map(escaping.markdown, table.header), ["---", *["---:"] * (len(table.header) - 1)]]
    lines += [[escaping.markdown(title), *map(text, cells)] for title, cells in table.rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) + f"\n{legend(table, 'Bold', '†')}\n"


def figures(result: Measurement) -> dict[str, float | None]:
    """A result's metrics under the names of the CSV's columns."""
    measures, splits = result.measures, len(result.trials)
    return {
        "accuracy": result.accuracy,
        "deviation": result.deviation,
        **dict(zip(("interval_low", "interval_high"), result.interval, strict=True)),
        "standard_error": result.standard_error,
        "rank_5": None if result.is_pairs else float(result.cmc[:5][-1]),
        "auc": result.roc.area,
        "eer": result.roc.equal_error,
        **{f"tar_at_far_{rate}": result.roc.true_at(rate) for rate in FALSE_ACCEPT_RATES},
        **{
            f"open_set_at_far_{rate}": result.open_set.true_at(rate) if result.open_set else None
            for rate in FALSE_ACCEPT_RATES
        },
        **{name: float(measures[name].mean()) if name in measures else None for name in ("sparsity", "sci")},
        "splits": splits,
        "no_face": len(result.no_face),
    }


def metric_rows(comparison: Grid) -> Iterator[list[object]]:
    """A row for each cell, with every metric that does not depend on the clock."""
    plan, names = comparison.plan, [name for result in comparison.results()[:1] for name in figures(result)]
    paths = list(
        dict.fromkeys(
            path
            for side in (*plan.contenders, *plan.tasks)
            for path in side.swept
            if path not in ("protocol", "corrupt")
        )
    )
    yield ["method", "data", "protocol", "corrupt", *paths, *names, "p_against_best", "synthetic", "failure", "test"]
    for task in plan.tasks:
        for row in plan.contenders:
            place = [row.name, task.name, task.protocol, task.corrupt, *map({**row.swept, **task.swept}.get, paths)]
            if isinstance(cell := comparison.cells[row, task], str):
                yield [*place, *[None] * (len(names) + 2), cell, None]
            else:
                values = [*figures(cell).values(), comparison.against_best[cell]]
                yield [
                    *place,
                    *(value and float(f"{value:.6g}") for value in values),
                    cell.data.faces.synthetic,
                    None,
                    TEST,
                ]


def time_rows(comparison: Grid) -> Iterator[list[object]]:
    """The seconds of each stage, for one split."""
    stages = list(
        dict.fromkeys(stage for result in comparison.results() for stage in result.seconds if stage != "read")
    )
    yield ["method", "data", *stages]
    for result in comparison.results():
        seconds = [round(result.split_seconds(stage), 4) for stage in stages]
        yield [result.contender.title, comparison.heading(result.task), *seconds]


def prediction_rows(comparison: Grid) -> Iterator[list[object]]:
    """A row for each probe of each split of each cell."""
    measures = list(dict.fromkeys(name for result in comparison.results() for name in result.measures))
    yield ["method", "data", "split", "file", "truth", "enrolled", "predicted", "score", *measures]
    for result in comparison.results():
        data, place = result.data, [result.contender.title, comparison.heading(result.task)]
        for number, trial in enumerate(result.trials):
            scores, own = trial.decision.scores, trial.decision.measures
            for probe, (at, best) in enumerate(zip(trial.probes, trial.predicted, strict=True)):
                file, truth = data.samples[at].name, data.classes[data.labels[at]]
                if trial.split.pairs:
                    file += f" and {data.samples[trial.split.pairs[1].second[probe]].name}"
                    truth = result.class_names[trial.truth[probe]]
                known = [*place, number, file, truth, trial.truth[probe] >= 0]
                if best < 0:  # no face
                    yield [*known, None, None, *(None for _ in measures)]
                else:
                    measured = [own[name][probe] if name in own else None for name in measures]
                    yield [
                        *known,
                        result.class_names[best],
                        scores[probe, 1] if result.is_pairs else scores[probe].max(),
                        *measured,
                    ]
