"""Read a CSV, TSV, Excel or Parquet file into named columns of uninterpreted cells."""

import csv
import io
import sys
from pathlib import Path
from typing import Any

import chardet
import clevercsv
import pandas as pd
import pyarrow.parquet
import python_calamine

from cvcompanion.checks import check_choice, check_limit, listing
from cvcompanion.errors import InputError
from cvcompanion.tables.layout import SEPARATORS, column_names, lay_out, same_names

MAX_MEGABYTES, MAX_CELLS = 200, 50_000_000
_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
# Among the other encodings, a short file's few odd bytes cannot tell one from another.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_SNIFFED_LINES = 40
Table = tuple[pd.DataFrame, list[str], str]  # cells by row number, notes, and any delimiter


def read_table(
    source: Any, target: str, sheet: str | None, encoding: str | None, header: int | None
) -> Table:
    """Read a frame or a path; from a workbook, the named sheet or the longest with the target."""
    if isinstance(source, pd.DataFrame):
        return _read_frame(source)
    if not (path := Path(source)).is_file():
        raise InputError(f"there is no file {str(path)!r}")
    check_limit(path.stat().st_size / 10**6, MAX_MEGABYTES, "MB")
    suffix = path.suffix.lower()
    if sheet is not None and suffix not in _WORKBOOKS:
        raise InputError(f"--sheet is for workbooks, and {path.name!r} is not one")
    try:
        if suffix in _WORKBOOKS:
            return _read_workbook(path, target, sheet, header)
        if suffix in (".parquet", ".pq"):
            shape = pyarrow.parquet.read_metadata(path)
            check_limit(shape.num_rows * shape.num_columns, MAX_CELLS, "cells")
            return _read_frame(pd.read_parquet(path, dtype_backend="numpy_nullable"))
    except (python_calamine.CalamineError, pyarrow.ArrowException) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{path.name!r} is not a readable {suffix} file: {cause}") from error
    return _read_text(path, target, encoding, header)


def _read_frame(frame: pd.DataFrame) -> Table:
    """Take a frame's rows by position, and a named index as a column."""
    if frame.empty:
        raise InputError("the table has no rows, or no columns")
    frame = frame.reset_index([name for name in frame.index.names if name not in (None, *frame)])
    return frame.set_axis(column_names(frame), axis=1).set_axis(range(1, len(frame) + 1)), [], ""


def _read_text(path: Path, target: str, encoding: str | None, header: int | None) -> Table:
    content = path.read_bytes()
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
    try:
        text = content.decode(encoding or found["encoding"] or "utf-8").removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise InputError(f"{path.name!r} is not text, or needs --encoding: {error}") from error
    if "\0" in text:
        raise InputError(f"{path.name!r} is not text; give a CSV, TSV, Excel or Parquet file")
    lines = io.StringIO(text, newline=None).readlines()
    dialect = clevercsv.Sniffer().sniff(top := "".join(lines[:_SNIFFED_LINES]), list(",;\t|"))
    delimiter = (dialect and dialect.delimiter) or ("," if "," in top else " ")
    lines = [line.rstrip() + "\n" for line in lines] if delimiter == " " else lines
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, line = {}, 1
    try:
        for cells in reader:
            rows[line], line = list(map(sys.intern, cells)), reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"row {line} cannot be read; check its quotes. {SEPARATORS}") from error
    is_bare = delimiter == " " and '"' not in top  # a spare cell may be the second word of a value
    return *lay_out(rows, target, header, may_name_rows=not is_bare), delimiter


def _read_workbook(path: Path, target: str, wanted: str | None, header: int | None) -> Table:
    workbook = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
    names, sheets, promise = workbook.sheet_names, {}, {}
    for name in names if wanted is None else [check_choice("--sheet", wanted, names)]:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=path.suffix.lower() != ".ods")
        check_limit(sheet.height * sheet.width, MAX_CELLS, "cells")
        sheets[name] = rows = sheet.to_python(skip_empty_area=False)
        # A cell that is merged downward belongs to each of its rows.
        for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
        texts = [str(cell) for row in rows[:_SNIFFED_LINES] for cell in row]
        is_shown = "Hidden" not in str(workbook.sheets_metadata[names.index(name)].visible)
        promise[name] = bool(same_names(target, texts)), is_shown, len(rows)
    chosen = max(sheets, key=lambda name: promise[name])
    cells, notes = lay_out(dict(enumerate(sheets[chosen], start=1)), target, header)
    if len(sheets) > 1:
        notes.append(f"Read sheet {chosen!r} of {listing(names)}; --sheet picks another.")
    return cells, notes, ""
