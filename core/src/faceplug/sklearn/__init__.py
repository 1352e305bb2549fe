"""faceplug as scikit-learn estimators. Importing this imports scikit-learn, which is slow."""

from faceplug.support.extras import needs_extra

with needs_extra("sklearn", "Recognizer, like the other estimators,"):
    from faceplug.sklearn.recognizer import Recognizer
    from faceplug.sklearn.vectors import SparseCodes, VectorClassifier

__all__ = ["Recognizer", "SparseCodes", "VectorClassifier"]
