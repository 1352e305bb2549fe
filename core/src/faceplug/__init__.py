"""Face recognition by sparse representation.

These names, with `faceplug.kernels`, `faceplug.maths`, `faceplug.parallel` and `faceplug.testing`,
are all that a program or a plugin needs.
"""

from typing import TYPE_CHECKING, Any

from faceplug.arrays import Codes, Floats, Images, Ints, State, pack_codes
from faceplug.components.base import Component, Trait
from faceplug.components.citation import Citation
from faceplug.components.classifier import Classifier, Decision, References
from faceplug.components.coder import Coder
from faceplug.components.coding_classifier import CodingClassifier, rule_coder, rule_learner
from faceplug.components.dataset import Dataset
from faceplug.components.device import Device
from faceplug.components.experiment import Claim, Data, Experiment, Findings, Study, Verdict
from faceplug.components.feature import Feature, size_option
from faceplug.components.learner import Learner, Lesson
from faceplug.components.method import Method
from faceplug.components.options import Size, option
from faceplug.components.preprocessor import Box, Cropper, Preprocessor
from faceplug.components.slots import describe, slot, use
from faceplug.data.faces import FaceSet, Partition, Sample, Skipped
from faceplug.data.images import read_image, to_bytes
from faceplug.data.loading import open_dataset
from faceplug.data.source import File, Source, check_unpacked_size, clean_name
from faceplug.dictionary import Dictionary
from faceplug.errors import FaceplugError, UnreadableImageError
from faceplug.evaluation.run import evaluate
from faceplug.experiments.grid import compare
from faceplug.experiments.planning import plan
from faceplug.experiments.reproduce import reproduce
from faceplug.gallery import Gallery
from faceplug.plugins.builder import create
from faceplug.plugins.compose import compose
from faceplug.plugins.devices import device
from faceplug.plugins.hooks import hookimpl
from faceplug.progress import track
from faceplug.seeds import split_seed

if TYPE_CHECKING:
    from faceplug.recognizer import Recognizer
else:

    def __getattr__(name: str) -> Any:
        if name != "Recognizer":
            raise AttributeError(f"module 'faceplug' has no attribute {name!r}")
        from faceplug.recognizer import Recognizer  # imports scikit-learn, which is slow

        return Recognizer


__all__ = [
    "Box",
    "Citation",
    "Claim",
    "Classifier",
    "Coder",
    "Codes",
    "CodingClassifier",
    "Component",
    "Cropper",
    "Data",
    "Dataset",
    "Decision",
    "Device",
    "Dictionary",
    "Experiment",
    "FaceSet",
    "FaceplugError",
    "Feature",
    "File",
    "Findings",
    "Floats",
    "Gallery",
    "Images",
    "Ints",
    "Learner",
    "Lesson",
    "Method",
    "Partition",
    "Preprocessor",
    "Recognizer",
    "References",
    "Sample",
    "Size",
    "Skipped",
    "Source",
    "State",
    "Study",
    "Trait",
    "UnreadableImageError",
    "Verdict",
    "check_unpacked_size",
    "clean_name",
    "compare",
    "compose",
    "create",
    "describe",
    "device",
    "evaluate",
    "hookimpl",
    "open_dataset",
    "option",
    "pack_codes",
    "plan",
    "read_image",
    "reproduce",
    "rule_coder",
    "rule_learner",
    "size_option",
    "slot",
    "split_seed",
    "to_bytes",
    "track",
    "use",
]
