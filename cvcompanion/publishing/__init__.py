"""Run the chapters with papermill, and turn them into a site and teaching material."""

from cvcompanion.publishing.claims import findings
from cvcompanion.publishing.execution import execute_chapter
from cvcompanion.publishing.sources import book_sources

__all__ = ["book_sources", "execute_chapter", "findings"]
