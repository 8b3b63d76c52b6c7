"""What was found about a table and what was done to it, as text, HTML and JSON."""

import dataclasses
import html
import json

from cvcompanion.checks import listing
from cvcompanion.intervals.leaderboard import Leaderboard
from cvcompanion.result import Interval

KINDS = {"f": "numbers", "M": "dates", "O": "categories"}


@dataclasses.dataclass(frozen=True)
class TableAssessment:
    """An `Interval`, with an account of the rows, columns and model behind it."""

    interval: Interval
    target_column: str
    task: str  # "classification" or "regression"
    classes: tuple[str, ...]
    model: str
    model_description: str
    rows_read: int
    rows_used: int
    rows_left_out: dict[str, int]
    columns_used: dict[str, str]
    columns_left_out: dict[str, str]
    groups: str | None
    time: str | None
    seed: int
    limit: float | None
    table_notes: tuple[str, ...]
    weights: str | None = None
    baseline: Interval | None = None  # given for a rare class
    leaderboard: Leaderboard | None = None  # given for several models or measures
    unit: str = ""  # the target's, as the file writes it

    @property
    def within_limit(self) -> bool | None:
        """Whether the one-sided bound meets the limit, if there is a limit."""
        return None if self.limit is None else self.interval.meets(self.limit)

    def verdict(self) -> str:
        """The yes or no that a limit asks for, with the bound that decides it."""
        return "" if self.limit is None else self.interval.verdict(self.limit)

    def account(self) -> list[tuple[str, str]]:
        """What was done, as (heading, text) pairs."""
        task = f"{self.task} of {self.target_column!r}"
        rows = [f"{self.rows_used:,} used of {self.rows_read:,}"]
        rows += [f"{n:,} left out with no {name!r}" for name, n in self.rows_left_out.items()]
        splits = [f"each {self.groups!r} kept together"] if self.groups else []
        splits += [f"trained on earlier {self.time!r}, tested on later"] if self.time else []
        rows += [f"weighted by {self.weights!r}"] if self.weights else []
        lines = [
            ("Rows", "; ".join(rows)),
            ("Task", f"{task} into {listing(self.classes)}" if self.classes else task),
            ("Model", f"{self.model} ({self.model_description})"),
            ("Splits", f"{', '.join(splits) or 'rows at random'}; seed {self.seed}"),
        ]
        for kind in KINDS.values():
            if names := [name for name, its_kind in self.columns_used.items() if its_kind == kind]:
                lines.append((kind.capitalize(), listing(names, most=20)))
        lines += [("Left out", f"{name!r} {why}") for name, why in self.columns_left_out.items()]
        return lines + [("Note", note) for note in self.table_notes]

    def to_json(self) -> str:
        """The interval's fields and the rest side by side; an unbounded end is null."""
        fields: dict = dataclasses.asdict(self) | {"within_limit": self.within_limit}
        flat = json.dumps(fields.pop("interval") | fields)
        return json.dumps(json.loads(flat, parse_constant=lambda _: None), indent=2)

    def _answer(self) -> list[str]:
        lines = [*str(self.interval).splitlines(), self.verdict()]
        if baseline := self.baseline:
            score = f"{baseline.rounded(baseline.estimate)}, with {baseline.bounds}"
            lines.append(f"One class is rare. A model that ignores every column gets {score}.")
        return [line for line in lines if line]

    def __str__(self) -> str:
        account = [f"{heading + ':':<12}{text}" for heading, text in self.account()]
        board = [str(self.leaderboard), ""] if self.leaderboard else []
        return "\n".join([*self._answer(), "", *board, *account])

    def _repr_html_(self) -> str:
        answer = "".join(f"<p>{html.escape(line)}</p>" for line in self._answer())
        answer += self.leaderboard._repr_html_() if self.leaderboard else ""
        account = "".join(f"<dt>{k}</dt><dd>{html.escape(text)}</dd>" for k, text in self.account())
        # These classes stop MathJax from reading a column called "$a$" as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{answer}<dl>{account}</dl></div>'
