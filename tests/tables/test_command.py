import dataclasses
import json
import sys

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor

import cvcompanion as cvc
from cvcompanion.tables import assess_table
from cvcompanion.tables.models import named_model


@pytest.fixture
def answer(command, sales, tmp_path):
    """Save `sales` as the test left it, assess it, and return the JSON."""

    def run(*options, target="price"):
        sales.to_csv(tmp_path / "table.csv", index=False)
        status, out, err = command(tmp_path / "table.csv", "--target", target, "--json", *options)
        assert status == 0, err
        return json.loads(out, parse_constant=pytest.fail)

    return run


def test_output_says_what_was_done(command, sales, sales_file):
    sales = sales.assign(id=range(40), thousands=sales.price / 1000)
    sales.loc[:2, "price"] = np.nan
    sales.to_csv(sales_file, index=False)
    status, out, _ = command(sales_file, "--target", "PRICE", "--drop", "slope")
    assert status == 0
    for line in [
        "37 used of 40; 3 left out with no 'price'",
        "regression of 'price'",
        "linear (ridge regression)",
        "'slope' was given to --drop",
        "'id' looks like a row identifier",
        "'thousands' copies the target",
    ]:
        assert line in out


def test_json_holds_the_interval_that_assess_gives(answer, sales):
    found = answer("--model", "baseline", "--level", 0.9, "--seed", 3)
    expected = cvc.assess(
        DummyRegressor(), sales[["acres"]], sales.price, loss="rmse", confidence_level=0.9, rng=3
    )
    assert {field.name for field in dataclasses.fields(expected)} <= set(found)
    for key in ("estimate", "low", "high", "confidence_level"):
        assert found[key] == pytest.approx(getattr(expected, key))


def test_limit_is_judged_by_the_upper_bound_not_the_estimate(sales):
    result = assess_table(sales, "price", limit=1e6)
    interval = result.interval
    assert interval.alternative == "less"
    assert result.verdict().startswith("Yes: the one-sided 95% upper bound")
    doubtful = dataclasses.replace(result, limit=(interval.estimate + interval.high) / 2)
    assert doubtful.verdict().startswith("No:")


def test_auc_is_judged_by_its_lower_bound(answer, sales):
    sales["dear"] = (sales.pop("price") > 800_000).astype(int)
    found = answer("--loss", "roc_auc", "--limit", 0.999, target="dear")
    assert (found["task"], found["classes"]) == ("classification", ["0", "1"])
    assert (found["alternative"], found["within_limit"]) == ("greater", False)


def test_groups_and_time_reach_the_splits(answer, sales):
    sales["farm"] = np.arange(40) // 2
    plain = answer("--model", "baseline")
    grouped = answer("--model", "baseline", "--groups", "farm")
    timed = answer("--model", "baseline", "--time", "sold")
    assert len({plain["high"], grouped["high"], timed["high"]}) == 3
    assert "farm" in grouped["columns_left_out"]
    assert timed["columns_used"]["sold"] == "dates"


def test_keep_and_categories_override_the_defaults(answer, sales):
    sales["id"], sales["grade"] = range(40), np.arange(40) % 3
    found = answer("--model", "baseline", "--keep", "id", "--categories", "grade", target="grade")
    assert "id" in found["columns_used"]
    assert (found["loss"], found["classes"]) == ("zero_one", ["0", "1", "2"])


@pytest.mark.parametrize("model", ["forest", "boosting"])
@pytest.mark.parametrize("classify", [False, True])
def test_tree_models_learn(model, classify):
    X = np.linspace(0, 1, 60)[:, None]
    y = (X[:, 0] > 0.5).astype(int)
    assert named_model(model, classify, np.array([False]), 0).fit(X, y).score(X, y) > 0.9


def test_own_model_gets_the_typed_frame(answer, tmp_path, monkeypatch):
    (tmp_path / "farm_models.py").write_text(
        "from sklearn.dummy import DummyRegressor\n"
        "class Picky(DummyRegressor):\n"
        "    def fit(self, X, y):\n"
        "        assert [dtype.kind for dtype in X.dtypes] == list('MOff')\n"
        "        return super().fit(X, y)\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    assert answer("--model", "farm_models:Picky")["model_description"] == "Picky"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--target", "prize"], "the nearest are 'price'"),
        (["--target", "flat"], "is constant"),
        (["--target", "sold"], "holds dates"),
        (["--target", "region", "--loss", "rmse"], "holds classes"),
        (["--target", "region", "--limit", "10"], "is a share"),
        (["--loss", "zero_one"], "too many to predict as classes"),
        (["--loss", "rsme"], "'rmse'"),
        (["--level", "90"], "such as 0.9"),
        (["--limit", "nan"], "--limit must be"),
        (["--seed", "-1"], "--seed must"),
        (["--model", "tree"], "use linear, forest"),
        (["--model", "no_such_module:model"], "No module named"),
        (["--model", "math:pi"], "not a scikit-learn estimator"),
        (["--time", "region"], "numbers or dates"),
        (["--drop", "price"], "is the target"),
        (["--drop", "sold,region", "acres", "slope"], "no column is left"),
    ],
)
def test_bad_input_gets_one_line(command, sales, sales_file, options, message):
    sales.assign(flat=1).to_csv(sales_file, index=False)
    status, out, err = command(sales_file, "--target", "price", *options)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert message in err
