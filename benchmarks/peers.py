"""Times faceplug beside SPAMS and dictlearn on the same input and threads, and checks both answers."""

import harness  # isort: skip

import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import dictlearn
import numpy as np
import spams
from harness import Timing, timed
from sklearn.linear_model import orthogonal_mp

import faceplug
from faceplug import Dictionary, create
from faceplug.data.loading import load
from faceplug.evaluation.protocols import Protocol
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
    data = load(faceplug.open_dataset(path)[1], [framing])
    (split,) = Protocol(protocol, {}).splits(data, seed=0)
    frames = np.array(data.frames[framing])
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
    columns, atom_columns = np.asfortranarray(signals.T), np.asfortranarray(atoms.T)
    peer = timed(lambda: spams.omp(columns, atom_columns, L=sparsity, numThreads=thread_count()).T)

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
    return Race("SPAMS", ours, peer, abs(ratio - 1) < 1e-3 and same > 0.9, evidence)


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


ROWS: dict[str, Callable[[Path], Race]] = {
    "omp, patches": lambda data: pursuit("omp", *patches(data), 4),
    "ormp, patches": lambda data: pursuit("ormp", *patches(data), 4),
    "omp, faces": lambda data: pursuit("omp", *faces(data), 30),
    "ormp, faces": lambda data: pursuit("ormp", *faces(data), 30),
    "ksvd": ksvd,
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
