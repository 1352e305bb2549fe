"""One image a person on Extended Yale B, with and without a generic set, over 5 repeats.

Each repeat draws 10 people as the generic set and enrols the other 28, from a random image or from the frontal one.
"""

import harness  # isort: skip

import numpy as np

import faceplug
from faceplug import References

GENERIC_PEOPLE = 10
RULES = (("src", False), ("esrc", False), ("esrc", True))


def main() -> None:
    samples = faceplug.open_dataset(harness.arguments(__doc__).data / "yaleb")[1].samples
    images = [np.asarray(faceplug.read_image(sample.image).convert("L"), np.float32) / 255 for sample in samples]
    vectors = np.array([faceplug.resize(image, faceplug.Size(24, 21)).ravel() for image in images])
    people = np.unique([sample.attributes["person"] for sample in samples], return_inverse=True)[1]
    frontal = np.array(["A+000E+00" in sample.name for sample in samples])
    print("| rule | generic set | reference | accuracy (%) |\n|---|---|---|---:|")
    for reference, allowed in (("random", np.ones_like(frontal)), ("frontal", frontal)):
        for name, helped in RULES:
            rule, accuracies = faceplug.create("classifier", name), []
            for repeat in range(5):
                rng = np.random.default_rng(repeat)
                labels = rng.permutation(people.max() + 1)[people] - GENERIC_PEOPLE
                chosen = [rng.choice(np.flatnonzero(allowed & (labels == one))) for one in range(labels.max() + 1)]
                probes = np.setdiff1d(np.flatnonzero(labels >= 0), chosen)
                generic = References(vectors[labels < 0], labels[labels < 0] + GENERIC_PEOPLE) if helped else None
                state = rule.fit(References(vectors[chosen], labels[chosen], generic=generic), repeat)
                accuracies.append(100 * np.mean(rule.decide(state, vectors[probes]).best == labels[probes]))
            figure = f"{np.mean(accuracies):.1f} ± {np.std(accuracies, ddof=1):.1f}"
            print(f"| `{name}` | {'yes' if helped else 'no'} | {reference} | {figure} |", flush=True)


if __name__ == "__main__":
    main()
