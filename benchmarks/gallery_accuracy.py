"""Accuracy of the method fused, and of galleries with default options on enrolled people and on strangers."""

import itertools
import tempfile
from pathlib import Path

import harness
import numpy as np

import faceplug
from faceplug.gallery import Gallery

CLOSED = [
    ("orl", "first:5"),
    ("gt", "first:8"),
    ("yale", "first:5"),
    ("yaleb", "random:32"),
    ("yaleb", "random:5"),
    ("orl", "random:1"),
    ("yaleb", "random:1"),
    ("yaleb", "subsets"),
]
CORRUPTIONS = {"subsets": "block:0.4"}
OPEN = ["orl", "gt", "yale"]
CHOICES, PHOTOS = 10, 5


def one_choice(faces: faceplug.FaceSet, seed: int, options: dict) -> tuple[float, float, float, int]:
    """Enrols three people in four. Gives the shares named rightly, accepted wrongly and promised, and the skips."""
    photos: dict[str, list[faceplug.Sample]] = {}
    for sample in faces.samples:
        photos.setdefault(sample.attributes["person"], []).append(sample)
    people = np.random.default_rng(seed).permutation(sorted(photos)).tolist()
    known, strangers = np.split(people, [3 * len(people) // 4])
    with tempfile.TemporaryDirectory() as folder:
        gallery = Gallery(Path(folder, "gallery"))
        done = gallery.enroll(
            faceplug.FaceSet([sample for person in known for sample in photos[person][:PHOTOS]]), **options
        )

        def named(samples: list[faceplug.Sample]) -> list[set[str]]:
            found = gallery.identify([sample.image for sample in samples])
            return [{face.person for face in faces if face.person} for _, faces in found.photos]

        right = [names == {person} for person in known for names in named(photos[person][PHOTOS:])]
        accepted = [bool(names) for person in strangers for names in named(photos[person])]
    return np.mean(right), np.mean(accepted), done.gallery.calibration.expected or np.nan, len(done.skipped)


def main() -> None:
    arguments = harness.arguments(__doc__)
    for name, protocol in CLOSED:
        if harness.wanted(row := f"closed {name} {protocol}", arguments.only):
            repeats = 5 if protocol.startswith("random") else 1
            result = faceplug.evaluate(
                "fused", arguments.data / name, protocol=protocol, corrupt=CORRUPTIONS.get(protocol), repeats=repeats
            )
            print(f"{row:24} {result.accuracy:.1%}", flush=True)
    for (method, settings), name in itertools.product(
        {"fused": {}, "deep": harness.embedding(arguments)}.items(), OPEN
    ):
        if harness.wanted(row := f"open {method} {name}", arguments.only):
            options = {"method": method, "settings": settings}
            faces = faceplug.open_dataset(arguments.data / name)[1]
            right, accepted, expected, skipped = np.transpose(
                [one_choice(faces, seed, options) for seed in range(CHOICES)]
            )
            print(
                f"{row:24} named rightly {right.mean():.1%} ({right.min():.0%} to {right.max():.0%}), strangers "
                f"accepted {accepted.mean():.1%} ({accepted.min():.0%} to {accepted.max():.0%}), "
                f"expected {expected.mean():.1%}, skipped at enrolment {skipped.mean():.1f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
