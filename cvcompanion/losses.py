"""The name under which the chapters of stored course folders import the measures."""

from cvcompanion.measures import MEASURES as LOSSES

__all__ = ["LOSSES"]
