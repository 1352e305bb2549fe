"""Verification on pairs: is this one person or two? All that is learned, the threshold too, comes from other folds."""

from collections.abc import Callable

import attrs
import numpy as np

from faceplug.components.classifier import Classifier, Decision, Pairs
from faceplug.components.protocol import PairList, Split
from faceplug.components.slots import members
from faceplug.data.frames import Frames, has_face
from faceplug.maths import unit_rows
from faceplug.pipeline.model import Extractor
from faceplug.pipeline.pipeline import Pipeline
from faceplug.support.arrays import Floats, Ints
from faceplug.support.errors import FaceplugError
from faceplug.support.progress import stage
from faceplug.support.seeds import split_seed

_ENOUGH_IMAGES = 500  # to fit a feature that learns nothing of particular faces, such as a dictionary of patches
_AT_ONCE = 1024  # pairs


def scores_pairs(rule: Classifier) -> bool:
    return type(rule).score_pairs is not Classifier.score_pairs


def describe_all(extractor: Extractor, frames: Frames) -> Floats:
    """A vector for each frame, which is zero where there is no face."""
    if lengths := [len(frame) for frame in frames[:1] if frame is not None and frame.ndim == 1]:
        extractor = attrs.evolve(extractor, size=lengths[0])
    vectors, found = np.concatenate(list(extractor.batches(frames))), has_face(frames)
    if found.all():
        return vectors
    spread = np.zeros((len(frames), vectors.shape[1]), np.float32)
    spread[found] = vectors
    return spread


def fit_feature(pipeline: Pipeline, frames: Frames, labels: Ints, split: Split, seed: int) -> Floats:
    """Every image's vector, from a feature that has seen only images of the pairs to learn from."""
    assert split.pairs
    learning, checking = _parts(split.pairs[0])
    seen = np.setdiff1d(learning.images, np.union1d(checking.images, split.test))
    if not pipeline.feature.learns_faces:
        seen = np.sort(np.random.default_rng(split_seed(seed, "images")).permutation(seen)[:_ENOUGH_IMAGES])
    seen = np.concatenate([seen, split.generic])
    extractor, _ = Extractor.fit(pipeline, [frames[at] for at in seen], labels[seen], seed)
    return describe_all(extractor, frames)


def decide(pipeline: Pipeline, vectors: Floats, found: np.ndarray, split: Split, seed: int) -> Decision:
    """Two scores for each test pair: the threshold, which stands for "two people", and the pair's own."""
    assert split.pairs
    rule, (training, test) = pipeline.classifier, split.pairs
    learning, checking = _parts(training[found[training.first] & found[training.second]])
    compare: Callable[[Floats, Floats], Floats] = _cosine
    if scores_pairs(rule):
        images, places = np.unique([learning.first, learning.second], return_inverse=True)
        first, second = places.reshape(2, -1)
        with stage("fit classifier"):
            state = rule.fit_pairs(Pairs(vectors[images], first, second, learning.same), split_seed(seed, "classifier"))

        def compare(first: Floats, second: Floats) -> Floats:
            return rule.score_pairs(state, first, second)

    elif Extractor.without_fitting(pipeline):  # nothing is learned, so every training pair can set the threshold
        checking = training[found[training.first] & found[training.second]]

    def score(pairs: PairList) -> Floats:
        batches = [pairs[start : start + _AT_ONCE] for start in range(0, len(pairs.same), _AT_ONCE)]
        scores = np.concatenate([compare(vectors[batch.first], vectors[batch.second]) for batch in batches])
        if scores.shape != pairs.same.shape or not np.isfinite(scores).all():
            raise FaceplugError(f"The classifier {rule.name} must give one finite score for each pair.")
        return scores

    with stage("fit classifier"):
        threshold = best_threshold(score(checking), checking.same)
    with stage("classify"):
        scores = np.column_stack([np.full(len(test.same), threshold), score(test)])
    scores[~(found[test.first] & found[test.second])] = -np.inf
    return Decision(scores)


def best_threshold(scores: Floats, same: np.ndarray) -> float:
    """The one that decides the most pairs rightly, midway between two scores."""
    levels, places = np.unique(scores.astype(float), return_inverse=True)
    gains = np.cumsum(np.bincount(places, np.where(same, -1, 1)))  # from turning away all pairs up to each level
    thresholds = [levels[0] - 1, *(levels[:-1] + levels[1:]) / 2, levels[-1]]
    return float(thresholds[np.append(0, gains).argmax()])


def lfw_protocol(pipeline: Pipeline, generic: bool) -> str:
    """Which of LFW's protocols this amounts to. A feature that learns from faces may use their names."""
    if generic or any(member.files() for member in members(pipeline.feature)):
        return "unrestricted, labeled outside data"
    training = "unrestricted" if pipeline.feature.learns_faces else "image-restricted"
    return f"{training}, label-free outside data" if pipeline.croppers else f"{training}, no outside data"


def _parts(training: PairList) -> tuple[PairList, PairList]:
    """Pairs to learn from, and others on which to set the threshold, since learned pairs score too well."""
    last = training.folds == training.folds.max(initial=0)
    checking = np.arange(len(last)) % 4 == 0 if last.all() else last
    if len(set(training.same[checking].tolist())) < 2 or checking.all():
        raise FaceplugError("Too few pairs are left to train on. Each fold needs pairs of one person and pairs of two.")
    return training[~checking], training[checking]


def _cosine(first: Floats, second: Floats) -> Floats:
    return np.vecdot(unit_rows(first), unit_rows(second))
