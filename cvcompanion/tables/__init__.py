"""From a file of rows and columns to an interval for a model's error."""

from cvcompanion.tables.assessment import assess_table
from cvcompanion.tables.result import TableAssessment

__all__ = ["TableAssessment", "assess_table"]
