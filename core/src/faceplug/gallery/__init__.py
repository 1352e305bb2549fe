"""Galleries: people enrolled from photos, in one file, and the answers that they give."""

from faceplug.gallery.answers import Candidate, Identification, IdentifiedFace, Verification
from faceplug.gallery.audit import Audit, Suspect
from faceplug.gallery.calibration import Calibration
from faceplug.gallery.contents import Enrolment, Photo, Summary
from faceplug.gallery.gallery import Gallery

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
