import pytest

from cvcompanion import Interval
from cvcompanion.errors import InputError


def interval(low, high, alternative):
    return Interval(300, low, high, 40, 0.95, "assess", "rmse", "a model", 1, (), alternative)


@pytest.mark.parametrize(
    ("limit", "upper", "lower"),
    [(200, False, True), (250, False, True), (300, False, False), (350, True, False)],
)
def test_a_limit_is_held_against_the_closed_end(limit, upper, lower):
    assert interval(0, 350, "less").meets(limit) is upper
    assert interval(250, float("inf"), "greater").meets(limit) is lower


def test_a_bound_that_rounds_onto_the_limit_says_which_side_it_is_on():
    assert "350 (just above the limit before rounding)" in interval(0, 350.2, "less").verdict(350)
    assert "rounding" not in interval(0, 350.2, "less").verdict(400)
    assert interval(0, 350, "less").verdict(350).endswith("350, is at most the limit of 350.")


def test_two_ends_do_not_say_which_is_meant():
    with pytest.raises(InputError, match="one-sided"):
        interval(250, 350, "two-sided").verdict(400)
