from cvcompanion.tables import reading
from cvcompanion.tables.columns import Hints, type_columns


def read(path, *, sheet=None, encoding=None, header=None, **hints):
    table = reading.read_table(path, "price", sheet, encoding, header)
    frame, notes = type_columns(table, Hints(["price"], **hints))
    return frame.reset_index(drop=True), [*table.notes, *filter(None, notes.values())]


def assert_same(frame, expected):
    assert frame.to_dict("list") == expected.to_dict("list")
