"""Fitting a pipeline to a gallery's crops: on all of them, and with some left out."""

import collections
import math
from collections.abc import Sequence

import attrs
import numpy as np
from numpy.typing import NDArray

from faceplug.components.classifier import References
from faceplug.components.state import dump_state, load_state
from faceplug.data.geometry import Size
from faceplug.gallery.calibration import FEWEST_PEOPLE, StrangerScores
from faceplug.gallery.contents import Contents
from faceplug.gallery.faces import frames_of
from faceplug.pipeline.model import Extractor, Model
from faceplug.pipeline.pipeline import Pipeline
from faceplug.support.arrays import Floats, Ints
from faceplug.support.errors import FaceplugError
from faceplug.support.progress import track
from faceplug.support.seeds import split_seed

_FOLDS = 10
_ENOUGH_STRANGERS = 1000  # photos; a large gallery has them after one fold
_DRIFT = 0.02  # of the scores' spread: more than another processor's rounding, less than a change of method


@attrs.frozen(eq=False)
class Matcher:
    """A fitted pipeline, and the people that its scores stand for."""

    model: Model
    people: Sequence[str]

    def scores(self, crops: Sequence[bytes]) -> Floats:
        return self.model.decide(frames_of(crops, self.model.pipeline)).scores

    def dump(self, witness: bytes) -> bytes:
        """The state, with one crop and its scores, by which `load` knows that the plugins still read it alike."""
        return dump_state(
            {
                "people": list(self.people),
                "size": self.model.extractor.size,
                "feature": self.model.extractor.state,
                "classifier": self.model.rule_state,
                "witness": np.frombuffer(witness, np.uint8),
                "scores": self.scores([witness]),
            }
        )

    @classmethod
    def load(cls, data: bytes | None, pipeline: Pipeline) -> "Matcher | None":
        """What `dump` stored; None if the installed plugins would now give other scores."""
        if data is None:
            return None
        try:
            state = load_state(data)
            extractor = Extractor(pipeline, Size(*state["size"]), state["feature"])
            matcher = cls(Model(extractor, state["classifier"], np.ones(len(state["people"]), bool)), state["people"])
            then, now = state["scores"], matcher.scores([state["witness"].tobytes()])
            return matcher if np.allclose(now, then, rtol=1e-5, atol=_DRIFT * np.ptp(then)) else None
        except MemoryError:
            raise
        except Exception:  # another version's state can fail in any way
            return None


class Fitting:
    """A gallery's photos as vectors, from which to fit the rule once or many times.

    Args:
        kept: a fitted feature to go on with; by default it is fitted afresh.
    """

    def __init__(
        self, pipeline: Pipeline, contents: Contents, crops: Sequence[bytes], kept: Extractor | None = None
    ) -> None:
        self._pipeline, self._seed, self._crops = pipeline, contents.seed, crops
        self.people = list(contents.summary().people)
        numbers = {name: number for number, name in enumerate(self.people)}
        self.labels = np.array([numbers[photo.person] for photo in contents.photos])
        frames = frames_of(crops, pipeline)
        if kept:
            vectors = pipeline.feature.transform(kept.state, pipeline.prepare(frames, kept.size))
            self._extractor, self._known = kept, References(vectors, self.labels, pipeline.feature.parts(kept.state))
        else:
            self._extractor, self._known = Extractor.fit(pipeline, frames, self.labels, self._seed)
        self._frames = frames if pipeline.feature.learns_faces else None

    def matcher(self) -> Matcher:
        return Matcher(Model.fit_rule(self._extractor, self._known, len(self.people), self._seed), self.people)

    def best_without(self, held: NDArray[np.bool_]) -> tuple[Ints, Floats]:
        """For each held photo, the best person and their score, when the fit has seen none of the held photos."""
        if self._frames:
            training, probes = ([self._frames[at] for at in np.flatnonzero(side)] for side in (~held, held))
            decision = Model.fit(self._pipeline, training, self.labels[~held], self._seed).decide(probes)
        else:
            known = References(self._known.vectors[~held], self.labels[~held], self._known.parts)
            model = Model.fit_rule(self._extractor, known, len(self.people), self._seed)
            decision = model.decide_vectors([self._known.vectors[held]], held[held])
        return decision.best, decision.scores.max(axis=1)

    def strangers(self) -> StrangerScores:
        """Leave out a tenth of the people at a time, and see how their photos score against the rest."""
        if len(self.people) < FEWEST_PEOPLE:
            return StrangerScores()
        order = np.random.default_rng(split_seed(self._seed, "strangers")).permutation(len(self.people))
        folds = np.array_split(order, min(_FOLDS, len(order)))
        folds = folds[: math.ceil(_ENOUGH_STRANGERS * len(folds) / len(self.labels))]
        # A photo that is enrolled under two names is no stranger when one of them is left out.
        names = collections.Counter(crop for crop, _ in set(zip(self._crops, self.labels.tolist(), strict=True)))
        fair = np.array([names[crop] == 1 for crop in self._crops])
        scores, tried = list[float](), set[int]()
        for fold in track(folds, "Calibrating", len(folds)):
            held = np.isin(self.labels, fold)
            try:
                scores += self.best_without(held)[1][fair[held]].tolist()
            except FaceplugError:  # too little is left for this method
                continue
            tried.update(self.labels[held & fair].tolist())
        return StrangerScores(sorted(scores, reverse=True), len(tried))
