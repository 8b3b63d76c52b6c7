"""Read a CSV, TSV, Excel or Parquet file into named columns of uninterpreted cells."""

import csv
import io
from pathlib import Path

import chardet
import clevercsv
import pandas as pd
import pyarrow
import python_calamine

from cvcompanion.errors import InputError
from cvcompanion.tables.layout import Table, table_from_frame, table_from_rows
from cvcompanion.tables.names import listing, matching_columns

MAX_MEGABYTES = 200
MAX_CELLS = 50_000_000
_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_SNIFFED_LINES = 40


def read_table(path: Path, target: str, sheet: str | None = None) -> Table:
    """Read `path`; from a workbook, the named sheet or the longest with the target."""
    if not path.is_file():
        raise InputError(f"there is no file {str(path)!r}")
    size = path.stat().st_size
    if size == 0:
        raise InputError(f"{path.name!r} is empty")
    if size > MAX_MEGABYTES * 10**6:
        raise InputError(f"{path.name!r} is over the limit of {MAX_MEGABYTES} MB; use a sample")
    suffix = path.suffix.lower()
    try:
        if suffix in _WORKBOOKS:
            return _read_workbook(path, target, sheet)
        if sheet is not None:
            raise InputError(f"--sheet is for workbooks, and {path.name!r} is not one")
        return _read_parquet(path) if suffix in {".parquet", ".pq"} else _read_text(path)
    except (python_calamine.CalamineError, pyarrow.ArrowException) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{path.name!r} is not a readable {suffix} file: {cause}") from error


def _read_text(path: Path) -> Table:
    content = path.read_bytes()
    encoding = chardet.detect(
        content, max_bytes=len(content), encoding_era=chardet.EncodingEra.MODERN_WEB
    )["encoding"]
    # Escaping a stray byte keeps different labels different.
    text = content.decode(encoding or "utf-8", errors="backslashreplace")
    if encoding is None or "\0" in text:
        raise InputError(f"{path.name!r} is not text; give a CSV, TSV, Excel or Parquet file")
    lines = io.StringIO(text, newline=None).readlines()
    dialect = clevercsv.Sniffer().sniff("".join(lines[:_SNIFFED_LINES]), delimiters=list(",;\t|"))
    delimiter = (dialect and dialect.delimiter) or ","
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, line = {}, 1
    try:
        for cells in reader:
            rows[line], line = cells, reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"row {line} cannot be read ({error}); check its quotes") from error
    return table_from_rows(rows, delimiter)


def _read_workbook(path: Path, target: str, wanted: str | None) -> Table:
    with path.open("rb") as file:
        workbook = python_calamine.CalamineWorkbook.from_filelike(file)
    names = workbook.sheet_names
    if wanted is not None and wanted not in names:
        raise InputError(f"no sheet is called {wanted!r}; the sheets are {listing(names)}")
    sheets = {}
    for name in names if wanted is None else [wanted]:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        _check_cells(sheet.height * sheet.width)
        sheets[name] = sheet.to_python(skip_empty_area=False)

    def promise(name: str) -> tuple[bool, int]:
        top = [str(cell) for row in sheets[name][:_SNIFFED_LINES] for cell in row]
        return bool(matching_columns(target, top)), len(sheets[name])

    chosen = max(sheets, key=promise)
    table = table_from_rows(dict(enumerate(sheets[chosen], start=1)))
    if len(sheets) > 1:
        table.notes.append(f"Read sheet {chosen!r} of {listing(names)}; --sheet picks another.")
    return table


def _read_parquet(path: Path) -> Table:
    from pyarrow import parquet  # slow to import, and most files do not need it

    shape = parquet.read_metadata(path)
    _check_cells(shape.num_rows * shape.num_columns)
    return table_from_frame(pd.read_parquet(path))


def _check_cells(n_cells: int) -> None:
    if n_cells > MAX_CELLS:
        raise InputError(f"the table is over the limit of {MAX_CELLS:,} cells; use a sample")
