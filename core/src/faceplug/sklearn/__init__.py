"""faceplug as scikit-learn estimators. Importing this imports scikit-learn, which is slow."""

from faceplug.support.extras import needs_extra

with needs_extra("sklearn", "Recognizer"):
    from faceplug.sklearn.recognizer import Recognizer

__all__ = ["Recognizer"]
