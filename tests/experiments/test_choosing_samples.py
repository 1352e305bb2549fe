"""Which samples train, which are tested, and which are only learned from."""

import attrs
import numpy as np
import pytest

import faceplug

NEAREST = faceplug.compose(feature="vectors", classifier="nearest")
shown = []


@attrs.frozen
class Watching(faceplug.Classifier):
    """Notes its references."""

    name = "watching"

    def fit(self, references, seed):
        shown.append(references)
        return {"classes": references.n_classes}

    def decide(self, state, vectors):
        return faceplug.Decision(np.zeros((len(vectors), state["classes"]), np.float32))


def names(result, side):
    return [result.data.samples[at].name for at in getattr(result.trials[0].split, side)]


@pytest.mark.parametrize(
    ("header", "separator", "sides", "encoding"),
    [("split", ",", ("train", "test"), "utf-8"), ("Set", ";", ("Training", "TEST"), "utf-16")],
)
def test_a_split_column_is_the_default_protocol(write_images, header, separator, sides, encoding):
    files = [f"{person}/{shot}.png" for person in "ab" for shot in range(3)]
    folder = write_images(files)
    rows = [("path", "label", header), *((file, file[0], sides["1" in file]) for file in files)]
    (folder / "list.csv").write_text("\n".join(map(separator.join, rows)), encoding)
    assert names(faceplug.evaluate("crc", folder / "list.csv"), "test") == ["a/1.png", "b/1.png"]
    (folder / "list.csv").write_text("\n".join(map(separator.join, rows)).replace(sides[1], "tset"), encoding)
    with pytest.raises(faceplug.FaceplugError, match="not 'tset'"):
        faceplug.evaluate("crc", folder / "list.csv")


def test_one_set_trains_and_another_is_tested(classes):
    references, labels, probes = classes
    truth = np.arange(20) % 5
    result = faceplug.evaluate(NEAREST, (references, labels), test=(probes, truth))
    nearest = np.linalg.norm(probes[:, None] - references, axis=2).argmin(axis=1)
    assert result.trials[0].decision.best.tolist() == labels[nearest][np.argsort(truth, kind="stable")].tolist()
    with pytest.raises(faceplug.FaceplugError, match="a split already"):
        faceplug.evaluate(NEAREST, (references, labels), test=(probes, truth), protocol="first:2")


def test_generic_people_are_learned_from_and_never_enrolled(classes):
    vectors, labels, _ = classes
    own, pipeline = labels < 3, faceplug.compose(feature="vectors", classifier=Watching())
    others = vectors[~own], labels[~own]
    result = faceplug.evaluate(pipeline, (vectors[own], labels[own]), generic=others, protocol="first:1")
    assert (len(shown[-1].vectors), shown[-1].n_classes, result.as_dict()["n_test"]) == (3, 3, 33)
    assert sorted(map(bytes, shown[-1].generic.vectors)) == sorted(map(bytes, others[0]))
    assert shown[-1].generic.n_classes == 2


def test_people_are_kept_by_their_number_of_images(write_images, cli):
    folder = write_images(
        [f"{person}/{shot}.png" for person, n in zip("abc", (2, 4, 11), strict=True) for shot in range(n)]
    )
    result = faceplug.evaluate("crc", folder, min_images=3, max_images=3, protocol="first:2")
    assert names(result, "test") == ["b/2.png", "c/2.png"]
    assert cli("run --method crc --min-images 3 --max-images 3 --json --dataset", folder).json["n_images"] == 6
    assert "12" in cli("run --method crc --min-images 12 --dataset", folder).refusal
