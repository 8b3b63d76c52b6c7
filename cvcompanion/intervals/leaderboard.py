"""Many models and measures from one set of splits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from html import escape
from typing import TYPE_CHECKING, Any

import pandas as pd
from numpy.typing import ArrayLike

from cvcompanion.checks import Seed, count, listing
from cvcompanion.errors import InputError
from cvcompanion.intervals.choosing import find_contenders, winners_interval
from cvcompanion.intervals.contest import Contest, make_contest
from cvcompanion.intervals.ends import interval_from
from cvcompanion.intervals.evidence import Question
from cvcompanion.intervals.level import Level
from cvcompanion.measures import LossLike
from cvcompanion.result import Interval

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_MODELS = 200


@dataclass(frozen=True, repr=False)
class Leaderboard:
    """What `leaderboard` found. It prints as a table, and a paragraph for a methods section.

    Attributes
    ----------
    best : str
        The name of the model with the best estimate on the first measure.
    contenders : list of str
        The models that could be the best, in order of their estimates.
    winner : Interval
        For ``best`` on the first measure, allowing for its having been picked. Report this one.
    intervals : dict
        ``intervals[model][measure]`` is an `Interval` that makes no such allowance.
    methods : str
        The paragraph.
    """

    best: str
    contenders: list[str]
    winner: Interval
    intervals: dict[str, dict[str, Interval]]
    methods: str

    @property
    def table(self) -> pd.DataFrame:
        """A row for each model, best first, and columns such as ``f1``, ``f1_low``."""
        rows = {
            model: {
                name + suffix: value
                for name, each in own.items()
                for suffix, value in (("", each.estimate), ("_low", each.low), ("_high", each.high))
            }
            for model, own in self.intervals.items()
        }
        table = pd.DataFrame(rows.values(), index=pd.Index(list(rows), name="model"))
        return table.assign(contender=[model in self.contenders for model in rows])

    @property
    def notes(self) -> list[str]:
        """The intervals' notes, each after the models that it is about unless it is about all."""
        models: dict[str, dict[str, None]] = {}
        for model, own in self.intervals.items():
            for note in (note for each in own.values() for note in each.notes):
                models.setdefault(note, {})[model] = None
        return [
            note if len(names) == len(self.intervals) else f"({listing(names)}) {note}"
            for note, names in models.items()
        ]

    def plot(self) -> "Figure":
        """A forest plot, with a panel for each measure. It needs Matplotlib."""
        from cvcompanion.plots.forest import forest_plot  # only now, as Matplotlib is optional

        return forest_plot(self.intervals, self.contenders)

    def _shown(self) -> pd.DataFrame:
        def cell(each: Interval) -> str:
            return "{} [{}, {}]".format(*map(each.rounded, (each.estimate, each.low, each.high)))

        rows = [{name: cell(each) for name, each in own.items()} for own in self.intervals.values()]
        could_win = ["yes" if model in self.contenders else "no" for model in self.intervals]
        return pd.DataFrame(rows, list(map(str, self.intervals))).assign(
            **{"could be best": could_win}
        )

    def __repr__(self) -> str:
        notes = (f"Note: {note}" for note in self.notes)
        return "\n".join([self._shown().to_string(), "", self.methods, *notes])

    def _repr_html_(self) -> str:
        notes = "".join(f"<li>{escape(note)}</li>" for note in self.notes)
        table = self._shown().to_html(border=0)
        return (
            f'<div class="cvc-interval tex2jax_ignore mathjax_ignore">{table}'
            f"<p>{escape(self.methods)}</p>{notes and f'<ul>{notes}</ul>'}</div>"
        )


def leaderboard(
    models: Any,
    X: Any,
    y: ArrayLike,
    *,
    loss: LossLike | Sequence[LossLike] = None,
    confidence_level: float = 0.95,
    alternative: str = "two-sided",
    rng: Seed = None,
    n_jobs: int | None = None,
    groups: ArrayLike | None = None,
    time: ArrayLike | None = None,
    gap: Any = None,
    sample_weight: ArrayLike | None = None,
    params: Mapping[str, Any] | None = None,
    pos_label: Any = None,
    max_fits: int | None = None,
) -> Leaderboard:
    """Assess several models by several measures on the same splits, and say which could be best.

    Parameters
    ----------
    models : estimator, or dict of them by name
        Every model that you tried, since the allowance for choosing covers only these.
    loss : one measure, or a list
        Each as for `assess`. The first ranks the models, and the others cost no more fits.
    params : dict, optional
        Passed to every model's ``fit``; or a dict of such dicts, by the models' names.
    X, y, confidence_level, alternative, rng, n_jobs
        As for `assess`.
    groups, time, gap, sample_weight, pos_label, max_fits
        As for `assess`. ``max_fits`` is for each model.

    Returns
    -------
    Leaderboard

    Examples
    --------
    >>> import cvcompanion as cvc
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import Ridge
    >>> models = {f"ridge {alpha}": Ridge(alpha) for alpha in (0.01, 0.1, 10)}
    >>> board = cvc.leaderboard(models, *load_diabetes(return_X_y=True), loss=["rmse", "r2"], rng=0)
    >>> sorted(board.contenders)
    ['ridge 0.01', 'ridge 0.1']
    """
    level, named = Level(confidence_level, alternative), _named(models)
    losses: list[Any] = list(loss) if isinstance(loss, list | tuple) else [loss]
    if not losses:
        raise InputError("loss must name at least one measure.")
    is_by_model = isinstance(params, Mapping) and params.keys() <= named.keys()
    own_params = [params.get(name) if params and is_by_model else params for name in named]
    structure = {"groups": groups, "time": time, "gap": gap, "sample_weight": sample_weight}
    contest = make_contest(list(named.values()), X, y, losses, pos_label, own_params, **structure)
    names, measures = list(named), contest.measures
    questions = [Question(measures[0], (model,)) for model in range(len(names))]
    results = contest.run(questions, rng, n_jobs, max_fits)

    first = [results.evidence(question) for question in questions]
    ranked = sorted(range(len(names)), key=lambda model: first[model].cost)
    contenders = find_contenders(contest, results, ranked, level)
    winner = winners_interval(contest, [first[model] for model in contenders], level)
    intervals = {
        names[model]: {
            each.name: interval_from(
                "assess", results.evidence(Question(each, (model,))), each, contest.data, level
            )
            for each in measures
        }
        for model in ranked
    }
    best, could_win = names[ranked[0]], [names[model] for model in contenders]
    methods = _methods(contest, results.description, could_win, winner)
    if len(names) > 1:
        target = f"{best!r}, picked as the best of {len(names)}: {winner.target}"
        winner = replace(winner, target=target, n_fits=sum(each.n_fits for each in first))
    return Leaderboard(best, could_win, winner, intervals, methods)


def _named(models: Any) -> dict[str, Any]:
    if isinstance(models, list | tuple):
        raise InputError("models must be a dict that names each, such as {'ridge': Ridge()}.")
    named = dict(models) if isinstance(models, Mapping) else {type(models).__name__: models}
    if not 0 < len(named) <= MOST_MODELS:
        raise InputError(f"A leaderboard takes 1 to {MOST_MODELS} models; got {len(named)}.")
    return named


def _methods(contest: Contest, splits: str, contenders: list[str], winner: Interval) -> str:
    from importlib.metadata import version

    n_models, data = len(contest.problems), contest.data
    rows = f"{data.n_rows:,} {'rows' if data.weights is None else 'weighted rows'}"
    sentences = [
        f"We assessed {count(n_models, 'model')} on {rows} by {splits}, with {winner.n_fits:,} fits"
        f"{' of each on the same splits' * (n_models > 1)} (cvcompanion {version('cvcompanion')}).",
        f"Intervals are for {winner.target}.",
    ]
    result = f"{winner.rounded(winner.estimate)}, with {winner.bounds}"
    if n_models == 1:
        return " ".join([*sentences, f"The estimated {winner.measure} was {result}."])
    others = (
        f"{listing(contenders[1:], most=MOST_MODELS)} could not be shown to be worse"
        if contenders[1:]
        else "every other model was shown to be worse"
    )
    return " ".join(
        [
            *sentences,
            f"By {winner.measure}, {contenders[0]!r} ranked first; {others} (paired one-sided "
            f"comparisons at {100 * winner.confidence_level:g}%, with Bonferroni's correction).",
            f"Allowing for its having been picked, its estimate was {result}.",
        ]
    )
