import numpy as np
import pandas as pd
import pytest

from cvcompanion.tables.screening import screen, suspicions

rng = np.random.default_rng(1)
N = 200
AREA = rng.permutation(np.arange(500.0, 500 + 7 * N, 7))
PRICE = pd.Series((100 * AREA + rng.uniform(0, 90_000, N)).round(), name="price")
HONEST = pd.DataFrame({"area": AREA, "rooms": rng.integers(1, 6, N).astype(float)})


def text(values):
    return pd.Series(values, dtype=object)


@pytest.mark.parametrize(
    ("name", "column", "reason"),
    [
        ("n", rng.permutation(N).astype(float), "identifier"),
        ("ParcelID", rng.choice(10**8, N).astype(float), "identifier"),
        ("address", text([f"house {i}" for i in range(N)]), "identifier"),
        ("same", PRICE, "copies"),
        ("thousands", (PRICE / 1000).round(), "copies"),
        ("falling", -np.log(PRICE), "copies"),
        ("patchy", PRICE.mask(np.arange(N) % 3 == 0), "copies"),
        ("flat", 1.0, "the same in every row"),
        ("blank", np.nan, "empty"),
    ],
)
def test_only_the_useless_or_leaking_column_is_left_out(name, column, reason):
    reasons = screen(HONEST.assign(**{name: column}), PRICE)
    assert list(reasons) == [name]
    assert reason in reasons[name]


def test_parts_of_the_target_are_left_out():
    land = (PRICE * rng.uniform(0.1, 0.9, N)).round()
    assert list(screen(HONEST.assign(land=land, house=PRICE - land), PRICE)) == ["land", "house"]
    assert list(screen(HONEST.assign(rate=(PRICE / AREA).round(2)), PRICE)) == ["area", "rate"]


def test_relabelled_classes_are_left_out_and_near_copies_pointed_out():
    sold = text(rng.choice(["yes", "no"], N)).rename("sold")
    code = (sold == "yes").astype(float)
    assert screen(HONEST.assign(code=code), sold) == {"code": "copies the target"}
    code[0] = 1 - code[0]
    assert screen(HONEST.assign(code=code), sold) == {}
    assert "'code' all but gives" in suspicions(HONEST.assign(code=code), sold)[0]
    assert suspicions(HONEST, sold) == suspicions(HONEST, PRICE) == []


def test_a_wide_table_is_not_taken_for_a_formula():
    wide = pd.DataFrame(rng.normal(size=(N, N + 5))).add_prefix("x")
    assert screen(wide, PRICE) == {}


def test_repeated_rows_are_pointed_out():
    twice = np.tile(np.arange(N), 2)
    notes = suspicions(
        HONEST.iloc[twice].reset_index(drop=True), PRICE[twice].reset_index(drop=True)
    )
    assert notes[0].startswith("50% of the rows repeat")
