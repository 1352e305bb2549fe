"""What a named method must do."""

import numpy as np

from faceplug.components.method import Method
from faceplug.data.geometry import Size
from faceplug.pipeline.compose import compose
from faceplug.pipeline.model import Model
from faceplug.testing import toys
from faceplug.testing.contract import Contract, require

contract = Contract()


@contract
def recognises_easy_classes(method: Method) -> None:
    """Name parts that are installed and fit together."""
    pipeline = compose(preprocess=method.preprocess, feature=method.feature, classifier=method.classifier)
    size, colour = pipeline.feature.size or Size(48, 40), pipeline.feature.colour
    (images, labels), (probes, truth) = toys.images(6, size, colour), toys.images(4, size, colour, seed=1)
    right = np.mean(Model.fit(pipeline, list(images), labels, 0).decide(list(probes)).best == truth)
    require(right >= 0.9, f"it names the right class for {right:.0%} of easy probes")
