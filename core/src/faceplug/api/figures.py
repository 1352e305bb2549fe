"""From a result to a figure that a claim can be tested on."""

import attrs
import numpy as np

from faceplug.components.evidence import Figure
from faceplug.experiments.result import Measurement

_TIME_NOISE, _CLOCK_NOISE = 0.15, 0.01  # a time may be off by this share, and then by these seconds


def figure_of(result: Measurement, measure: str) -> Figure:
    """`result.figure(measure)`, with its evidence."""
    figure, trials = Figure(result.figure(measure)), result.trials
    if measure in ("fit seconds", "test seconds"):
        low, high = np.quantile([attrs.evolve(result, trials=[one]).figure(measure) for one in trials], [0.25, 0.75])
        slack = figure * _TIME_NOISE
        figure.span = float(min(low, figure - slack) - _CLOCK_NOISE), float(max(high, figure + slack) + _CLOCK_NOISE)
        return figure
    if measure == "accuracy":
        figure.unit, values = 100, np.concatenate([trial.hits for trial in trials])
        probes = [trial.split.test[trial.truth >= 0] for trial in trials]
    else:
        values, probes = result.measures[measure], [trial.split.test[trial.predicted >= 0] for trial in trials]
    whose = [sample.attributes.get("person", sample.attributes[result.data.label]) for sample in result.data.samples]
    people, numbers, counts = np.unique(np.take(whose, np.concatenate(probes)), return_inverse=True, return_counts=True)
    means = np.bincount(numbers, values) / counts
    figure.people = dict(zip(people.tolist(), zip(means.tolist(), counts.tolist(), strict=True), strict=True))
    return figure


def near_chance(result: Measurement) -> bool:
    """Whether the accuracy is under three times that of guessing, and nearer to guessing than to no errors."""
    chance = 1 / len(result.trials[0].enrolled)
    return result.accuracy < min(3 * chance, (1 + chance) / 2)
