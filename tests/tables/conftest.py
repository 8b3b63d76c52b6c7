import numpy as np
import pandas as pd
import pytest

from cvcompanion.cli import main


@pytest.fixture
def sales():
    rng = np.random.default_rng(0)
    n = 40
    acres = rng.uniform(5, 2000, n).round(2)
    return pd.DataFrame(
        {
            "sold": pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 500, n), "D"),
            "region": rng.choice(["North", "South", "Far East"], n),
            "acres": acres,
            "slope": rng.normal(size=n).round(3),
            "price": (500_000 + 300 * acres + rng.normal(0, 100_000, n)).round(),
        }
    )


@pytest.fixture
def sales_file(sales, tmp_path):
    path = tmp_path / "sales.csv"
    sales.to_csv(path, index=False)
    return path


@pytest.fixture
def command(capsys):
    """Run ``cvcompanion assess`` and return its status, output and errors."""

    def run(*arguments):
        status = main(["assess", *map(str, arguments)])
        return status, *capsys.readouterr()

    return run
