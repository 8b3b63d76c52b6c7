"""`assess_predictions` against Wilson's and DeLong's intervals."""

import numpy as np
import pytest
from scipy import stats

import cvcompanion as cvc

RNG = np.random.default_rng(0)
Y = (RNG.random(400) < 0.3).astype(int)
SCORES = (Y + RNG.normal(size=400)).round(1)
CHANCES = 1 / (1 + np.exp(1 - SCORES))


def figures(interval):
    return interval.estimate, interval.low, interval.high


@pytest.mark.parametrize("loss", ["accuracy", "recall"])
@pytest.mark.parametrize(
    ("right", "n"), [(45, 50), (30, 60), (190, 200), (999, 1000), (40, 40), (3, 100)]
)
def test_a_share_is_near_wilsons_interval(loss, right, n):
    truth, called = np.ones(n, int), (np.arange(n) < right).astype(int)
    if loss == "recall":
        truth, called = np.r_[truth, np.zeros(300, int)], np.r_[called, np.zeros(300, int)]
    else:
        truth[::2], called[::2] = 0, 1 - called[::2]
    found = cvc.assess_predictions(truth, called, loss=loss)
    low, high = stats.binomtest(right, n).proportion_ci(method="wilson")
    assert found.estimate == pytest.approx(right / n)
    assert (found.low, found.high) == pytest.approx((low, high), abs=0.2 * (high - low))


def test_auc_has_delongs_standard_error():
    wins = (np.sign(SCORES[Y == 1, None] - SCORES[Y == 0]) + 1) / 2
    error = np.sqrt(sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1)))
    found = cvc.assess_predictions(Y, SCORES, loss="roc_auc")
    assert (found.estimate, found.standard_error) == pytest.approx((wins.mean(), error), rel=0.005)
    assert (found.low, found.high) == pytest.approx(
        wins.mean() + error * np.array([-1.96, 1.96]), abs=0.2 * error
    )


@pytest.mark.parametrize("loss", ["log_loss", "brier", "roc_auc", "average_precision"])
def test_ways_of_giving_probabilities(loss):
    expected = figures(cvc.assess_predictions(Y, CHANCES, loss=loss))
    words = np.where(Y, "default", "paid")
    for y, given, options in [
        (Y, np.column_stack([1 - CHANCES, CHANCES]), {}),
        (words, np.column_stack([CHANCES, 1 - CHANCES]), {}),
        (words, CHANCES.tolist(), {"pos_label": "default"}),
    ]:
        assert figures(cvc.assess_predictions(y, given, loss=loss, **options)) == pytest.approx(
            expected
        )
    assert "for class 'paid'" in cvc.assess_predictions(words, 1 - CHANCES, loss=loss).notes[0]


def test_groups_count_once_and_weights_count_as_rows():
    plain = cvc.assess_predictions(Y + 0.5, SCORES)
    rows = np.arange(400).repeat(5)
    grouped = cvc.assess_predictions(Y[rows] + 0.5, SCORES[rows], groups=rows)
    assert figures(grouped) == pytest.approx(figures(plain))
    weighted = cvc.assess_predictions(Y + 0.5, SCORES, sample_weight=1 + Y)
    assert weighted.estimate == pytest.approx(np.average((Y + 0.5 - SCORES) ** 2, weights=1 + Y))


@pytest.mark.parametrize(
    ("y", "given", "loss", "message"),
    [
        (Y, CHANCES, "f1", "For probabilities, use"),
        (Y, CHANCES, None, "For probabilities, use"),
        (Y, Y, "log_loss", "and not labels"),
        (Y, SCORES, "brier", "from 0 to 1"),
        (Y, Y[1:], None, "y_pred has 399"),
        (np.arange(400) % 3, CHANCES, "log_loss", "a column for each"),
        (SCORES, Y, "accuracy", "fractions"),
        (Y[:2], Y[:2], None, "at least 3"),
    ],
)
def test_mistakes_are_named(y, given, loss, message):
    with pytest.raises(cvc.InputError, match=message):
        cvc.assess_predictions(y, given, loss=loss)


def test_certainty_comes_only_from_the_rows_that_a_measure_rests_on():
    three_calls = cvc.assess_predictions(
        [1] * 200 + [0] * 200, [1] * 3 + [0] * 397, loss="precision"
    )
    assert three_calls.low == pytest.approx(0.025 ** (1 / 3))
    no_calls = cvc.assess_predictions([1] * 200 + [0] * 200, [0] * 400, loss="precision")
    assert figures(no_calls) == (0, 0, 1)
    twenty = cvc.assess_predictions(Y, Y, loss="accuracy", sample_weight=np.arange(400) < 20)
    assert twenty.low == pytest.approx(0.025 ** (1 / 20))


def test_a_class_that_is_only_predicted_and_whole_number_amounts():
    found = cvc.assess_predictions([0, 1, 2] * 50, [0, 1, 2] * 49 + [3, 1, 2], loss="f1_macro")
    assert found.estimate == pytest.approx((98 / 99 + 2) / 4)
    counts = np.arange(100)
    assert cvc.assess_predictions(counts, counts + 2, loss="explained_variance").estimate == 1
    with pytest.raises(cvc.InputError, match="classes or amounts"):
        cvc.assess_predictions(counts, counts + 2)
