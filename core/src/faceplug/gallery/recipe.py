"""Which pipeline a gallery has: chosen once, and stored with every option spelled out."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from faceplug.components.preprocessor import Cropper
from faceplug.components.slots import describe
from faceplug.errors import FaceplugError
from faceplug.gallery.contents import Contents
from faceplug.pipeline import Pipeline
from faceplug.plugins.builder import Builder, create, nest
from faceplug.plugins.compose import compose
from faceplug.plugins.registry import installed


def choose(method: str | None, settings: Mapping[str, Any], cropped: bool = False) -> Contents:
    """An empty gallery with that method, or the default one, behind a face finder. Only crops can do without one."""
    registry = installed()
    method = method or next((found.name for found in registry.working("method") if found.gallery_default), None)
    if not method:
        raise FaceplugError("No default method for galleries is installed: pass --method.")
    preprocess = compose(method).preprocess
    if not any(isinstance(step, Cropper) for step in preprocess):
        finders = [cls for cls in registry.working("preprocessor") if issubclass(cls, Cropper) and cls.default]
        if not finders and not cropped:
            raise FaceplugError("No face finder is installed: install one, or pass --cropped for cropped faces.")
        preprocess = (*(create("preprocessor", finder.name) for finder in finders[:1]), *preprocess)
    return Contents(method, describe(compose(method, preprocess=preprocess, settings=settings)))


def amend(contents: Contents, method: str | None, settings: Mapping[str, Any], path: Path) -> Contents:
    """The same photos under another method, or with other options."""
    if method:
        return attrs.evolve(contents, method=method, pipeline=choose(method, settings, cropped=True).pipeline)
    stored = describe(build(contents, path))
    return attrs.evolve(contents, pipeline=describe(Builder().build(Pipeline, stored, nest(settings), "")))


def build(contents: Contents, path: Path) -> Pipeline:
    try:
        pipeline: Pipeline = Builder().build(Pipeline, contents.pipeline, {}, "")
    except FaceplugError as error:
        raise FaceplugError(
            f"The gallery {path} needs a plugin that is missing or has changed. {error} "
            "Install it, or move to another method with `faceplug gallery refit --method`."
        ) from error
    return pipeline
