"""The gallery as its user sees it."""

import math
import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

import attrs

from faceplug import parallel
from faceplug.data.frames import is_grey
from faceplug.data.samples import FaceSet, Skipped
from faceplug.data.source import clean_name
from faceplug.gallery import file, recipe
from faceplug.gallery.admission import admit
from faceplug.gallery.answers import Identification, IdentifiedFace, Verification, answer_for
from faceplug.gallery.audit import Audit, audit
from faceplug.gallery.calibration import DEFAULT_RATE, StrangerScores, calibrate
from faceplug.gallery.contents import Contents, Enrolment, Summary
from faceplug.gallery.faces import faces_in
from faceplug.gallery.fitting import Fitting, Matcher
from faceplug.gallery.inputs import Photos, enrolled_name, labelled, unlabelled
from faceplug.pipeline.model import Extractor
from faceplug.pipeline.pipeline import Pipeline
from faceplug.support.errors import FaceplugError, some


class _Loaded(NamedTuple):
    stamp: object
    matcher: Matcher
    strangers: StrangerScores
    outdated: bool


class Gallery:
    """People enrolled from photos, kept in one file. Every call sees the file as it is now, and a change is on the
    disk when the call returns.

    Args:
        path: the file, which the first `enroll` makes.
        jobs: the number of threads; by default one for each core.
    """

    def __init__(self, path: str | os.PathLike[str], *, jobs: int | None = None) -> None:
        self.path = Path(path).expanduser()
        self.jobs = jobs
        self._loaded: _Loaded | None = None

    def __repr__(self) -> str:
        return f"Gallery({str(self.path)!r})"

    def enroll(
        self,
        photos: Photos | Mapping[str, Photos] | FaceSet,
        name: str | None = None,
        *,
        method: str | None = None,
        settings: Mapping[str, Any] | None = None,
        cropped: bool = False,
    ) -> Enrolment:
        """Add people or photos. A photo with no face, or with several, is listed as skipped.

        Args:
            photos: a folder for each person, or any other layout of `faceplug.open_dataset`; photos by name; or,
                with `name`, an image, a folder of images or a list of these.
            name: whom all the photos show.
            method: a new gallery's method. `refit` changes it later.
            settings: a new gallery's options by path, as in `faceplug.compose`, and the layout's under `dataset.`.
            cropped: take each photo as a face, without looking for one.
        """
        given = settings or {}
        layout = {path.removeprefix("dataset."): value for path, value in given.items() if path.startswith("dataset.")}
        options = {path: value for path, value in given.items() if not path.startswith("dataset.")}
        faces = labelled(photos, name, layout)
        with parallel.jobs(self.jobs), file.locked(self.path):
            if self.path.exists():
                contents, crops, kept = self._resume(method, options)
            else:
                contents, crops, kept = recipe.choose(method, options, cropped), [], None
            pipeline = recipe.build(contents, self.path)
            found = faces_in(faces.samples, pipeline, cropped)
            new, again, skipped = admit(faces.samples, found, set(zip(contents.photos, crops, strict=True)))
            added, skipped = [photo for photo, _ in new], [*faces.skipped, *skipped]
            if not added and not again:
                raise _nothing_usable(skipped)
            duplicates = len(new) - len({crop for _, crop in new}.difference(crops))
            if added:
                photos_now, unseen = [*contents.photos, *added], contents.unseen + len(added)
                contents = attrs.evolve(contents, photos=photos_now, unseen=unseen)
                contents = self._fit_and_write(pipeline, contents, crops + [crop for _, crop in new], kept)
        return Enrolment(added, again, skipped, faces.passed_over, duplicates, faces.synthetic, contents.summary())

    def identify(
        self,
        photos: Photos,
        top: int = 3,
        *,
        false_accept_rate: float = DEFAULT_RATE,
        threshold: float | None = None,
        cropped: bool = False,
    ) -> Identification:
        """Name each face in the photos, or call it unknown.

        Args:
            photos: an image, a folder or archive of images, or a list of these.
            top: how many candidates to list for each face.
            false_accept_rate: the share of strangers' photos that may be given a name.
            threshold: the score to exceed, in place of the calibrated one.
            cropped: take each photo as a face, without looking for one.
        """
        if top < 1:
            raise FaceplugError(f"top must be 1 or more, not {top}.")
        if threshold is not None and not math.isfinite(threshold):
            raise FaceplugError(f"The threshold must be a finite number, not {threshold}.")
        with parallel.jobs(self.jobs):
            _, matcher, strangers, outdated = self._load()
            pipeline, calibration = matcher.model.pipeline, calibrate(strangers, false_accept_rate)
            threshold = calibration.threshold if threshold is None else threshold
            probes, readable, skipped = unlabelled(photos), [], []
            for sample, found in zip(probes.samples, faces_in(probes.samples, pipeline, cropped), strict=True):
                if isinstance(found, Skipped):
                    skipped.append(found)
                elif pipeline.feature.colour and any(is_grey(pipeline.framing.frame(face.pixels)) for face in found):
                    skipped.append(Skipped(sample.name, f"grey, but the feature {pipeline.feature.name} needs colour"))
                else:
                    readable.append((sample, found))
            if not readable:
                raise _nothing_usable(skipped)
            frames = [pipeline.framing.frame(face.pixels) for _, found in readable for face in found]
            scores = iter(matcher.model.decide(frames).scores)
        answered = [
            (
                sample.image,
                [answer_for(sample.name, face.box, next(scores), matcher.people, top, threshold) for face in found]
                or [IdentifiedFace(sample.name)],
            )
            for sample, found in readable
        ]
        results = [answer for _, answers in answered for answer in answers]
        return Identification(results, skipped, probes.passed_over, threshold, calibration, outdated, answered)

    def verify(
        self,
        person: str,
        photo: Photos,
        *,
        false_accept_rate: float = DEFAULT_RATE,
        threshold: float | None = None,
        cropped: bool = False,
    ) -> Verification:
        """Whether `identify` would name the photo's one face as `person`."""
        with parallel.jobs(self.jobs):
            people = self._load().matcher.people
        person = enrolled_name(person, people)
        found = self.identify(
            photo, len(people), false_accept_rate=false_accept_rate, threshold=threshold, cropped=cropped
        )
        if (count := len(found.results) + len(found.skipped)) > 1:
            raise FaceplugError(f"verify takes one photo of one face, but there are {count}. Use identify.")
        (face,) = found.results
        score = next((candidate.score for candidate in face.candidates if candidate.person == person), None)
        accepted = face.person == person
        return Verification(
            face.file, person, accepted, score, face.box, found.threshold, found.calibration, found.outdated
        )

    def summary(self) -> Summary:
        """Who is enrolled. This needs no plugin."""
        with closing(file.Snapshot(self.path)) as snapshot:
            return snapshot.contents.summary()

    def remove(self, *people: str, files: Collection[str] = ()) -> Summary:
        """Delete these people's faces and names, and fit every stage afresh without them.

        With `files`, named as `summary` and `audit` name them, only those of their photos go.
        """
        self.summary()  # before a lock file is made beside something that is no gallery
        with parallel.jobs(self.jobs), file.locked(self.path):
            contents, crops = self._read()
            names = {photo.person for photo in contents.photos}
            gone = {enrolled_name(person, names) for person in people}
            theirs = {photo.file for photo in contents.photos if photo.person in gone}
            dropped = set(map(clean_name, files)) or theirs
            if absent := dropped - theirs:
                raise FaceplugError(f"{some(gone)} has no photo {min(absent)!r}, only {some(sorted(theirs))}.")
            rest = [
                at for at, photo in enumerate(contents.photos) if photo.person not in gone or photo.file not in dropped
            ]
            contents = attrs.evolve(contents, photos=[contents.photos[at] for at in rest])
            crops = [crops[at] for at in rest]
            with suppress(FaceplugError):
                return self._fit_and_write(recipe.build(contents, self.path), contents, crops).summary()
            # A missing plugin must not stand in the way of a deletion. The next use will name it.
            return self._fit_and_write(None, contents, crops).summary()

    def refit(self, method: str | None = None, settings: Mapping[str, Any] | None = None) -> Summary:
        """Fit every stage afresh from the crops, with another method or other options if given."""
        self.summary()
        with parallel.jobs(self.jobs), file.locked(self.path):
            contents, crops = self._read()
            contents = recipe.amend(contents, method, settings or {}, self.path)
            return self._fit_and_write(recipe.build(contents, self.path), contents, crops).summary()

    def audit(self) -> Audit:
        """Find duplicates, probable wrong labels and people with too few photos."""
        contents, crops = self._read()
        with parallel.jobs(self.jobs):
            return audit(recipe.build(contents, self.path), contents, crops)

    def _read(self) -> tuple[Contents, list[bytes]]:
        with closing(file.Snapshot(self.path)) as snapshot:
            return snapshot.contents, snapshot.crops()

    def _resume(self, method: str | None, options: Mapping[str, Any]) -> tuple[Contents, list[bytes], Extractor | None]:
        """What an enrolment adds to, with the fitted feature if that can be kept."""
        with closing(file.Snapshot(self.path)) as snapshot:
            contents = snapshot.contents
            pipeline = recipe.build(contents, self.path)
            same = method in (None, contents.method)
            if not same or recipe.build(recipe.amend(contents, None, options, self.path), self.path) != pipeline:
                raise FaceplugError(
                    f"The gallery {self.path} has its method, {contents.method}, and its options already. "
                    "Change them with `faceplug gallery refit`."
                )
            matcher = None if pipeline.feature.learns_faces else Matcher.load(snapshot.model(), pipeline)
            extractor = matcher.model.extractor if matcher else None
            return contents, snapshot.crops(), extractor if extractor and extractor.state else None

    def _fit_and_write(
        self, pipeline: Pipeline | None, contents: Contents, crops: Sequence[bytes], kept: Extractor | None = None
    ) -> Contents:
        """Without a pipeline, or without two people to tell apart, only the faces are written."""
        self._loaded, model, strangers = None, None, StrangerScores()
        if pipeline and len({photo.person for photo in contents.photos}) > 1:
            matcher, strangers = _fit(pipeline, contents, crops, kept)
            model = matcher.dump(witness=crops[0])
        contents = attrs.evolve(contents, strangers=strangers, unseen=contents.unseen if kept else 0)
        file.write(self.path, contents, crops, model)
        return contents

    def _load(self) -> _Loaded:
        """The fitted model, which is read again only if the file has changed."""
        stamp = file.stamp(self.path)
        if not self._loaded or self._loaded.stamp != stamp:
            with closing(file.Snapshot(self.path)) as snapshot:
                contents = snapshot.contents
                if (count := len({photo.person for photo in contents.photos})) < 2:
                    raise FaceplugError(
                        f"The gallery {self.path} is too small: it takes 2 people to tell anyone apart and more to "
                        f"calibrate, and it has {count}. Enrol more people."
                    )
                pipeline = recipe.build(contents, self.path)
                if matcher := Matcher.load(snapshot.model(), pipeline):
                    self._loaded = _Loaded(stamp, matcher, contents.strangers, outdated=False)
                else:
                    self._loaded = _Loaded(stamp, *_fit(pipeline, contents, snapshot.crops()), outdated=True)
        return self._loaded


def _fit(
    pipeline: Pipeline, contents: Contents, crops: Sequence[bytes], kept: Extractor | None = None
) -> tuple[Matcher, StrangerScores]:
    fitting = Fitting(pipeline, contents, crops, kept)
    strangers = fitting.strangers()  # first, so that two fitted rules are never in memory at once
    return fitting.matcher(), strangers


def _nothing_usable(skipped: Sequence[Skipped]) -> FaceplugError:
    reasons = some(f"{item.file} ({item.reason})" for item in skipped) or "none were given"
    return FaceplugError(f"No photo can be used: {reasons}.")
