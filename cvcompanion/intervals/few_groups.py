"""With too few groups for an interval, the error on each when it is left out."""

import numpy as np

from cvcompanion.errors import InputError
from cvcompanion.intervals.evidence import Evidence, Question
from cvcompanion.intervals.scores import Scorekeeper, Scores, effects_for
from cvcompanion.splits import TEST, TRAIN, TRAIN_TEST


class EachGroupLeftOut:
    """A handful of groups cannot show how much groups differ, so the standard error is infinite."""

    def __init__(self, keeper: Scorekeeper) -> None:
        data = keeper.data
        assert data.units is not None
        self._tested = data.units == np.unique(data.units)[:, None]
        if len(self._tested) < 2:
            joined = ", once those that share copied rows are joined" * (len(data.group_names) > 1)
            raise InputError(f"Too few groups: there is only one{joined}.")
        self._keeper = keeper
        self._scores: Scores = {}
        keeper.expect(len(self._tested))
        keeper.add(self._scores, TRAIN_TEST, list(np.where(self._tested, TEST, TRAIN)))

    @property
    def description(self) -> str:
        return f"leaving out each of {len(self._tested)} groups in turn"

    def evidence(self, question: Question) -> Evidence:
        data, measure = self._keeper.data, question.measure
        assert data.groups is not None
        by_model = np.nanmean(effects_for(question, self._scores), axis=2)
        sizes = self._tested @ (np.ones(data.n_rows) if data.weights is None else data.weights)
        costs = np.array([measure.combine(own) for own in by_model.T])
        each = ", ".join(
            f"{measure.report(cost):.4g} for {data.group_names[data.groups[rows.argmax()]]!r}"
            for cost, rows in zip(costs, self._tested, strict=True)
        )
        return Evidence(
            measure.combine(by_model @ sizes / sizes.sum()),
            np.inf,
            len(costs) - 1,
            costs,
            len(costs),
            self._keeper.n_fits(question),
            f"{measure.subject('fitted to the other groups')}, on each group in turn",
            (
                f"{len(costs)} groups are too few to show how a new one would differ, so the "
                f"interval rules nothing out. With each left out, the {measure.words} was {each}.",
                *self._keeper.notes(question),
            ),
        )
