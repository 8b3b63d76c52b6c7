"""Small tables, each of which stands for a kind of fault."""

from pathlib import Path

import pytest

from cvcompanion.errors import InputError
from cvcompanion.tables import assess_table

CASES = Path(__file__).parent / "cases"


def run(name, target="y", **options):
    return assess_table(CASES / name, target, **options)


@pytest.mark.parametrize(
    ("name", "options", "right", "left_out"),
    [
        ("birth_dates.csv", {}, 5.82, []),
        ("months.csv", {}, 1.07, []),
        ("pounds.csv", {}, 19.3, []),
        ("regions_merged.xlsx", {}, 4.94, []),
        ("regions_total.csv", {}, 4.94, []),
        ("regions_subtotals.csv", {}, 4.94, []),
        ("regions_from_r.csv", {}, 4.94, ["unnamed column 1"]),
        ("regions_no_header.csv", {"target": "3", "header": 0}, 4.94, []),
        ("genotype.csv", {}, 1.05, []),
        # Equal classes are stratified. scikit-learn gives 0.34 that way, and 0.4 without.
        ("class_na.csv", {"gaps": [""]}, 0.34, []),
        ("codes.csv", {}, 1.02, ["ticket"]),
        ("yearly.csv", {"time": "year"}, 4.67, []),
        ("dose.csv", {}, 1.22, []),
        ("price_index.csv", {}, 1.02, []),
        ("leak_threshold.csv", {}, 0.48, ["score"]),
        ("leak_gaps.csv", {}, 0.28, ["left_on"]),
        ("leak_order.csv", {}, None, ["customerid"]),
        ("last_day.csv", {"time": "day"}, 0.23, []),
    ],
)
def test_the_right_result(name, options, right, left_out):
    found = run(name, **options)
    is_share = found.task == "classification"
    if right is None:  # chance
        assert found.interval.low < 0.5 < found.interval.high
    else:
        assert found.interval.estimate == pytest.approx(right, rel=0.2 if is_share else 0.01)
    assert list(found.columns_left_out) == left_out
    assert found.rows_used == found.rows_read


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("thousands.csv", "column 'views' holds numbers such as"),
        ("percent_mixed.csv", "column 'rate' holds numbers such as"),
        ("regions_no_header.csv", "no header.*--header 0"),
        ("class_na.csv", "'NA' in column 'y' could be a value .add --gaps ''. or a gap"),
    ],
)
def test_two_readings_get_a_message(name, message):
    with pytest.raises(InputError, match=message):
        run(name)


def test_long_whole_numbers_stay_apart_as_groups():
    assert (
        "30 groups" in run("long_ids.parquet", groups="g", loss=["rmse", "r2"]).leaderboard.methods
    )


def test_keep_brings_a_leak_back():
    assert run("leak_threshold.csv", keep=["score"]).interval.estimate < 0.1
