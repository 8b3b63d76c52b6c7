"""Scenarios that know their true error, and studies of how often intervals miss it."""

from cvcompanion.simulation.dependent import CountyFarms, DriftingFarms
from cvcompanion.simulation.farmland import Farmland, kent_sample
from cvcompanion.simulation.gaussian import LinearScenario, LogisticScenario
from cvcompanion.simulation.paper import paper_experiments
from cvcompanion.simulation.population import Population
from cvcompanion.simulation.scenario import Comparison, Sample, Scenario
from cvcompanion.simulation.study import coverage_study
from cvcompanion.simulation.summary import summarize_coverage

__all__ = [
    "Comparison",
    "CountyFarms",
    "DriftingFarms",
    "Farmland",
    "LinearScenario",
    "LogisticScenario",
    "Population",
    "Sample",
    "Scenario",
    "coverage_study",
    "kent_sample",
    "paper_experiments",
    "summarize_coverage",
]
