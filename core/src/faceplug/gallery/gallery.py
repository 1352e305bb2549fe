"""The gallery as its user sees it."""

import math
import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import attrs

from faceplug import parallel
from faceplug.data.samples import FaceSet, Skipped
from faceplug.data.source import clean_name
from faceplug.gallery import recipe
from faceplug.gallery.answers import Identification, Verification, answer
from faceplug.gallery.audit import Audit, audit
from faceplug.gallery.calibration import DEFAULT_RATE, StrangerScores, calibrate
from faceplug.gallery.change import Change, fewest_people
from faceplug.gallery.contents import Entry, Summary, named_apart, summarise
from faceplug.gallery.enrolment import Enrolment, enrol
from faceplug.gallery.fitting import Fitting, NamedModel
from faceplug.gallery.inputs import (
    Photos,
    check_spellings,
    enrolled_name,
    labelled,
    nothing_usable,
    person_name,
    unlabelled,
)
from faceplug.gallery.selfcheck import check
from faceplug.gallery.snapshot import Snapshot, open_snapshot, stamp
from faceplug.gallery.store import Writer
from faceplug.support.convergence import reporting_once
from faceplug.support.errors import FaceplugError, some
from faceplug.support.progress import batched

_PHOTOS_AT_ONCE = 128  # bounds the memory for their faces


class _Loaded(NamedTuple):
    stamp: object
    named: NamedModel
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
        """Add people or photos. A photo without a usable face is skipped, with the reason.

        Of several faces in a photo, it takes the one that recurs in the person's other photos.

        Args:
            photos: a folder for each person, or any other layout of `faceplug.open_dataset`; photos by name; or,
                with `name`, an image, a folder of images or a list of these.
            name: whom all the photos show.
            method: a new gallery's method. `refit` changes it later.
            settings: a new gallery's options by path, as in `faceplug.compose`, and the layout's under `dataset.`.
            cropped: each photo is cropped to a face already, so do not look for one.
        """
        given = settings or {}
        layout = {path.removeprefix("dataset."): value for path, value in given.items() if path.startswith("dataset.")}
        options = {path: value for path, value in given.items() if not path.startswith("dataset.")}
        faces = labelled(photos, name, layout)
        with self._working(), Writer(self.path, create=True) as writer:
            stored, notes = (writer.old.settings, []) if writer.old else recipe.choose(method, options, cropped)
            pipeline = recipe.build(stored, self.path)
            if writer.old:
                asked = recipe.build(recipe.amend(stored, None, options, self.path), self.path)
                if method not in (None, stored.method) or asked != pipeline:
                    raise FaceplugError(
                        f"The gallery {self.path} has its method, {stored.method}, and its options already. "
                        "Change them with `faceplug gallery refit`."
                    )
            recipe.fetch_models(pipeline)
            change = Change(writer, stored)
            change.notes += notes
            return enrol(change, pipeline, faces, cropped)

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
            cropped: each photo is cropped to a face already, so do not look for one.
        """
        if top < 1:
            raise FaceplugError(f"top must be 1 or more, not {top}.")
        if threshold is not None and not math.isfinite(threshold):
            raise FaceplugError(f"The threshold must be a finite number, not {threshold}.")
        with self._working():
            _, named, strangers, outdated = self._load()
            bars = calibration = calibrate(strangers, false_accept_rate, len(named.people))
            if threshold is not None:
                bars = attrs.evolve(calibration, threshold=threshold, lead=None, contrast=None)
            probes, answered, skipped = unlabelled(photos), [], []
            for batch in batched(probes.samples, _PHOTOS_AT_ONCE, "Identifying"):
                for sample, faces in zip(batch, answer(batch, named, bars, top, cropped), strict=True):
                    if isinstance(faces, Skipped):
                        skipped.append(faces)
                    else:
                        answered.append((sample.image, faces))
        if not answered:
            raise nothing_usable(skipped)
        results = [face for _, faces in answered for face in faces]
        return Identification(results, skipped, probes.passed_over, bars.threshold, calibration, outdated, answered)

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
        with self._working():
            people = self._load().named.people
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
            face.file, person, accepted, score, face.box, face.flaw, found.threshold, found.calibration, found.outdated
        )

    def summary(self) -> Summary:
        """Who is enrolled. This needs no plugin."""
        with closing(open_snapshot(self.path)) as snapshot:
            return summarise(snapshot.settings, snapshot.entries)

    def remove(self, *people: str, files: Collection[str] = ()) -> Summary:
        """Delete these people's faces and names, and fit every stage afresh without them.

        With `files`, named as `summary` and `audit` name them, only those of their photos go.
        """
        with self._changing() as change:
            names = {entry.person for entry in change.entries}
            gone = {enrolled_name(person, names) for person in people}
            theirs = {entry.file for entry in change.entries if entry.person in gone}
            dropped = set(map(clean_name, files)) or theirs
            if absent := dropped - theirs:
                raise FaceplugError(f"{some(gone)} has no photo {min(absent)!r}, only {some(sorted(theirs))}.")
            change.entries = [one for one in change.entries if one.person not in gone or one.file not in dropped]
            change.drop_damaged()
            try:
                pipeline = recipe.build(change.settings, self.path)
                if pipeline.pair_threshold is not None:  # a fixed model has learned nothing of those who go
                    change.keep_feature(pipeline)
                change.fit(pipeline)
            except FaceplugError as error:  # a missing plugin or model must not stand in the way of a deletion
                change.leave_unfitted()
                change.notes.append(f"The faces are deleted, but the rest could not be fitted again. {error}")
            return change.write()

    def rename(self, old: str, new: str, *, merge: bool = False) -> Summary:
        """Give a person another name. If someone has it already, `merge` must be true, and the two become one."""
        with self._changing() as change:
            names = {entry.person for entry in change.entries}
            old, new = enrolled_name(old, names), person_name(new)
            if new in names and new != old and not merge:
                raise FaceplugError(
                    f"{new!r} is enrolled already. If that is the same person as {old!r}, pass --merge."
                )
            check_spellings([new], names - {old})
            renamed = [entry._replace(person=new) if entry.person == old else entry for entry in change.entries]
            change.entries = named_apart(renamed)
            pipeline = recipe.build(change.settings, self.path)
            change.keep_feature(pipeline)
            change.fit(pipeline)
            return change.write()

    def refit(self, method: str | None = None, settings: Mapping[str, Any] | None = None) -> Summary:
        """Fit every stage afresh from the stored faces, with another method or other options if given."""
        with self._changing() as change:
            before = recipe.stored_croppers(change.settings)
            change.settings = recipe.amend(change.settings, method, settings or {}, self.path)
            pipeline = recipe.build(change.settings, self.path)
            recipe.fetch_models(pipeline)
            change.drop_damaged()
            if pipeline.croppers != before:
                change.cut_faces_again(pipeline)
            change.fit(pipeline)
            return change.write()

    def audit(self) -> Audit:
        """Find duplicates, probable wrong labels, two names for one face, and people with too few photos."""
        with closing(open_snapshot(self.path)) as snapshot:
            settings, crops = snapshot.settings, _crops(snapshot)
            damaged = [entry.photo for entry in snapshot.entries if entry not in crops]
        with self._working():
            return audit(recipe.build(settings, self.path), settings, crops, damaged)

    @contextmanager
    def _working(self) -> Iterator[None]:
        with parallel.jobs(self.jobs), reporting_once():
            yield

    @contextmanager
    def _changing(self) -> Iterator[Change]:
        with self._working(), Writer(self.path) as writer:
            if writer.old is None:
                raise FaceplugError(f"The gallery {self.path} has been deleted.")
            yield Change(writer, writer.old.settings)

    def _load(self) -> _Loaded:
        """The fitted model, which is read again only if the file has changed."""
        now = stamp(self.path)
        if self._loaded and self._loaded.stamp == now:
            return self._loaded
        with closing(open_snapshot(self.path)) as snapshot:
            settings, pipeline = snapshot.settings, recipe.build(snapshot.settings, self.path)
            recipe.fetch_models(pipeline)
            named = NamedModel.load(snapshot, pipeline)
            crops = {} if named else _crops(snapshot)
            vectors = snapshot.vectors() if named and named.photos < len(snapshot.entries) else None
        if named and vectors is not None:  # photos were added to a large gallery, and its rule was left for now
            extractor = named.model.extractor
            named = Fitting(
                pipeline, settings.seed, snapshot.entries, crops.__getitem__, extractor, vectors
            ).named_model()
        if named:
            self._loaded = _Loaded(now, named, settings.strangers, outdated=False)
            return self._loaded
        if (count := len({entry.person for entry in crops})) < fewest_people(pipeline):
            raise FaceplugError(
                f"The gallery {self.path} is too small: with the method {settings.method} it takes "
                f"{fewest_people(pipeline)} people to name anyone, and it has {count}. Enrol more people."
            )
        fitting = Fitting(pipeline, settings.seed, list(crops), crops.__getitem__)
        strangers = check(fitting).strangers
        self._loaded = _Loaded(now, fitting.named_model(), strangers, outdated=True)
        return self._loaded


def _crops(snapshot: Snapshot) -> dict[Entry, bytes]:
    """Those that are whole, read at once so that no writer has to wait for the work on them."""
    return {entry: face.crop for entry in snapshot.entries if (face := snapshot.face(entry))}
