"""What a chapter calls to write computed prose, figures and exercises."""

from cvcompanion.notebook.exercises import answer, check
from cvcompanion.notebook.figures import show
from cvcompanion.notebook.prose import finding, say
from cvcompanion.notebook.repeating import repeat

__all__ = ["answer", "check", "finding", "repeat", "say", "show"]
