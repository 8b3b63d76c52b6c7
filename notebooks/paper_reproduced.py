# %% [markdown]
# # The paper, reproduced
#
# > **Our farms are one small example. Do the paper's own experiments come out the same when someone
# > else runs them?**
#
# They do. The naive interval misses far too often, nested cross-validation brings the misses back
# to about the promised rate, and the price is a wider interval. This chapter reruns every simulated
# coverage experiment of the paper, with the functions that you would call on your own data.

# %% tags=["parameters"]
seed = 18
n_simulations = 50  # data sets for nested CV; the paper uses 1,000
n_repeats = 10  # repetitions within nested CV; the paper uses 200
n_cheap_simulations = 200  # data sets for naive CV and data splitting
n_folds = 10
confidence_level = 0.9
communities_path = ""  # a CSV file of the Communities and Crime table, to add its experiments

# %% tags=["hide-input"]
import time
from functools import partial

import numpy as np
import pandas as pd

import cvcompanion as cvc
from cvcompanion import plots
from cvcompanion.notebook import answer, finding, say, show
from cvcompanion.plots import COLORS, coverage_table, rate
from cvcompanion.simulation import LinearScenario, paper_experiments

# %% [markdown]
# ## The experiments
#
# The set-ups come from the R scripts that the authors published. The numbers on this page are from
# our run, and none is copied from the paper's tables. The paper uses ten folds and 90%
# intervals, as this page does unless you change `n_folds` or `confidence_level`. Then a method that keeps its promise misses 5% of the time on each side. Data splitting
# holds out a fifth of the rows, and is judged against the model refitted to all of them. Features
# are standard normal, and independent unless stated.
#
# - **Least squares** has 20 features and normal noise, at five sample sizes. This is the case that
#   the paper's theory covers. The size of the true coefficients makes no difference to it.
# - **Logistic** regression has 100 rows and 10 features, with no penalty. One feature matters, with
#   a coefficient of 1 or of 2. The loss is zero-one, so the error is the share of wrong calls.
# - **Sparse logistic** regression has 1,000 features, of which four matter. There are far more
#   features than rows, so the fit needs an *L1 penalty*: a charge on the summed absolute
#   coefficients, which sets most of them to exactly zero. In the correlated version, neighbouring
#   features have correlation 0.5 and the four coefficients are twice as large.
# - **Sparse linear** regression has 500 features, of which four matter. It is fitted by the
#   *lasso*, which is least squares with the same kind of penalty.
#
# A penalty has to be chosen. The authors choose it once, by cross-validation on a pilot sample, and
# then hold it fixed, so that the thing being assessed is one fixed recipe. We take their value for
# the first sparse logistic experiment. For the others we choose in the same way, but average over
# several pilot samples, since a single small one can pick almost any penalty. Our penalties
# therefore differ from theirs, and those rows should agree with the paper in pattern, not to the
# decimal.

# %% tags=["hide-input"]
started = time.perf_counter()
experiments = paper_experiments(rng=seed, communities_path=communities_path)
penalties = {
    name: scenario.estimator[-1].alpha
    for name, scenario in experiments.items()
    if hasattr(scenario.estimator, "steps")
}
pd.Series(penalties, name="Penalty").map("{:.3f}".format).to_frame()

# %% [markdown]
# ## One coverage study, written out
#
# A coverage study needs only a loop. Draw a data set. Fit the model to all of it and ask the
# scenario for that model's true error, $\mathrm{Err}_{XY}$. Compute the interval from the same
# data, and note on which side the truth fell, if it fell outside.

# %%
naive_cv = partial(cvc.naive_cv, n_folds=n_folds)
scenario = experiments["Least squares, n=100"]
rng = np.random.default_rng(seed)
missed_by_hand = []
for _ in range(n_cheap_simulations):
    sample = scenario.draw(rng)
    truth = scenario.true_error(sample)
    interval = naive_cv(
        scenario.estimator, sample.X, sample.y, confidence_level=confidence_level, rng=rng
    )
    missed_by_hand.append(not interval.low <= truth <= interval.high)

# %% [markdown]
# `coverage_study` is that loop, with the simulations spread over your cores and saved as they
# finish, so that an interrupted run resumes. Naive CV and data splitting are cheap. Nested CV is
# not, and unless the book is built at the paper's full size it gets fewer data sets and fewer
# repetitions. Its data sets are the first of those that the other two methods see.

# %%
study = partial(
    cvc.coverage_study, experiments, confidence_level=confidence_level, rng=seed, n_jobs=-1
)
cheap = study([naive_cv, cvc.holdout], n_simulations=n_cheap_simulations)
nested_cv = partial(cvc.nested_cv, n_folds=n_folds, n_repeats=n_repeats)
nested = study([nested_cv], n_simulations=n_simulations)
minutes = (time.perf_counter() - started) / 60

runs = pd.concat([cheap, nested], ignore_index=True)
order = pd.MultiIndex.from_product([experiments, ["naive_cv", "nested_cv", "holdout"]])
summary = cvc.summarize_coverage(runs).reindex(order)
against_err = cvc.summarize_coverage(runs, against="expected").reindex(order)

# %% tags=["remove-input"]
same = runs[(runs.scenario == "Least squares, n=100") & (runs.method == "naive_cv")]
say(f"""
    The loop above missed {rate(missed_by_hand)} of the time, and `coverage_study`, on other draws
    of the same experiment, {rate(same.below | same.above)}. The figure after ± is the Monte Carlo
    standard error: how much the rate would move if we ran the simulation again.

    This build gave nested CV {n_simulations:,} data sets and {n_repeats} repetitions of {n_folds} folds in each of
    {len(experiments)} experiments. With the cheap methods that came to {runs.n_fits.sum():,} fits,
    in {minutes:.1f} minutes. To run at the paper's size, use `make book PROFILE=paper`.
""")

# %% [markdown]
# ## The opening example
#
# The paper opens with the sparse logistic model on 90 rows. It is alarming, and it is not exotic: a
# few dozen patients and a thousand genes is an ordinary study. Each dot below is one data set. If
# cross-validation tracked the model in hand, the dots would follow the diagonal.

# %% tags=["hide-input"]
opening = runs[(runs.scenario == "Sparse logistic, n=90") & (runs.method == "naive_cv")]
missed = opening.below | opening.above
title = f"A naive {confidence_level:.0%} interval misses {missed.mean():.0%} of the time in the opening example"
fig, ax = plots.figure(title, height=4.2)
ax.scatter(opening.true_error[~missed], opening.estimate[~missed], s=12, color=COLORS["data"])
ax.scatter(*opening[missed][["true_error", "estimate"]].T.values, color=COLORS["naive"], marker="x")
ax.axline((0.4, 0.4), slope=1, color=COLORS["truth"], linewidth=1)
ax.set_title("Crosses: the interval missed. Line: estimate = truth", color=COLORS["limit"])
ax.set(xlabel="True error (share of wrong calls)", ylabel="CV estimate")
plots.percent(ax.xaxis)
plots.percent(ax.yaxis)
show(fig, "opening", "CV estimates against true errors. Those far from the diagonal are misses.")

# %% tags=["remove-input"]
finding(
    "opening-example",
    "In the paper's opening example, a naive 90% interval misses about three times in ten.",
    confidence_level == 0.9 and round(10 * missed.mean()) == 3,
    f"The truth lay below the naive interval {rate(opening.below)} of the time and above it "
    f"{rate(opening.above)}, for {rate(missed)} in all. The mean true error was "
    f"{plots.mean_of(opening.true_error, '.3f')}.",
)

# %% [markdown]
# Our own explanation lies in how the lasso behaves near the edge of what it can detect. Among a
# thousand features, some line up with the labels by luck. A lucky feature is lucky across the whole
# data set, in the training folds and the held-out fold alike, so every fold picks it and every fold
# is rewarded for it. On other data sets nothing clears the penalty, and the model falls back on the
# commoner class of its training rows, which tends to be the rarer class of its held-out rows.
# Either way the folds err together, and the naive formula, which counts 90 independent trials, has
# no way to see it.
#
# ## Misses on each side
#
# There is one figure for each family of experiments, and its title gives the family's average. A
# bar to the left counts the data sets whose true error lay below the interval. A bar to the right
# counts those whose true error lay above it. The right side is the one that hurts, because there
# the model is worse than we told the bank it could be.

# %% tags=["hide-input"]
for family in ["Least squares", "Logistic", "Sparse logistic", "Sparse linear", "Crime"]:
    rows = summary.loc[[name for name in experiments if name.startswith(family)]]
    if len(rows):
        total = rows.miss.groupby(level=1).mean()
        title = f"{family}: naive CV misses {total.naive_cv:.0%}, nested CV {total.nested_cv:.0%}"
        alt = f"Bars of misses below and above, for three methods. {title}, on average."
        show(
            plots.miss_bars(rows, title, promised=(1 - confidence_level) / 2),
            family.lower().replace(" ", "-"),
            alt,
        )

# %% tags=["remove-input"]
by_method = {method: rows for method, rows in runs.groupby("method")}
misses = {method: rows.below | rows.above for method, rows in by_method.items()}
finding(
    "paper-nested-covers",
    "Pooled over the paper's experiments, nested CV misses under 1.2 times as often as promised, and naive CV over 1.5 times.",
    misses["nested_cv"].mean() / 1.2 < 1 - confidence_level < misses["naive_cv"].mean() / 1.5,
    f"Pooling them all, naive CV missed {rate(misses['naive_cv'])} of the time, data splitting "
    f"{rate(misses['holdout'])} and nested CV {rate(misses['nested_cv'])}.",
)
squared = by_method["nested_cv"][~by_method["nested_cv"].scenario.str.contains("ogistic")]
finding(
    "paper-nested-lopsided",
    "With squared error, nested CV's misses fall mostly on the side that hurts.",
    squared.above.mean() > squared.below.mean(),
    f"In the paper's regression experiments the truth lay above its interval {rate(squared.above)} of the time and below it {rate(squared.below)}.",
)

# %% [markdown]
# Read single bars with care. With few data sets and few repetitions, nested CV's rates are noisy
# and its widths unsteady, so one family can land well off the promise. The manual has
# [every rate at the paper's full size](../docs/paper.md).
#
# A good total can also hide an uneven split, which grows worse when the noise has heavier tails
# than it does here. [Which interval should I use?](which_interval.ipynb) takes that up.
#
# The table gives the same misses as numbers, and on the right it judges the same intervals
# against another target. That target is $\mathrm{Err}$, the true error averaged over all the data
# sets of an experiment. It describes the recipe and not the model in hand, and it is the same
# number for every data set.

# %% tags=["hide-input"]
targets = {"Its own model's error": summary, "The mean error": against_err}
pd.concat({name: coverage_table(rates) for name, rates in targets.items()}, axis=1)

# %% [markdown]
# Where the two sides of the table agree, the choice of target hardly matters: the interval is wide next to the
# differences between one data set's model and another's. Where they part, the models differ a good
# deal, as they do when 40 rows must fit 21 coefficients.
#
# ## What the repair costs
#
# Any interval can be made to cover by making it wider, so coverage means little without width. The
# figure divides each method's median width by that of the naive interval. Data splitting tests on a
# fifth of the rows, so if nothing else changed it would be $\sqrt{5}$ times as wide.

# %% tags=["hide-input"]
widths = summary.median_width.unstack().reindex(list(experiments))
ratios = widths.div(widths.naive_cv, axis=0)
narrower = (ratios.nested_cv < ratios.holdout).sum()
title = f"Nested CV is narrower than data splitting in {narrower} of {len(ratios)} experiments"
fig, ax = plots.figure(title, height=4.8)
for method, name, color, marker in [
    ("nested_cv", "Nested CV", "nested", "o"),
    ("holdout", "Holdout", "holdout", "s"),
]:
    ax.plot(ratios[method], ratios.index, marker, color=COLORS[color], markersize=7, label=name)
ax.axvline(1, color=COLORS["naive"])
ax.invert_yaxis()
ax.grid(axis="y", color=COLORS["band"])
ax.set(xlabel="Width ÷ naive width", xlim=(0.9, None))
fig.legend(loc="outside lower right", ncols=2)
show(fig, "widths", "Widths of nested CV and of data splitting, relative to naive CV.")

# %% tags=["remove-input"]
finding(
    "paper-widths",
    "Nested CV pays for its coverage in width, but usually pays less than data splitting.",
    ratios.nested_cv.median() > 1 and narrower > len(ratios) / 2,
    f"In the median experiment it was {ratios.nested_cv.median():.2f} times as wide as the naive "
    f"interval, and data splitting {ratios.holdout.median():.2f} times.",
)

# %% [markdown]
# ## The point estimates
#
# All three methods test models that were trained on fewer rows than the final one, and fewer rows
# make a worse model. Ten-fold CV trains on 90% of them and data splitting on 80%, so both should lean
# pessimistic, data splitting the more. Nested CV sees both training sizes and carries the trend
# between them on to the full sample. In the table, bias is the
# estimate minus the true error, averaged over data sets.

# %% tags=["hide-input"]
coverage_table(summary, "bias", "true_error", "estimate", "width").iloc[:, 2:]

# %% tags=["remove-input"]
small = summary.loc["Least squares, n=40"]
finding(
    "paper-bias",
    "With few rows for each feature, the uncorrected estimates are too pessimistic.",
    min(small.bias.naive_cv, small.bias.holdout) > 0,
    f"For least squares on 40 rows the mean true error was {small.true_error.naive_cv:.2f}. The bias "
    f"was {small.bias.naive_cv:.2f} ± {small.bias_se.naive_cv:.2f} for naive CV, "
    f"{small.bias.holdout:.2f} ± {small.bias_se.holdout:.2f} for data splitting and "
    f"{small.bias.nested_cv:.2f} ± {small.bias_se.nested_cv:.2f} for nested CV.",
)

# %% [markdown]
# ## Real data
#
# The paper also draws 50 or 100 rows from the Communities and Crime table, fits a lasso, and lets
# the remaining rows stand for the truth. The table does not ship with this book. Download it from
# the UCI repository (M. Redmond, doi:10.24432/C53W3X) and give its path:
#
# ```
# cvcompanion build --set communities_path=communities.csv
# ```

# %% tags=["remove-input"]
say(
    "This build was given the table, and its two experiments appear above under *Crime*."
    if communities_path
    else "This build was not given the table. With it, two more experiments appear above."
)

# %% [markdown]
# ## In practice
#
# - Distrust the naive interval most when there are few rows for each feature, or when a penalty is
#   picking a few features out of many.
# - Read a coverage claim on both sides, and beside the width that bought it.
# - Before you rely on any method, run it on a simulation that resembles your own problem.
#   `coverage_study` takes any estimator, and `Population` turns a large table into a scenario.
#
# ## Check yourself

# %% [markdown] tags=["question"]
# In the opening example, a naive 90% interval misses about three times in ten. Why?
#
# - [ ] Ninety rows are too few for any interval
#   - A small sample calls for a wide interval. It does not force a wrong one.
# - [x] The folds err together
#   - A feature that is lucky in the whole data set is picked, and rewarded, in every fold.
# - [ ] The penalty was tuned on the same data
#   - It was chosen once beforehand, and then held fixed.

# %% [markdown] tags=["question"]
# Method A misses 10% of the time, and method B 3%. Both promise 10%. Which is better?
#
# - [ ] B, since it misses less
#   - It may just be too wide. An interval from zero to infinity never misses.
# - [ ] A, since it keeps its promise exactly
#   - Perhaps, but its misses could all be on one side, and it could be the wider of the two.
# - [x] We need their widths and their sides to say
#   - Among methods that keep the promise on both sides, the narrowest is best.

# %% [markdown] tags=["question"]
# Why is data splitting's estimate more pessimistic than that of 10-fold CV?
#
# - [x] Its model learns from fewer rows
#   - It trains on 80% of them, and each fold's model on 90%. Both are judged against the model that
#     has them all.
# - [ ] Its test set is smaller
#   - That makes it noisier, and its interval wider, but adds no bias.
# - [ ] Its losses are correlated
#   - They are the one kind in this chapter that is not.

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"]
# **1. Think.** A study of 50 simulations finds that a 90% interval misses 14% of the time. Has it
# shown that the interval is too narrow?

# %% [markdown] tags=["solution"]
# No. If the true rate were 10%, the Monte Carlo standard error would be
# $\sqrt{0.1 \times 0.9 / 50}$, about 4 points, so 14% is within one standard error of the promise.
# With 1,000 simulations the standard error is just under one point, and the paper uses that many.

# %% [markdown] tags=["exercise"]
# **2. Change a parameter.** Study naive CV on `LinearScenario(100, 50)`, with 200 simulations, a
# 90% level and `rng=seed`. What share of the intervals miss?

# %% tags=["solution"]
crowded = cvc.coverage_study(
    LinearScenario(100, 50), [cvc.naive_cv], n_simulations=200, confidence_level=0.9, rng=seed
)
answer((crowded.below | crowded.above).mean())

# %% [markdown] tags=["solution"]
# There are now only two rows to a feature, as in the paper's smallest experiment, and the rate is
# about as bad as it was there. It is the ratio that counts, so having more rows has not helped.

# %% [markdown] tags=["exercise"]
# **3. Code.** By what factor would every naive interval in `opening` have to be stretched, about
# its estimate, for 90% of them to cover?

# %% tags=["solution"]
needed = (opening.true_error - opening.estimate).abs() / (opening.width / 2)
answer(needed.quantile(0.9))

# %% [markdown] tags=["solution"]
# No data set can tell us this factor, since it needs the true errors. It is different for every
# problem, so a fixed safety margin would be too much for some and too little for others. Nested CV
# is a way to estimate it from the data in hand.
