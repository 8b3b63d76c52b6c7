"""``cvcompanion assess``: an interval for a model's error on a table."""

import argparse
import io
import os
import sys
from contextlib import redirect_stdout
from pathlib import Path

from cvcompanion.cli.book import _require_extra
from cvcompanion.errors import InputError

# The package's messages open with the argument's name, which the command spells otherwise.
_OPTIONS = {
    "confidence_level": "--level",
    "rng": "--seed",
    "pos_label": "--positive",
    "max_fits": "--max-fits",
    "sample_weight": "--weights",
    "gap": "--gap",
    "limit": "--limit",
}


def add_commands(commands: argparse._SubParsersAction) -> None:
    """Add the ``assess`` command."""
    summary = "put an interval on a model's error, from a table"
    # Options that are not given stay out of the namespace, so assess_table holds the defaults.
    parser = commands.add_parser(
        "assess", help=summary, description=summary, argument_default=argparse.SUPPRESS
    )
    parser.set_defaults(run=_assess)
    columns = {"nargs": "+", "action": "extend", "metavar": "COLUMN"}

    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="a CSV, TSV, Excel or Parquet file")
    add("--target", required=True, metavar="COLUMN", help="the column to predict")
    several = {"nargs": "+", "action": "extend", "metavar": "NAME"}
    add(
        "--model",
        **several,
        help="linear (the default), forest, boosting, baseline, or module:object; "
        "several give a leaderboard",
    )
    add(
        "--loss",
        **several,
        help="for numbers: rmse (the default), r2, absolute_error, ...; for classes: zero_one "
        "(the default), accuracy, f1, recall, roc_auc, log_loss, ...; the first ranks",
    )
    add("--positive", metavar="LABEL", help="the positive class, for measures such as recall")
    add("--level", type=float, help="the confidence level (default: 0.95)")
    add("--limit", type=float, help="answer yes or no: is the error shown to be within this?")
    add("--groups", metavar="COLUMN", help="keep rows that share this value in the same split")
    add("--time", metavar="COLUMN", help="train on earlier rows and test on later ones")
    add("--gap", type=_gap, help="with --time, how long to leave before each test: 2, '7 days'")
    add("--weights", metavar="COLUMN", help="weigh the rows, in the fits and in the measure")
    add("--max-fits", type=int, metavar="N", help="fit each model at most N times, from 20 up")
    add("--drop", **columns, help="do not predict from these columns")
    add("--keep", **columns, help="use these even if they look like identifiers or leaks")
    add("--seed", type=int, help="the seed for the splits and the model (default: 0)")

    add = parser.add_argument_group("reading the file").add_argument
    add("--categories", **columns, help="read these as categories, even if they hold numbers")
    add("--gaps", **several | {"metavar": "TEXT"}, help="what means no value, such as NA or -999")
    add("--header", type=int, metavar="ROW", help="the row with the columns' names, or 0 for none")
    add("--encoding", help="of a text file that is not UTF-8, UTF-16 or Windows-1252")
    add("--sheet", help="the sheet of a workbook")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add(
        "--dates", choices=["day-first", "month-first", "year-first"], help="how to read 01/02/2024"
    )

    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print JSON instead of sentences")
    add("--report", type=Path, metavar="OUT", help="also write a report, as .html or .pdf")


def _gap(text: str) -> float | str:
    return float(text) if text.replace(".", "", 1).isdecimal() else text


def _assess(arguments: argparse.Namespace) -> None:
    from cvcompanion.tables import assess_table

    options = dict(vars(arguments))
    del options["run"]
    path, as_json = options.pop("file"), options.pop("json", False)
    report = options.pop("report", None)
    if report:
        _require_extra("book", "jupyter_book")
        from cvcompanion.publishing.report import check_report, write_report

        check_report(report)  # before the fits, which may take minutes

    with redirect_stdout(sys.stderr):  # what a model prints must not mix with the answer
        try:
            assessment = assess_table(path, **options)
        except InputError as error:
            first, space, rest = str(error).partition(" ")
            raise InputError(_OPTIONS.get(first, first) + space + rest) from error
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every console can show every name
    try:
        print(assessment.to_json() if as_json else assessment, flush=True)
    except BrokenPipeError:  # a reader such as `head` has seen enough; exiting would flush again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if report:
        options["seed"] = assessment.seed  # the chapter has a default of its own
        write_report(report, path, **options)
        print(f"Wrote {report}", file=sys.stderr)
