"""Galleries: people enrolled from photos, in one file, and the answers that they give."""

from faceplug.gallery.answers import Candidate, Identification, IdentifiedFace, Verification
from faceplug.gallery.audit import Audit
from faceplug.gallery.calibration import Calibration
from faceplug.gallery.contents import Photo, Summary
from faceplug.gallery.enrolment import Enrolment
from faceplug.gallery.gallery import Gallery
from faceplug.gallery.grouping import Group, GroupedFace, Grouping, group
from faceplug.gallery.matching import Match, MatchedFace, match
from faceplug.gallery.selfcheck import Suspect

__all__ = [
    "Audit",
    "Calibration",
    "Candidate",
    "Enrolment",
    "Gallery",
    "Group",
    "GroupedFace",
    "Grouping",
    "Identification",
    "IdentifiedFace",
    "Match",
    "MatchedFace",
    "Photo",
    "Summary",
    "Suspect",
    "Verification",
    "group",
    "match",
]
