"""Which photos an enrolment takes, and what it reports."""

import re
from collections.abc import Sequence

import attrs

from faceplug.data.quality import NOT_A_FACE
from faceplug.data.samples import FaceSet, Sample, Skipped
from faceplug.gallery.bystanders import Choice, choose_faces
from faceplug.gallery.change import Change
from faceplug.gallery.contents import Entry, Photo, Summary, named_apart, summarise
from faceplug.gallery.faces import StoredFace, examine, to_store
from faceplug.gallery.inputs import check_spellings, nothing_usable, person_name
from faceplug.gallery.selfcheck import Suspect, same_people
from faceplug.parallel import map_items
from faceplug.pipeline.pipeline import Pipeline
from faceplug.support.progress import batched


@attrs.frozen
class Enrolment:
    """What one enrolment did.

    Attributes:
        added: the photos that are new in the gallery.
        already_enrolled: those that it had.
        skipped: those that could not be used, each with its reason.
        passed_over: how many files and empty folders were not photos.
        duplicates: how many of the added faces have the same pixels as another in the gallery.
        several_faces: the added photos in which the person's face was picked from several.
        suspects: photos of the people just enrolled that look more like someone else, or the other way round.
        same_people: pairs of names that seem to be one person.
        gallery: the gallery as it is now.
    """

    added: Sequence[Photo]
    already_enrolled: Sequence[Photo]
    skipped: Sequence[Skipped]
    passed_over: int
    duplicates: int
    several_faces: Sequence[Photo]
    suspects: Sequence[Suspect]
    same_people: Sequence[tuple[str, str]]
    synthetic: bool
    gallery: Summary


def enrol(change: Change, pipeline: Pipeline, faces: FaceSet, cropped: bool) -> Enrolment:
    people = {person_name(sample.attributes["person"]) for sample in faces.samples}
    check_spellings(people, {entry.person for entry in change.entries})
    change.notes += faces.notes
    change.keep_feature(pipeline)
    photos, skipped = _read(change, pipeline, faces.samples, cropped)
    if not all(entry.digest for entry in change.entries[:1]):  # format 1 lists no digests
        change.drop_damaged()
    theirs = [entry for entry in change.entries if entry.person in people]
    whole = [entry for entry in theirs if change.writer.face(entry)] if not all(photo.sole for photo in photos) else []

    known = {(entry.person, re.sub(r" \(\d+\)$", "", entry.file), entry.digest) for entry in theirs}
    known |= {entry[:3] for entry in theirs}
    new, again, picked = list[Entry](), list[Photo](), set[int]()
    for photo, face in zip(photos, choose_faces(photos, whole, change.crop_of, pipeline, change.kept), strict=True):
        if any(entry[:3] in known for entry in photo.faces):
            again.append(photo.faces[0].photo)
        elif face is None:
            reason = f"several faces ({max(len(photo.faces), 2)}), and it is unclear which is {photo.faces[0].person}"
            skipped.append(Skipped(photo.faces[0].file, reason))
        else:
            new.append(face)
            known.add(face[:3])
            if not photo.sole:
                picked.add(face.place)
    skipped = [*faces.skipped, *skipped]
    if not new and not again:
        raise nothing_usable(skipped)

    new = named_apart(new, theirs)
    duplicates = len(new) - len({entry.digest for entry in new}.difference(entry.digest for entry in change.entries))
    if new:
        change.entries += new
        change.fit(pipeline)
    summary = change.write() if new else summarise(change.settings, change.entries)
    suspects = [one for one in change.suspects if {one.photo.person, one.resembles} & people]
    return Enrolment(
        added=[entry.photo for entry in new],
        already_enrolled=again,
        skipped=skipped,
        passed_over=faces.passed_over,
        duplicates=duplicates,
        several_faces=[entry.photo for entry in new if entry.place in picked],
        suspects=suspects,
        same_people=same_people(suspects, change.entries),
        synthetic=faces.synthetic,
        gallery=summary,
    )


def _read(
    change: Change, pipeline: Pipeline, samples: Sequence[Sample], cropped: bool
) -> tuple[list[Choice], list[Skipped]]:
    """Each photo's usable faces. They wait on the disk, so memory does not grow with their number."""

    def usable(sample: Sample) -> tuple[list[StoredFace], bool, bool] | Skipped:
        found = examine(sample, pipeline, cropped)
        if isinstance(found, Skipped):
            return found
        faces = [face for face, flaw in zip(found.faces, found.flaws, strict=True) if not flaw]
        if not faces:
            return Skipped(sample.name, found.flaws[0] if found.flaws else NOT_A_FACE)
        stored = [to_store(face, found.photo, pipeline, cropped) for face in faces]
        return stored, found.has_clear_subject, len(faces) == 1 and not found.flaws[0]

    photos, skipped = [], []
    for batch in batched(samples, 64, "Finding faces"):
        for sample, outcome in zip(batch, map_items(usable, batch, 4), strict=True):
            if isinstance(outcome, Skipped):
                skipped.append(outcome)
                continue
            (faces, first_is_subject, sole), person = outcome, person_name(sample.attributes["person"])
            entries = [Entry(person, sample.name, face.digest, change.writer.hold(face)) for face in faces]
            photos.append(Choice(entries, first_is_subject, sole))
    return photos, skipped
