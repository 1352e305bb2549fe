"""From a method, flags and settings to a checked pipeline."""

from collections.abc import Mapping, Sequence
from typing import Any

from faceplug.components.slots import Spec, slots_of
from faceplug.pipeline.pipeline import Pipeline
from faceplug.registry.builder import Builder, as_spec, nest, replace
from faceplug.registry.entries import installed
from faceplug.support.errors import FaceplugError, unknown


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

    >>> compose("src", coder="omp", settings={"feature.size": "12x10"})  # doctest: +SKIP

    Args:
        method: the pipeline to start from. Without it, the default method gives any missing part.
        preprocess: replaces the method's preprocessors.
        feature: replaces the method's feature.
        coder: fills every open coder slot that can take it.
        learner: fills every open learner slot that can take it.
        classifier: replaces the method's decision rule.
        settings: values by path, such as `{"feature.size": "24x21"}`. They win over all else.
    """
    parts = {"preprocess": preprocess, "feature": feature, "coder": coder, "learner": learner, "classifier": classifier}
    pipeline, idle_flags = assemble(method, parts, settings or {})
    if idle_flags:
        raise next(iter(idle_flags.values()))
    return pipeline


def assemble(
    method: str | None, parts: Mapping[str, Any], settings: Mapping[str, Any]
) -> tuple[Pipeline, dict[str, FaceplugError]]:
    """As `compose`, but a coder or learner that no slot takes is returned with the reason, and not raised."""
    tree, slots = nest(settings), slots_of(Pipeline)
    if strays := tree.keys() - slots.keys():
        raise FaceplugError(
            f"{unknown('part of a pipeline:', min(strays), slots)} A setting's path starts "
            "with one of these, as in feature.coder.sparsity; `faceplug run` prints each component's path."
        )
    given = {kind: as_spec(parts.get(kind), kind) for kind in ("feature", "classifier")}
    specs: Spec = {"preprocess": parts.get("preprocess"), **given}
    if method or not all("name" in spec | as_spec(tree.get(kind), kind) for kind, spec in given.items()):
        registry = installed()
        base = registry.get("method", method) if method else registry.default("method", "--feature and --classifier")
        specs |= {kind: replace(kind, getattr(base, kind), spec) for kind, spec in given.items()}
        if specs["preprocess"] is None:
            specs["preprocess"] = base.preprocess
    builder = Builder(
        {kind: as_spec(parts[kind], kind) for kind in ("coder", "learner") if parts.get(kind) is not None}
    )
    return builder.build(Pipeline, specs, tree, ""), builder.idle_flags()
