"""Groups count once, and a data set's own split is its default."""

import attrs
import pytest

import faceplug
from faceplug import FaceplugError, FaceSet, Partition, Sample
from faceplug.registry.entries import installed


@pytest.fixture
def measure(monkeypatch, drawn):
    """Compares two methods on six people's shots, each as a group of `frames` equal images."""

    def compare(frames=1, protocols=None, **config):
        samples = [
            Sample(
                f"{person}/{shot}/{frame}",
                image,
                {"person": str(person), "shot": str(shot), "frame": str(frame)},
                group=str(shot),
            )
            for person, images in enumerate(drawn[:6])
            for shot, image in enumerate(images)
            for frame in range(frames)
        ]
        monkeypatch.setattr(
            installed().get("dataset", "demo"), "fetch", lambda _: FaceSet(samples, protocols=protocols or {})
        )
        methods = [{"feature": {"name": "pixels", "size": size}, "classifier": "nearest"} for size in ("2x2", "24x21")]
        return faceplug.compare({"methods": methods, **config}, jobs=1, keep_going=False).results()

    return compare


@pytest.mark.parametrize("more", [{"frames": 4}, {"repeats": 12}])
def test_copies_and_repeats_of_one_split_add_no_evidence(measure, more):
    def evidence(**options):
        first, second = measure(protocol="first:3", **options)
        return first.accuracy, first.p_value(second), *first.interval

    assert evidence(**more) == pytest.approx(evidence())
    assert 0 < evidence()[1] < 1


def test_groups_of_different_people_never_collide(measure):
    result = measure(frames=2, protocol="random:3")[0]
    assert len(set(result.data.groups)) == 6 * 12
    assert len(result.trials[0].split.train) == 6 * 3 * 2


def test_the_attribute_sequence_names_the_group():
    sample = Sample("a", b"", {"person": "p", "sequence": "video"})
    assert (sample.group, attrs.evolve(sample, group="other").group) == ("video", "other")


def test_a_given_split_is_the_default(measure):
    own = {"given": Partition("shot", train=("0", "1"), test=("5",))}
    result = measure(protocols=own)[0].as_dict()
    assert (result["protocol"], result["n_train"], result["n_test"]) == ("given", 12, 6)
    assert measure(protocols=own, protocol="first:4")[0].as_dict()["n_train"] == 24
    assert measure(protocols={"other": own["given"]})[0].task.protocol == "random:0.5"


def test_a_given_split_that_divides_a_group_is_refused(measure):
    with pytest.raises(FaceplugError, match="another of its sequence"):
        measure(frames=2, protocols={"given": Partition("frame", train=("0",), test=("1",))})
