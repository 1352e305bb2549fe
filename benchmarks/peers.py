"""Times faceplug beside SPAMS, dictlearn and OpenCV on the same input and threads, and checks both answers."""

import harness  # isort: skip

import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import cv2
import dictlearn
import numpy as np
import spams
from dictlearn.classification import LCDLClassifier
from harness import Timing, timed
from sklearn.linear_model import orthogonal_mp

import faceplug
from faceplug import Dictionary, create
from faceplug.experiments.folds import find_protocol
from faceplug.experiments.loading import load
from faceplug.maths import unit_rows
from faceplug.parallel import products, thread_count


class Race(NamedTuple):
    peer_name: str
    ours: Timing
    peer: Timing
    agreed: bool
    evidence: str


@functools.cache
def images(path: Path, size: str, protocol: str):
    """Training images and labels, then test images and labels."""
    framing = faceplug.compose(feature={"name": "pixels", "size": size}, classifier="nearest").framing
    data, framed = load(faceplug.open_dataset(path)[1], [framing])
    (split,) = find_protocol(protocol, data.faces).checked_splits(data, seed=0)
    frames = np.array(framed[framing])
    return frames[split.train], data.labels[split.train], frames[split.test], data.labels[split.test]


@functools.cache
def patches(data: Path):
    """All of ORL's patches, and 1,024 atoms learned from the training half."""
    train, labels, test, _ = images(data / "orl", "64x64", "first:5")
    feature = create("feature", "dct-bow")
    signals = np.ascontiguousarray(feature.describe(np.concatenate([train, test])))
    return signals, feature.fit(train, labels, seed=0)["dictionary"].atoms


def faces(data: Path):
    """Yale B's probes and training faces at 24x21, as unit vectors."""
    train, _, test, _ = images(data / "yaleb", "24x21", "random:32")
    return unit_rows(test.reshape(len(test), -1)), unit_rows(train.reshape(len(train), -1))


def misfit(signals, codes, atoms):
    return np.linalg.norm(signals - codes @ atoms.astype(np.float64), axis=1)


def pursuit(name: str, signals, atoms, sparsity: int) -> Race:
    """SPAMS's OMP is order-recursive, so it checks `ormp`; scikit-learn's, in float64, checks `omp`."""
    coder = create("coder", name, sparsity=sparsity)
    ours = timed(lambda: coder.encode(signals, Dictionary(atoms)))
    for kind in (np.float32, np.float64):  # in float32, SPAMS at times returns empty codes, and quickly
        columns = np.asfortranarray(signals.T, kind), np.asfortranarray(atoms.T, kind)
        full = []

        def theirs(columns=columns, full=full):
            codes = spams.omp(*columns, L=sparsity, eps=0.0, lambda1=0.0, numThreads=thread_count()).T
            full.append(codes.nnz > 0.99 * ours.answer.nnz)
            return codes

        peer = timed(theirs)
        if all(full):
            break

    some = np.random.default_rng(0).permutation(len(signals))[:1000]
    signals, exact = signals[some].astype(np.float64), atoms.astype(np.float64)
    order_recursive = spams.omp(np.asfortranarray(signals.T), np.asfortranarray(exact.T), L=sparsity).T.toarray()
    truth = order_recursive if name == "ormp" else orthogonal_mp(exact.T, signals.T, n_nonzero_coefs=sparsity).T
    codes = ours.answer[some].toarray()
    same = np.mean(((codes != 0) == (truth != 0)).all(axis=1))
    ratio = misfit(signals, codes, atoms).mean() / misfit(signals, truth, atoms).mean()
    peer_ratio = misfit(signals, peer.answer[some], atoms).mean() / misfit(signals, order_recursive, atoms).mean()
    evidence = f"{same:.1%} of supports as in float64; residual x{ratio:.4f} of float64's (SPAMS x{peer_ratio:.4f})"
    if len(some) < 0.01 * len(ours.answer.indptr):
        square = np.ones((2048, 2048), np.float32)
        rate = square.size * len(square) / timed(lambda: products(square, square), 0.5).best
        evidence += f"; {ours.answer.nnz * atoms.size / ours.best / rate:.0%} of the matrix-product rate"
    return Race(
        f"SPAMS {kind.__name__}", ours, peer, max(abs(ratio - 1), abs(peer_ratio - 1)) < 1e-3 and same > 0.9, evidence
    )


def ksvd(data: Path) -> Race:
    signals = np.random.default_rng(0).permutation(patches(data)[0])[:60_000]
    omp = create("coder", "omp", sparsity=4)
    learner = create("learner", "ksvd", n_atoms=1024, iterations=10, coder=omp)
    ours = timed(lambda: learner.learn(signals, seed=0).atoms)
    rival = dictlearn.DictionaryLearning(1024, n_nonzero_coefs=4, max_iter=10, random_state=0)
    peer = timed(lambda: rival.fit(signals).components_)
    mine, theirs = (
        np.linalg.norm(misfit(signals, omp.encode(signals, Dictionary(atoms)), atoms))
        for atoms in (ours.answer, peer.answer)
    )
    return Race("dictlearn", ours, peer, mine < 1.02 * theirs, f"error x{mine / theirs:.3f} of dictlearn's")


def lasso(data: Path, templates: bool) -> Race:
    """With `templates`, the non-negative lasso on [D; I; -I]. SPAMS gets float64, as its float32 misses the optimum."""
    (signals, atoms), penalty = faces(data), 5e-4
    identity = np.eye(atoms.shape[1])
    explicit = np.vstack([atoms, identity, -identity]) if templates else atoms.astype(np.float64)
    coder = create("coder", "lasso", penalty=penalty, positive=templates)

    def solve():
        if not templates:
            return coder.encode(signals, Dictionary(atoms)).toarray()
        codes, errors = coder.encode_with_errors(signals, Dictionary(atoms))
        return np.hstack([codes.toarray(), errors.clip(0), (-errors).clip(0)])

    ours, columns = timed(solve), (np.asfortranarray(signals.T, np.float64), np.asfortranarray(explicit.T))
    peer = timed(lambda: spams.lasso(*columns, lambda1=penalty, pos=templates, numThreads=thread_count()).T.toarray())
    mine, theirs = (
        misfit(signals, codes, explicit) ** 2 / 2 + penalty * abs(codes).sum(axis=1)
        for codes in (ours.answer, peer.answer)
    )
    worst = (mine / theirs).max()
    return Race(
        "SPAMS",
        ours,
        peer,
        worst < 1.001,
        f"objective x{mine.sum() / theirs.sum():.5f} of SPAMS's, x{worst:.5f} at worst",
    )


def lc_ksvd(data: Path) -> Race:
    train, labels, test, truth = images(data / "yaleb", "192x168", "random:32")
    feature = create("feature", "random-faces")
    state = feature.fit(train, labels, seed=0)
    signals, probes = (unit_rows(feature.transform(state, batch)) for batch in (train, test))
    rule = create("classifier", "linear", learner={"n_atoms": 570})
    ours = timed(lambda: rule.fit(faceplug.References(signals, labels), seed=0))
    beta = 0.1 / (4 * 15 + 1)  # the same label weights; dictlearn swaps the names of alpha and beta
    rival = LCDLClassifier(15, alpha=beta, beta=4 * beta, n_nonzero_coefs=30, max_iter=50, random_state=0)
    peer = timed(lambda: rival.fit(signals, labels))
    return by_accuracy(
        "dictlearn", ours, peer, rule.decide(ours.answer, probes).scores.argmax(axis=1), rival.predict(probes), truth
    )


def classical(data: Path, method: str, rival: Callable) -> Race:
    """Fit and predict on ORL. Both work at the images' own size."""
    train, labels, test, truth = images(data / "orl", "112x92", "first:5")
    train, test = (list(faceplug.to_bytes(batch)) for batch in (train, test))

    def theirs():
        model = rival()
        model.train(train, labels.astype(np.int32))
        return [model.predict(image)[0] for image in test]

    ours = timed(
        lambda: faceplug.Recognizer(method, settings={"feature.size": "112x92"}).fit(train, labels).predict(test)
    )
    peer = timed(theirs)
    return by_accuracy("OpenCV", ours, peer, ours.answer, peer.answer, truth)


def by_accuracy(name: str, ours: Timing, peer: Timing, mine, theirs, truth) -> Race:
    mine, theirs = np.mean(mine == truth), np.mean(theirs == truth)
    return Race(name, ours, peer, mine >= theirs - 0.005, f"accuracy {mine:.1%}, {name}'s {theirs:.1%}")


ROWS: dict[str, Callable[[Path], Race]] = {
    "omp, patches": lambda data: pursuit("omp", *patches(data), 4),
    "ormp, patches": lambda data: pursuit("ormp", *patches(data), 4),
    "omp, faces": lambda data: pursuit("omp", *faces(data), 30),
    "ormp, faces": lambda data: pursuit("ormp", *faces(data), 30),
    "lasso": lambda data: lasso(data, templates=False),
    "dt-src": lambda data: lasso(data, templates=True),
    "ksvd": ksvd,
    "lc-ksvd2": lc_ksvd,
    "lbph": lambda data: classical(data, "lbph", cv2.face.LBPHFaceRecognizer_create),
    "eigenfaces": lambda data: classical(data, "eigenfaces", cv2.face.EigenFaceRecognizer_create),
    "fisherfaces": lambda data: classical(data, "fisherfaces", cv2.face.FisherFaceRecognizer_create),
}


def main() -> None:
    arguments = harness.arguments(__doc__)
    harness.print_machine()
    agreed = True
    for name, row in ROWS.items():
        if harness.wanted(name, arguments.only):
            peer_name, ours, peer, right, evidence = row(arguments.data)
            print(
                f"{name:14} {peer.best / ours.best:5.1f}x  faceplug {ours.best:.3f} s (first call {ours.first:.2f}), "
                f"{peer_name} {peer.best:.3f} s; {evidence}{'' if right else '; ANSWERS DIFFER'}",
                flush=True,
            )
            agreed &= bool(right)
    sys.exit(not agreed)


if __name__ == "__main__":
    main()
