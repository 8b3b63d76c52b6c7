"""Several models, scored by several measures on the same splits."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from numpy.typing import ArrayLike

from cvcompanion.checks import Seed, check_count, check_rng
from cvcompanion.errors import InputError
from cvcompanion.fitting import Data, Fitter, Problem, classifies, make_data, make_problem
from cvcompanion.intervals.evidence import Evidence, Question
from cvcompanion.intervals.few_groups import EachGroupLeftOut
from cvcompanion.intervals.forward import Forward
from cvcompanion.intervals.reshuffled import FEWEST_FITS, FEWEST_GROUPS, SHORTEST_RUN, Reshuffled
from cvcompanion.intervals.scores import Scorekeeper
from cvcompanion.measures import LossLike, Measure, find_measure, is_for_classes
from cvcompanion.measures.names import search_scoring
from cvcompanion.progress import progress_bar


class Results(Protocol):
    @property
    def description(self) -> str:
        """The splits, in words."""

    def evidence(self, question: Question) -> Evidence: ...


@dataclass(frozen=True)
class Contest:
    data: Data
    problems: list[Problem]
    measures: list[Measure]

    def run(
        self, questions: list[Question], rng: Seed, n_jobs: int | None, max_fits: int | None
    ) -> Results:
        """Fit until the questions have steady answers.

        The models share splits and seeds, so identical ones differ by zero.
        """
        if max_fits is not None:
            check_count("max_fits", max_fits, SHORTEST_RUN)
        rng = check_rng(rng)
        seed = int(rng.integers(2**31))
        with ExitStack() as stack:
            progress = stack.enter_context(progress_bar(FEWEST_FITS, "fits"))
            fitters = [
                stack.enter_context(Fitter(problem, FEWEST_FITS, seed, n_jobs, progress))
                for problem in self.problems
            ]
            keeper = Scorekeeper(self.data, fitters, self.measures, progress)
            if self.data.time is not None:
                return Forward(keeper)
            if self.data.groups is not None and self.data.n_units < FEWEST_GROUPS:
                return EachGroupLeftOut(keeper)
            return Reshuffled(keeper, questions, rng, max_fits)


def make_contest(
    estimators: Sequence[Any],
    X: Any,
    y: ArrayLike,
    losses: Sequence[LossLike],
    pos_label: Any,
    params: Sequence[Mapping[str, Any] | None],
    **structure: Any,
) -> Contest:
    kinds = set(map(classifies, estimators))
    if len(kinds) > 1 and any(loss is None or is_for_classes(loss) for loss in losses):
        raise InputError("One model is a classifier and one is not. Name a loss that suits both.")
    data = make_data(X, y, classify=all(kinds), **structure)
    measures = [find_measure(loss, data, pos_label) for loss in losses]
    if len({measure.name for measure in measures}) < len(measures):
        raise InputError("Two measures have the same name. Name your own with measure(name=...).")
    needs = [need for measure in measures for need in measure.needs]
    problems = [
        make_problem(estimator, data, needs, own, partial(search_scoring, data))
        for estimator, own in zip(estimators, params, strict=True)
    ]
    return Contest(data, problems, measures)
