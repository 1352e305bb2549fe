"""Which pipeline a gallery has: chosen once, and stored with every option spelled out."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from faceplug.components.preprocessor import Cropper
from faceplug.components.slots import describe, members
from faceplug.gallery.contents import Settings
from faceplug.pipeline.compose import compose
from faceplug.pipeline.pipeline import Pipeline
from faceplug.registry.builder import Builder, create, nest
from faceplug.registry.entries import installed
from faceplug.support.errors import FaceplugError, ModelUnavailableError
from faceplug.support.seeds import fit_seed


def default_methods() -> list[str]:
    """The installed methods that offer themselves for galleries, the best first."""
    methods = sorted(installed().working("method"), key=lambda method: -method.priority)
    if names := [method.name for method in methods if method.gallery_default]:
        return names
    raise FaceplugError("No default method for galleries is installed: pass --method.")


def choose(method: str | None, options: Mapping[str, Any], cropped: bool) -> tuple[Settings, list[str]]:
    """A new gallery's settings, and a note if they are second best.

    Without a method, it takes the first default one that the options fit and whose model files can be had.
    """
    obstacles: dict[str, FaceplugError] = {}
    for name in [method] if method else default_methods():
        try:
            pipeline = new_pipeline(name, options, cropped)
        except FaceplugError as error:
            obstacles[name] = error
            continue
        notes = [
            f"The models of the method {better} cannot be had, so this gallery uses {name}; to see where to get them, "
            f"and to switch later, run `faceplug gallery refit GALLERY --method {better}`."
            for better, error in obstacles.items()
            if isinstance(error, ModelUnavailableError)
        ]
        return Settings(name, describe(pipeline), fit_seed(0)), notes[:1]
    raise next(iter(obstacles.values()))


def new_pipeline(method: str, options: Mapping[str, Any], cropped: bool) -> Pipeline:
    """The method, behind the first default cropper that the options fit and whose model files can be had."""
    obstacles = []
    for croppers in _default_croppers(cropped):
        try:
            pipeline = _composed(method, options, croppers)
            fetch_models(pipeline)
        except FaceplugError as error:
            obstacles.append(error)
            continue
        if pipeline.croppers or cropped:
            return pipeline
    if obstacles:
        raise obstacles[0]
    raise FaceplugError("No face finder is installed: install one, or pass --cropped for cropped faces.")


def amend(settings: Settings, method: str | None, options: Mapping[str, Any], path: Path) -> Settings:
    """The same gallery under another method, or with other options. It keeps its cropper unless these bring one."""
    if not method and not options:
        return settings
    if method:
        pipeline = _composed(method, options, stored_croppers(settings))
    else:
        before = build(settings, path)
        pipeline = _behind(before.croppers, Builder().build(Pipeline, describe(before), nest(options), ""))
    return attrs.evolve(settings, method=method or settings.method, pipeline=describe(pipeline))


def build(settings: Settings, path: Path) -> Pipeline:
    try:
        pipeline: Pipeline = Builder().build(Pipeline, settings.pipeline, {}, "")
    except FaceplugError as error:
        raise FaceplugError(
            f"The gallery {path} needs a plugin that is missing or has changed. {error} "
            "Install it, or move to another method with `faceplug gallery refit --method`."
        ) from error
    return pipeline


def stored_croppers(settings: Settings) -> tuple[Cropper, ...]:
    """The gallery's croppers, so far as they are installed. The rest of its pipeline need not be."""
    specs = [
        dict(spec) for spec in settings.pipeline["preprocess"] if spec["name"] in installed().names("preprocessor")
    ]
    steps = [create("preprocessor", spec.pop("name"), **spec) for spec in specs]
    return tuple(step for step in steps if isinstance(step, Cropper))


def fetch_models(pipeline: Pipeline) -> None:
    """Before any work, and before threads race to."""
    for member in members(pipeline):
        member.files()


def _default_croppers(cropped: bool) -> Iterator[tuple[Cropper, ...]]:
    """The best first, and at last none. Photos that the user has cropped are left as they are, if a cropper will."""
    defaults = [cls for cls in installed().working("preprocessor") if issubclass(cls, Cropper) and cls.default]
    for cls in sorted(defaults, key=lambda cls: (cropped and cls.aligns, -cls.priority)):
        yield (create("preprocessor", cls.name),)
    yield ()


def _composed(method: str, options: Mapping[str, Any], croppers: Sequence[Cropper]) -> Pipeline:
    """The croppers go in before the options, which may address them, and after, as those may replace them all."""
    steps = _behind(croppers, compose(method)).preprocess
    return _behind(croppers, compose(method, preprocess=steps, settings=options))


def _behind(croppers: Sequence[Cropper], pipeline: Pipeline) -> Pipeline:
    return pipeline if pipeline.croppers else attrs.evolve(pipeline, preprocess=(*croppers, *pipeline.preprocess))
