"""Errors whose message is written for the user, and needs no traceback."""


class CvcompanionError(Exception):
    """Base of every error that this package raises on purpose."""


class InputError(CvcompanionError, ValueError):
    """An argument or a file cannot be used; the message says what to change."""


class EstimatorError(InputError, TypeError):
    """What was given as a model is not an estimator instance."""


class FitError(CvcompanionError, ValueError, RuntimeError):
    """A model failed in one split; ``__cause__`` holds what it raised."""
