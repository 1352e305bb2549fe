"""Accuracy on real faces, as the mean of 5 repeats, with default options but for those named."""

import harness  # isort: skip

import faceplug

SIZES = ("6x5", "8x7", "12x10", "24x21")
DAMAGED = "feature.size=48x42"
RANDOM_FACES = "feature=random-faces classifier.learner.n_atoms=570"
SETS = ("orl@first:5", "gt@first:8", "yale@first:5", "yaleb@random:32")
ROWS = [
    *(("dct-sparse", data, "") for data in SETS),
    ("dct-sparse", "yaleb@random:32", "preprocess=tan-triggs"),
    ("dct-sparse", "orl@first:5", "classifier=ibomp"),
    *(("weighted-block-pca", "orl@first:5", f"feature.centre={when}") for when in ("before", "after")),
    *((method, "yaleb@random:32", f"feature.size={size}") for method in ("src", "ibomp") for size in SIZES),
    *((method, "yaleb@random:32", "feature=eigenfaces") for method in ("crc", "src")),
    *(
        (method, "yaleb@subsets", f"{DAMAGED} corrupt={damage}")
        for damage in ("noise:0.5", "block:0.3")
        for method in ("src", "dt-src", "robust-src", "rsc")
    ),
    *((method, "yaleb@random:32", RANDOM_FACES) for method in ("lc-ksvd1", "lc-ksvd2")),
    ("lc-ksvd2", "gt@first:8", ""),
    *(("color-lc-ksvd", "gt@first:8", f"feature.space={space}") for space in ("rgb", "lab")),
]


def main() -> None:
    arguments = harness.arguments(__doc__)
    print("| method | data | options | accuracy (%) |\n|---|---|---|---:|")
    for method, data, options in ROWS:
        if harness.wanted(f"{method} {data} {options}", arguments.only):
            settings = dict(pair.split("=") for pair in options.split())
            corrupt, (name, protocol) = settings.pop("corrupt", None), data.split("@")
            pipeline = faceplug.compose(method, settings=settings)
            result = faceplug.evaluate(pipeline, arguments.data / name, protocol=protocol, corrupt=corrupt, repeats=5)
            figure = f"{100 * result.accuracy:.1f} ± {100 * result.deviation:.1f}"
            print(f"| `{method}` | {name} `{protocol}` | {options} | {figure} |", flush=True)


if __name__ == "__main__":
    main()
