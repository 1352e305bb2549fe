"""What `faceplug explain` draws: one probe's code, under the model of a run's first split."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from faceplug.data.frames import stack
from faceplug.data.geometry import Size
from faceplug.data.images import read_photo
from faceplug.experiments.columns import Columns
from faceplug.experiments.folds import make_folds
from faceplug.experiments.loading import check_readable, load
from faceplug.experiments.planning import Plan
from faceplug.pipeline.explanation import Explanation, explain
from faceplug.pipeline.model import Model
from faceplug.support.errors import FaceplugError, UnreadableImageError, some
from faceplug.support.seeds import split_seed


class ExplainedProbe(NamedTuple):
    name: str
    explanation: Explanation
    classes: list[str]
    truth: int | None


def explain_probe(plan: Plan, probe: str | None) -> ExplainedProbe:
    """`probe` names one of the data set's images, or any photo. By default it is the first test image."""
    column = Columns().of(plan.tasks[0])
    (pipeline, *tuned), framing = plan.contenders[0].candidates.values(), plan.contenders[0].framings[0]
    data, framed = load(column.faces, [framing], column.task.label)
    check_readable(pipeline, data, column.corruption)
    fold, frames = make_folds(column.protocol, data, 1, plan.seed, tuning=False)[0], framed[framing]
    if tuned or fold.split.pairs:
        raise FaceplugError("explain takes one pipeline with fixed options, and a protocol that identifies people.")

    names, train, truth = [sample.name for sample in data.samples], fold.split.train, None
    name = probe or names[fold.split.test[0]]
    inside = [
        at for at, own in enumerate(names) if Path(name).as_posix() == own or Path(name).as_posix().endswith(f"/{own}")
    ]
    if inside:  # a probe that trained would explain itself
        frame, truth = frames[inside[0]], int(data.labels[inside[0]])
        train = train[data.groups[train] != data.groups[inside[0]]]
    else:
        try:
            frame = framing.subject(read_photo(name, framing.detail))
        except UnreadableImageError as error:
            raise FaceplugError(f"{name} is no photo ({error}), and none of {some(names, 3)}.") from error
    if frame is None:
        raise FaceplugError(f"No face was found in {name}.")

    model = Model.fit(pipeline, [frames[at] for at in train], data.labels[train], fold.seed)
    if column.corruption and isinstance(size := model.extractor.size, Size):
        images = stack([frame], size, pipeline.feature.colour)
        frame = column.corruption.apply(images, np.random.default_rng(split_seed(fold.seed, "corrupt")))[0]
    (explanation,) = explain(model, next(model.extractor.batches([frame])))
    classes = list(data.classes[: len(model.trained)])
    return ExplainedProbe(name, explanation, classes, truth if truth is not None and truth < len(classes) else None)
