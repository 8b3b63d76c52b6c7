"""What is scored. A measure turns predictions into a value, and into each row's effect on it."""

from cvcompanion.measures.base import Measure, Tested
from cvcompanion.measures.difference import Difference
from cvcompanion.measures.names import MEASURES, LossLike, find_measure, is_for_classes
from cvcompanion.measures.own import measure
from cvcompanion.measures.row_losses import RowLoss

__all__ = [
    "MEASURES",
    "Difference",
    "LossLike",
    "Measure",
    "RowLoss",
    "Tested",
    "find_measure",
    "is_for_classes",
    "measure",
]
