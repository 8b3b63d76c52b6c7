"""Run some models on the same splits, and keep what each measure makes of them."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from cvcompanion.fitting import Data, Fitter
from cvcompanion.intervals.evidence import Question
from cvcompanion.measures import Measure
from cvcompanion.splits import Pattern, Splits

# Each batch's effects (rounds, rows), by the model's position and the measure's name.
Scores = dict[tuple[int, str], list[NDArray]]


@dataclass(frozen=True)
class Scorekeeper:
    data: Data
    fitters: list[Fitter]
    measures: list[Measure]
    progress: tqdm
    calls: dict[int, NDArray | None] = field(default_factory=dict)  # each model's, most recently

    def expect(self, fits_each: int) -> None:
        """So that the progress bar can say how long the work may take."""
        self.progress.total = fits_each * len(self.fitters)

    def add(self, scores: Scores, pattern: Pattern, rounds: list[NDArray]) -> None:
        for model, fitter in enumerate(self.fitters):
            for batch in fitter.predictions(Splits(pattern, len(rounds), rounds)):
                self.calls[model] = batch.calls(len(self.data.labels))
                for measure in self.measures:
                    effects = measure.batch_effects(self.data, batch)[..., 0]
                    scores.setdefault((model, measure.name), []).append(effects)

    def n_informative(self, question: Question) -> float:
        return min(
            question.measure.n_informative(self.data, self.calls[m]) for m in question.models
        )

    def n_fits(self, question: Question) -> int:
        return sum(self.fitters[model].n_fits for model in question.models)

    def notes(self, question: Question) -> list[str]:
        own = [note for model in question.models for note in self.fitters[model].notes]
        return own + self.data.copies_notes(
            "Each was held out together with its original, and adds no certainty."
        )


def effects_for(question: Question, scores: Scores) -> list[NDArray]:
    """The (rounds, rows) effects of each model in the question."""
    return [np.vstack(scores[model, question.measure.name]) for model in question.models]
