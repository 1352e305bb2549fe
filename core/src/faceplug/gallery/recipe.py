"""Which pipeline a gallery has: chosen once, and stored with every option spelled out."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from faceplug.components.preprocessor import Cropper
from faceplug.components.slots import describe
from faceplug.gallery.contents import Contents
from faceplug.pipeline.compose import compose
from faceplug.pipeline.pipeline import Pipeline
from faceplug.registry.builder import Builder, create, nest
from faceplug.registry.entries import installed
from faceplug.support.errors import FaceplugError
from faceplug.support.seeds import fit_seed


def choose(method: str | None, settings: Mapping[str, Any], cropped: bool = False) -> Contents:
    """An empty gallery with that method, or the default one, behind a face finder. Only crops can do without one."""
    method = method or next((found.name for found in installed().working("method") if found.gallery_default), None)
    if not method:
        raise FaceplugError("No default method for galleries is installed: pass --method.")
    pipeline = _with_finder(compose(method, preprocess=_with_finder(compose(method)).preprocess, settings=settings))
    if not pipeline.croppers and not cropped:
        raise FaceplugError("No face finder is installed: install one, or pass --cropped for cropped faces.")
    return Contents(method, describe(pipeline), fit_seed(0))


def amend(contents: Contents, method: str | None, settings: Mapping[str, Any], path: Path) -> Contents:
    """The same photos under another method, or with other options."""
    if method:
        return attrs.evolve(contents, method=method, pipeline=choose(method, settings, cropped=True).pipeline)
    if not settings:
        return contents
    pipeline = Builder().build(Pipeline, describe(build(contents, path)), nest(settings), "")
    return attrs.evolve(contents, pipeline=describe(_with_finder(pipeline)))


def build(contents: Contents, path: Path) -> Pipeline:
    try:
        pipeline: Pipeline = Builder().build(Pipeline, contents.pipeline, {}, "")
    except FaceplugError as error:
        raise FaceplugError(
            f"The gallery {path} needs a plugin that is missing or has changed. {error} "
            "Install it, or move to another method with `faceplug gallery refit --method`."
        ) from error
    return pipeline


def _with_finder(pipeline: Pipeline) -> Pipeline:
    """Called before settings, which may address the finder, and after, as they may replace all preprocessors."""
    if not pipeline.croppers:
        for cls in installed().working("preprocessor"):
            if issubclass(cls, Cropper) and cls.default:
                return attrs.evolve(pipeline, preprocess=(create("preprocessor", cls.name), *pipeline.preprocess))
    return pipeline
