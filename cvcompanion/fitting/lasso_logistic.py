"""L1 logistic regression whose penalty is stated per row, as in the paper's experiments."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression

# scikit-learn 1.10 has alpha for C, and Newton solvers for liblinear.
HAS_ALPHA = "alpha" in LogisticRegression().get_params()
# liblinear penalises the intercept; a constant column this large makes that negligible.
INTERCEPT_SCALING = None if HAS_ALPHA else 100.0


def logistic_regression(
    alpha: float = 1.0, l1_ratio: float = 0.0, **options: Any
) -> LogisticRegression:
    """`LogisticRegression` as scikit-learn 1.10 takes it, in any supported version."""
    if HAS_ALPHA:
        return LogisticRegression(alpha=alpha, l1_ratio=l1_ratio, **options)
    solver = "lbfgs" if l1_ratio == 0 else "liblinear" if l1_ratio == 1 else "saga"
    options = {"C": 1 / alpha if alpha else np.inf, "solver": solver} | options
    return LogisticRegression(l1_ratio=l1_ratio, **options)


class LassoLogistic(ClassifierMixin, BaseEstimator):
    """Binary logistic regression that minimises mean log loss + ``alpha`` * sum(abs(coef)).

    `LogisticRegression` sets its penalty against the *summed* loss, so a smaller training set is
    penalised more. Here it is set against the mean, like ``Lasso``'s alpha and glmnet's lambda.

    Parameters
    ----------
    alpha : float
        The penalty.
    tol : float
        The solver's stopping tolerance.
    """

    def __init__(self, alpha: float = 0.1, tol: float = 1e-5) -> None:
        self.alpha = alpha
        self.tol = tol

    def fit(self, X: Any, y: ArrayLike) -> Self:
        model = logistic_regression(
            self.alpha * np.shape(y)[0], l1_ratio=1, tol=self.tol, max_iter=1000, random_state=0
        )
        if INTERCEPT_SCALING:
            model.set_params(intercept_scaling=INTERCEPT_SCALING)
        self.model_ = model.fit(X, y)
        self.classes_ = self.model_.classes_
        self.coef_, self.intercept_ = self.model_.coef_, self.model_.intercept_
        return self

    def decision_function(self, X: Any) -> NDArray:
        return self.model_.decision_function(X)

    def predict(self, X: Any) -> NDArray:
        return self.model_.predict(X)

    def predict_proba(self, X: Any) -> NDArray:
        return self.model_.predict_proba(X)
