"""A probe's sparse code, and what it makes of the probe."""

import attrs
import numpy as np

from faceplug.components.coding_classifier import CodingClassifier
from faceplug.data.geometry import Size
from faceplug.maths import class_residuals, row_norms, unit_rows
from faceplug.pipeline.model import Model
from faceplug.registry.entries import installed
from faceplug.support.arrays import Floats, Ints
from faceplug.support.errors import FaceplugError


@attrs.frozen(eq=False)
class Explanation:
    """How a rule that codes its probes saw one of them.

    Attributes:
        code: the coefficient of each atom, for the probe at unit length.
        atom_classes: each atom's class, as a position in `residuals`. None if the atoms have no classes.
        residuals: for each class, the length of what its atoms leave unexplained. None likewise.
        scores: the rule's score for each class. Some rules weigh the residuals, or use none.
        probe: the probe's vector, or its picture if the feature can draw one.
        reconstruction: the sum of the atoms by the code, in the same form and on the same scale.
    """

    code: Floats
    atom_classes: Ints | None
    residuals: Floats | None
    scores: Floats
    probe: Floats
    reconstruction: Floats

    @property
    def error(self) -> Floats:
        """What the code leaves of the probe, such as an occlusion."""
        return self.probe - self.reconstruction

    def __repr__(self) -> str:
        return (
            f"Explanation({np.count_nonzero(self.code)} of {len(self.code)} atoms, best class {self.scores.argmax()})"
        )


def explain(model: Model, vectors: Floats) -> list[Explanation]:
    rule, extractor = model.pipeline.classifier, model.extractor
    if not isinstance(rule, CodingClassifier):
        coding = [one.name for one in installed().working("classifier") if issubclass(one, CodingClassifier)]
        raise FaceplugError(f"The rule {rule.name} does not code its probes. These do: {', '.join(coding)}.")
    dictionary, signals, classes = model.rule_state["dictionary"], unit_rows(vectors), np.flatnonzero(model.trained)
    own_scores, codes = rule.judge(signals, dictionary)
    scores = np.full((len(vectors), len(model.trained)), -np.inf)
    scores[:, classes] = own_scores
    residuals = atom_classes = None
    if dictionary.labels is not None:
        residuals, atom_classes = np.ones_like(scores), classes[dictionary.labels]
        residuals[:, classes] = class_residuals(signals, codes, dictionary)

    shown = np.concatenate([vectors, (codes @ dictionary.atoms * row_norms(vectors)[:, None]).astype(np.float32)])
    if isinstance(extractor.size, Size):
        pictures = model.pipeline.feature.pictures(extractor.state, shown, extractor.size)
        shown = shown if pictures is None else pictures
    return [
        Explanation(
            code,
            atom_classes,
            None if residuals is None else residuals[at],
            scores[at],
            shown[at],
            shown[len(vectors) + at],
        )
        for at, code in enumerate(codes.toarray())
    ]
