"""L1 logistic regression whose penalty is stated per row, as in the paper's experiments."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression

# liblinear penalises the intercept; a constant column this large makes that negligible.
INTERCEPT_SCALING = 100.0


def logistic_regression(l1_ratio: float = 0.0, **options: Any) -> LogisticRegression:
    """`LogisticRegression` with this ``l1_ratio``, in any supported scikit-learn version."""
    if LogisticRegression().get_params().get("penalty") != "l2":
        return LogisticRegression(l1_ratio=l1_ratio, **options)
    if l1_ratio in (0, 1):
        return LogisticRegression(penalty="l1" if l1_ratio else "l2", **options)
    return LogisticRegression(penalty="elasticnet", l1_ratio=l1_ratio, **options)


class LassoLogistic(ClassifierMixin, BaseEstimator):
    """Binary logistic regression that minimises mean log loss + ``alpha`` * sum(abs(coef)).

    scikit-learn's ``C`` weighs the *summed* loss, so a smaller training set is penalised more.
    ``alpha`` weighs the mean, like ``Lasso``'s alpha and glmnet's lambda.

    Parameters
    ----------
    alpha : float
        The penalty.
    tol : float
        liblinear's stopping tolerance.
    """

    def __init__(self, alpha: float = 0.1, tol: float = 1e-5) -> None:
        self.alpha = alpha
        self.tol = tol

    def fit(self, X: Any, y: ArrayLike) -> Self:
        self.model_ = logistic_regression(
            l1_ratio=1,
            C=1 / (self.alpha * np.shape(y)[0]),
            solver="liblinear",
            intercept_scaling=INTERCEPT_SCALING,
            tol=self.tol,
            max_iter=1000,
            random_state=0,
        ).fit(X, y)
        self.classes_ = self.model_.classes_
        self.coef_, self.intercept_ = self.model_.coef_, self.model_.intercept_
        return self

    def decision_function(self, X: Any) -> NDArray:
        return self.model_.decision_function(X)

    def predict(self, X: Any) -> NDArray:
        return self.model_.predict(X)

    def predict_proba(self, X: Any) -> NDArray:
        return self.model_.predict_proba(X)
