"""From a method, flags and settings to a checked pipeline."""

from collections.abc import Mapping, Sequence
from typing import Any

from faceplug.components.slots import Spec
from faceplug.errors import FaceplugError, unknown
from faceplug.pipeline import Pipeline
from faceplug.plugins.builder import Builder, as_spec, nest, replace
from faceplug.plugins.registry import installed


def compose(
    method: str | None = None,
    *,
    preprocess: Sequence[Any] | str | None = None,
    feature: Any = None,
    coder: Any = None,
    learner: Any = None,
    classifier: Any = None,
    settings: Mapping[str, Any] | None = None,
) -> Pipeline:
    """Build and check a pipeline, before any image is read.

    Each part is a name, a component or a dict with a `name` and options.

    Args:
        method: the pipeline to start from. Without it, the default method gives any missing part.
        preprocess: replaces the method's preprocessors.
        feature: replaces the method's feature.
        coder: fills every open coder slot that can take it.
        learner: fills every open learner slot that can take it.
        classifier: replaces the method's decision rule.
        settings: values by path, such as `{"feature.size": "24x21"}`. They win over all else.
    """
    tree = nest(settings or {})
    for key in tree.keys() - {"preprocess", "feature", "classifier"}:
        raise FaceplugError(
            f"{unknown('part of a pipeline:', key, ('preprocess', 'feature', 'classifier'))} A setting's path starts "
            "with one of these, as in feature.coder.sparsity; `faceplug run` prints each component's path."
        )
    given = {"feature": as_spec(feature, "feature"), "classifier": as_spec(classifier, "classifier")}
    parts: Spec = {"preprocess": preprocess, **given}
    if method or not all("name" in spec | as_spec(tree.get(kind), kind) for kind, spec in given.items()):
        registry = installed()
        base = registry.get("method", method) if method else registry.default("method", "--feature and --classifier")
        parts["preprocess"] = base.preprocess if preprocess is None else preprocess
        parts |= {kind: replace(kind, getattr(base, kind), spec) for kind, spec in given.items()}
    flags = {"coder": coder, "learner": learner}
    builder = Builder({kind: as_spec(flag, kind) for kind, flag in flags.items() if flag is not None})
    pipeline: Pipeline = builder.build(Pipeline, parts, tree, "")
    builder.check_flags_taken()
    return pipeline
