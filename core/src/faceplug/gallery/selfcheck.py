"""A gallery tries itself out: on people who are left out, as strangers, and on photos that are left out.

A photo under the wrong name, or one face under two names, looks like a stranger who scores very well, and would set the
threshold. Such pairs of names are found first, pointed out, and left out of the strangers' scores.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import attrs
import numpy as np

from faceplug.gallery.calibration import DEFAULT_RATE, FEWEST_PEOPLE, StrangerScores, contrasts, leads, own_threshold
from faceplug.gallery.contents import Entry, Photo
from faceplug.gallery.fitting import Fitting
from faceplug.support.arrays import Floats, Ints
from faceplug.support.progress import track
from faceplug.support.seeds import split_seed

_PEOPLE_FOLDS, _PHOTO_FOLDS = 10, 5
_ENOUGH_STRANGERS = 1000  # photos; a large gallery has them after one fold
_FOR_A_CONTRAST = 6  # other people's scores
_MODEST = 0.15  # a quantile
_NEAR_FENCE = 1.5  # interquartile ranges above the strangers' median


@attrs.frozen
class Suspect:
    """A `photo` that, when left out, is taken for someone else: whom it `resembles`, and with what `score`."""

    photo: Photo
    resembles: str
    score: float


class SelfCheck(NamedTuple):
    strangers: StrangerScores
    suspects: list[Suspect]
    """The photos that are too like someone else for it to be chance, the most probable first."""
    misses: list[Suspect]
    """Every photo that is taken for someone else, although its person has other photos."""


def check(fitting: Fitting) -> SelfCheck:
    pair_threshold = fitting.pipeline.pair_threshold
    taken, modest = _taken_for_others(fitting)
    misses = [suspect for suspect, has_others in taken if has_others]
    held, scores = _as_strangers(fitting)
    labels, numbers = fitting.labels[held], {name: at for at, name in enumerate(fitting.people)}
    floor = own_threshold(pair_threshold, DEFAULT_RATE, len(numbers)) if pair_threshold else None

    doubts = [*taken, *((suspect, False) for suspect in _namesakes(fitting, held, scores) if suspect.score > modest)]
    excused: set[frozenset[str]] = set()
    suspects: dict[Photo, Suspect] = {}
    for suspect, beats_own in sorted(doubts, key=lambda doubt: -doubt[0].score):
        pair = frozenset((suspect.photo.person, suspect.resembles))
        if pair not in excused:
            without = _without_pair(scores, labels, *map(numbers.__getitem__, pair))
            near, far = _fences(without.max(axis=1), floor)
            if suspect.score <= near:
                break
            # The worst pair is excused on slighter evidence. Were many, a weak method would lose its real strangers.
            if suspect.score <= max(far, modest) and (excused or not beats_own):
                continue
            scores = without
            excused.add(pair)
        suspects.setdefault(suspect.photo, suspect)
    return SelfCheck(_summed_up(scores, labels, pair_threshold), list(suspects.values()), misses)


def _taken_for_others(fitting: Fitting) -> tuple[list[tuple[Suspect, bool]], float]:
    """Leave out a fifth of each person's photos at a time.

    Gives those that are taken for someone else, each with whether its person has others, and a score that is modest
    for a photo that is taken for the right person.
    """
    labels, taken, genuine = fitting.labels, [], list[float]()
    folds, counts = np.argsort(np.argsort(labels, kind="stable")) % _PHOTO_FOLDS, np.bincount(labels)
    for fold in track(range(_PHOTO_FOLDS), "Checking names", _PHOTO_FOLDS):
        for held, scores in fitting.scores_without(folds == fold):
            best = scores.argmax(axis=1)
            genuine += scores.max(axis=1)[best == labels[held]].tolist()
            for row in np.flatnonzero(best != labels[held]):
                suspect = Suspect(fitting.entries[held[row]].photo, fitting.people[best[row]], float(scores[row].max()))
                taken.append((suspect, bool(counts[labels[held[row]]] > 1)))
    return sorted(taken, key=lambda one: -one[0].score), float(np.quantile(genuine, _MODEST)) if genuine else -np.inf


def _as_strangers(fitting: Fitting) -> tuple[Ints, Floats]:
    """Leave out a tenth of the people at a time. Gives the photos that were tried, and their scores."""
    people, photos = len(fitting.people), len(fitting.labels)
    tried = [(np.empty(0, int), np.empty((0, people), np.float32))]
    if people >= FEWEST_PEOPLE:
        order = np.random.default_rng(split_seed(fitting.seed, "strangers")).permutation(people)
        folds = np.array_split(order, min(max(_PEOPLE_FOLDS, photos // _ENOUGH_STRANGERS), people))
        folds = folds[: math.ceil(_ENOUGH_STRANGERS * len(folds) / photos)]
        for fold in track(folds, "Calibrating", len(folds)):
            tried += fitting.scores_without(np.isin(fitting.labels, fold))
    return np.concatenate([held for held, _ in tried]), np.concatenate([scores for _, scores in tried])


def _namesakes(fitting: Fitting, held: Ints, scores: Floats) -> list[Suspect]:
    """The photos of people who, as strangers, are mostly taken for one other person. Each has that typical score.

    It must hold both ways. If it holds only one way, the cause is a single photo under the other's name.
    """
    rows = {label: np.flatnonzero(fitting.labels[held] == label) for label in np.unique(fitting.labels[held]).tolist()}
    typical = {label: np.sort(scores[own], axis=0)[(len(own) - 1) // 2] for label, own in rows.items()}
    suspects = []
    for label, own in rows.items():
        other = int(typical[label].argmax())
        score = min(typical[label][other], typical[other][label] if other in typical else np.inf)
        suspects += [Suspect(fitting.entries[at].photo, fitting.people[other], float(score)) for at in held[own]]
    return suspects


def _without_pair(scores: Floats, labels: Ints, one: int, other: int) -> Floats:
    scores = scores.copy()
    scores[labels == one, other] = scores[labels == other, one] = -np.inf
    return scores


def _fences(best: Floats, floor: float | None) -> tuple[float, float]:
    """A score that is unusual for a stranger, and one that the highest of this many is not expected to reach."""
    best = best[np.isfinite(best)]
    if floor is not None and len(best) < 50:
        return floor, 1.25 * floor
    if len(best) < 4:
        return np.inf, np.inf
    low, median, high = np.quantile(best, [0.25, 0.5, 0.75])
    near, far = (median + ranges * (high - low) for ranges in (_NEAR_FENCE, max(3, math.log2(len(best) / 2) / 2)))
    return max(near, floor or -np.inf), max(far, floor or -np.inf)


def _summed_up(scores: Floats, labels: Ints, pair_threshold: float | None) -> StrangerScores:
    rivals = np.isfinite(scores).sum(axis=1)
    best, people = sorted(scores[rivals > 0].max(axis=1).tolist(), reverse=True), len(set(labels[rivals > 0].tolist()))
    if pair_threshold is not None or not best:  # cosines mean the same for every probe
        return StrangerScores(best, people, pair_threshold=pair_threshold)
    return StrangerScores(
        best, people, leads(scores[rivals > 1]).tolist(), contrasts(scores[rivals > _FOR_A_CONTRAST]).tolist()
    )


def same_people(suspects: Sequence[Suspect], entries: Sequence[Entry]) -> list[tuple[str, str]]:
    """Pairs of names that seem to be one person: at least half of the photos under one are taken for the other."""
    doubted: dict[tuple[str, str], int] = {}
    for suspect in suspects:
        pair = suspect.photo.person, suspect.resembles
        doubted[pair] = doubted.get(pair, 0) + 1
    pairs = {
        frozenset(pair): pair
        for pair, count in doubted.items()
        if 2 * count >= sum(entry.person == pair[0] for entry in entries)
    }
    return list(pairs.values())
