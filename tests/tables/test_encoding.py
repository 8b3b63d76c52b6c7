import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from cvcompanion.tables import models
from cvcompanion.tables.models import Encoder


def test_default_model_predicts_as_the_scikit_learn_pipeline_does(sales):
    y, frame = sales.price, sales[["acres", "slope", "region"]].astype({"region": object})
    frame.loc[[3, 7, 35], "acres"] = np.nan
    frame.loc[36, "region"] = "Unseen"
    columns = make_column_transformer(
        (make_pipeline(StandardScaler(), SimpleImputer()), ["acres", "slope"]),
        (MissingIndicator(), ["acres", "slope"]),
        (OneHotEncoder(handle_unknown="ignore"), ["region"]),
    )
    expected = make_pipeline(columns, Ridge()).fit(frame[:30], y[:30]).predict(frame[30:])
    made, X = models.make_models({}, frame, False)
    model = made["linear"]
    np.testing.assert_allclose(model.fit(X[:30], y[:30]).predict(X[30:]), expected)


def test_many_categories_give_few_columns():
    made, X = models.make_models({}, pd.DataFrame(np.arange(10_000) % 3_000, dtype=object), False)
    assert made["linear"][0].fit_transform(X).shape == (10_000, 50)


def test_a_column_that_is_constant_or_empty_in_training_is_ignored():
    encoder = Encoder(np.zeros(2)).fit(np.array([[0.1, np.nan]] * 7))
    np.testing.assert_array_equal(encoder.transform(np.array([[5.0, 5.0]])), [[0, 0, 0]])


@pytest.mark.parametrize("name", ["linear", "forest", "boosting"])
def test_a_large_table_is_never_made_dense(name, monkeypatch):
    rng = np.random.default_rng(0)
    codes = rng.integers(30, size=(300, 3))
    frame, y = (
        pd.DataFrame(codes).astype(str).astype(object).assign(x=rng.normal(size=300)),
        codes[:, 0] % 2.0,
    )
    dense, X = models.make_models({}, frame, False)
    monkeypatch.setattr(models, "MOST_DENSE_CELLS", 0)
    lean = models.make_models({}, frame, False)[0][name].fit(X, y)
    assert lean[0].transform(X).size <= X.size
    if name == "linear":
        np.testing.assert_allclose(lean.predict(X), dense[name].fit(X, y).predict(X), atol=1e-4)
