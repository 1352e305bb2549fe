"""Methods: complete pipelines under a name."""

from collections.abc import Sequence
from typing import ClassVar

import attrs

from faceplug.components.citation import Citation
from faceplug.components.slots import Spec


@attrs.frozen(kw_only=True)
class Method:
    """A named pipeline with its citation. Each part is a `use(name, **options)`.

    >>> Method(name="mine", description="...", feature=use("pixels"), classifier=use("src"))  # doctest: +SKIP
    """

    kind: ClassVar[str] = "method"

    name: str
    description: str
    feature: Spec
    classifier: Spec
    preprocess: Sequence[Spec] = ()
    citations: Sequence[Citation] = ()
    latex: str = ""
    """Its name in a LaTeX table, such as `LC-KSVD$_2$`. It is LaTeX, and is not escaped."""
    default: bool = False
    """Whether it supplies the parts that a run without a method leaves out."""
    gallery_default: bool = False
    """Whether a new gallery uses it, unless told otherwise."""
    priority: int = 0
    """Among such methods, a gallery takes the highest whose model files can be had."""

    def summary(self) -> str:
        return self.description
