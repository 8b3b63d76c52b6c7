"""The ``cvcompanion`` command: arguments in, one call out."""

import argparse
import sys
from collections.abc import Sequence

from cvcompanion.cli import book, table
from cvcompanion.errors import CvcompanionError


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    parser = argparse.ArgumentParser(
        prog="cvcompanion",
        description="Put an honest interval on a model's error, or build the book about it.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    table.add_commands(commands)
    book.add_commands(commands)
    arguments = parser.parse_args(argv)
    try:
        arguments.run(arguments)
    except (CvcompanionError, OSError) as error:
        print(f"cvcompanion: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
