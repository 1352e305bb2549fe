"""Galleries: people enrolled from photos, in one file, and the answers that they give."""

from faceplug.gallery.answers import Candidate, Identification, IdentifiedFace, Verification
from faceplug.gallery.audit import Audit
from faceplug.gallery.calibration import Calibration
from faceplug.gallery.contents import Photo, Summary
from faceplug.gallery.enrolment import Enrolment
from faceplug.gallery.gallery import Gallery
from faceplug.gallery.selfcheck import Suspect

__all__ = [
    "Audit",
    "Calibration",
    "Candidate",
    "Enrolment",
    "Gallery",
    "Identification",
    "IdentifiedFace",
    "Photo",
    "Summary",
    "Suspect",
    "Verification",
]
