from cvcompanion.tables import reading
from cvcompanion.tables.columns import Hints, type_columns


def read(path, *, sheet=None, encoding=None, header=None, **hints):
    cells, notes, delimiter = reading.read_table(path, "price", sheet, encoding, header)
    frame, remarks = type_columns(cells, Hints(["price"], delimiter=delimiter, **hints))
    return frame.reset_index(drop=True), notes + [note for _, note in remarks if note]


def assert_same(frame, expected):
    assert frame.to_dict("list") == expected.to_dict("list")
