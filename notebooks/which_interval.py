# %% [markdown]
# # Which interval should I use?
#
# > **The bank cares about one end of the interval, and we have an afternoon. Which method do we
# > run?**
#
# Run `assess`. It measures the correlation that the naive formula ignores, with far fewer fits than
# the paper's nested CV, and it leans the interval the way that the losses lean. It is this book's
# method and not the paper's, so this chapter shows the evidence, including the cases in which it
# fails.

# %% tags=["parameters"]
n_farms = 100
noise_sd = 350_000.0  # dollars
bank_limit = 350_000.0  # dollars
seed = 18
n_simulations = 400
n_repeats = 30  # within nested CV; the paper uses 200
n_each = (
    400  # data sets for each setting of the sliders; the naive interval gets five times as many
)

# %% tags=["hide-input"]
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import norm
from sklearn.linear_model import LinearRegression

import cvcompanion as cvc
from cvcompanion import plots
from cvcompanion.intervals.assess import assess_at_levels
from cvcompanion.intervals.covariance import summed_covariance
from cvcompanion.notebook import answer, finding, repeat, say, show
from cvcompanion.plots import COLORS, dollars, miss_rate, rate
from cvcompanion.simulation import Farmland, LinearScenario, LogisticScenario, kent_sample

# %% [markdown]
# ## All the methods, side by side
#
# We begin on the farms with many features. The naive interval, the holdout, the corrected t, the
# conservative z and [nested CV](nested_cv.ipynb) are as before. *Wald CV* is the naive interval
# with the losses' variance divided by $n$ and not $n - 1$, from Bayle and colleagues. The *.632+
# bootstrap* is a point estimate, to which we attach a naive standard error. Mallows' Cp gets the
# exact interval of normal theory. Every method is judged against the true error of the model fitted
# to all the rows, since that is the model that the bank gets, although some of them were designed
# for an average error. To save time, nested CV gets fewer repetitions here than the paper's 200,
# which makes its width less steady. The table gives the mean width, in thousands of dollars, and
# the models fitted for one interval. The figure gives the misses.

# %%
nested_cv = partial(cvc.nested_cv, n_repeats=n_repeats)
bootstrap = partial(cvc.bootstrap_632, n_resamples=50)
everything = [
    cvc.naive_cv,
    cvc.wald_cv,
    cvc.holdout,
    cvc.corrected_t,
    cvc.conservative_z,
    bootstrap,
    cvc.mallows_cp,
    nested_cv,
    cvc.assess,
]

study = partial(
    cvc.coverage_study, n_simulations=n_simulations, confidence_level=0.9, rng=seed, n_jobs=-1
)
farmland = Farmland(n_farms, noise_sd, n_features=min(20, n_farms // 4))
runs = study(farmland, everything)
summary = cvc.summarize_coverage(runs)
plots.coverage_table(summary, "width", "n_fits", unit=1000, spec=".0f").iloc[:, 2:]

# %% tags=["hide-input"]
fig = plots.miss_bars(summary, "Few methods keep the promise on both sides at once")
show(fig, "all-methods", "Bars of misses below and above for nine methods, beside the promised 5%.")

# %% tags=["remove-input"]
ours = summary.loc["assess"]
finding(
    "assess-farms",
    "On farms with many features, `assess` is within 2.5 points of its promise on each side, and no wider than nested CV.",
    max(abs(ours.below - 0.05), abs(ours.above - 0.05)) <= 0.025
    and ours.width <= summary.width.nested_cv,
    f"It missed {miss_rate(ours, 'below')} below and {miss_rate(ours, 'above')} above, and was {ours.width / summary.width.nested_cv:.2f} times as wide. It made "
    f"{ours.n_fits:,.0f} fits on average, where nested CV at the paper's settings makes 11,000.",
)

# %% [markdown]
# Here are the first of those data sets, with the naive interval and with `assess`. Each interval is
# drawn against its own model's true error. On the website you can add more, and watch the misses
# pile up.

# %% tags=["hide-input"]
pair = {"naive_cv": "The usual interval", "assess": "The mended one"}
fig, axes = plots.figure("Both promise to miss one time in ten", height=4.2, rows=2, sharey=True)
strips = []
for ax, (method, name) in zip(axes, pair.items(), strict=True):
    plots.draw_intervals(ax, runs[runs.simulation < 100], method)
    plots.thousands(ax.yaxis)
    own = runs[runs.method == method].head(1000)
    ends = own[["low", "high"]].div(own.true_error, axis=0).to_numpy().round(4)
    strips.append({"name": name, "color": plots.method_color(method), "ends": ends})
fig.supylabel("Interval − true RMSE\n(thousands of dollars)")
alt = "Two rows of 90% intervals around a line for the truth. The coloured ones miss it."
show(fig, "promise", alt, widget="promise", data={"methods": strips})

# %% [markdown]
# ## Why skew breaks the upper end
#
# A symmetric interval assumes that the standard error is the same wherever the estimate falls. With
# skewed losses it is not. To isolate the effect, take only five features, so that correlation
# between losses is slight, and give the noise heavier tails, from a t distribution with five
# degrees of freedom. Real prices are like that: most sales are ordinary and a few are startling.

# %%
heavy = LinearScenario(100, 5, noise="t5")
skewed = study(heavy, [cvc.naive_cv])

# %% tags=["hide-input"]
fig, ax = plots.figure(
    "The samples that score too low are also the surest of themselves", height=3.8
)
gap = skewed.estimate - skewed.true_error
ax.scatter(gap[~skewed.above], skewed.standard_error[~skewed.above], s=9, color=COLORS["data"])
ax.scatter(
    gap[skewed.above], skewed.standard_error[skewed.above], s=18, marker="x", color=COLORS["naive"]
)
ax.axvline(0, color=COLORS["truth"], linewidth=1)
ax.set(xlabel="Estimate − true error (noise variance = 1)", ylabel="Naive standard error")
ax.set(xlim=(None, gap.quantile(0.985)), ylim=(0, skewed.standard_error.quantile(0.985)))
ax.set_title("Crosses: the truth lay above the interval", color=COLORS["limit"])
show(fig, "skew", "Standard errors rise with the estimate. The misses gather where both are small.")

# %% tags=["remove-input"]
r, r_text = plots.correlation(skewed.estimate, skewed.standard_error)
finding(
    "skew-upper-end",
    "With skewed losses the estimate and its standard error fall together, so the misses pile up above.",
    r > 0 and skewed.above.mean() > max(0.05, skewed.below.mean()),
    f"Their correlation is {r_text}. The truth lay above the naive interval {rate(skewed.above)} of the time, and below it {rate(skewed.below)}.",
)

# %% [markdown]
# A sample that caught a startling sale scores too high, but it also gets a huge standard error, and
# so it covers anyway. A sample that caught none scores too low, with a tiny standard error.
# Widening both ends alike is a poor remedy, because the lower end was already too far out.
#
# ## How `assess` mends it
#
# It runs ordinary 5-fold and 10-fold cross-validation on many reshuffles of the rows, and takes
# three things from them.
#
# **The centre.** Averaging over reshuffles removes the luck of the folds. The drop from the 5-fold
# score to the 10-fold score shows what extra rows are worth, and that trend is carried on
# to the full sample.
#
# **The spread.** Once we take off each model's true error, two rows' losses are correlated only if
# each row [sways the other's prediction](naive_misses.ipynb). Reshuffling measures that sway for
# free. Sometimes row $j$ shares a fold with row $i$, and is then missing from the model that
# predicts it. Let $M_{ij}$ be the resulting change in row $i$'s loss, and $q$ the chance of sharing
# a fold. Then the covariance between the two rows' average losses is
#
# $$(1 - q)^2 \; \mathbb{E}[M_{ij} M_{ji}].$$
#
# One reshuffle gives a very noisy look at each $M_{ij}$, but there are thousands of pairs to
# average over. We multiply looks from *different* reshuffles, so that their noise does not multiply
# itself. First we need the held-out losses of many reshuffles.

# %%
sales, rng, n_shuffles = farmland.draw(seed), np.random.default_rng(seed), 30
folds = np.array([rng.permutation(n_farms) % 5 for _ in range(n_shuffles)])
losses = np.empty(folds.shape)
for shuffle, fold in np.ndindex(n_shuffles, 5):
    out = folds[shuffle] == fold
    model = LinearRegression().fit(sales.X[~out], sales.y[~out])
    losses[shuffle, out] = (sales.y[out] - model.predict(sales.X[out])) ** 2

# %% [markdown]
# A *look* starts from row $i$'s loss in one reshuffle, less its usual loss. We divide that by $q$
# if $j$ shared its fold, and by $-(1-q)$ if not, so that on average it is $M_{ij}$. Then `products`
# multiplies the looks at $M_{ij}$ and $M_{ji}$ for each pair of reshuffles, and `mutual` is their
# mean. The inflation is one, plus $n$ covariances over the variance of one row's loss.

# %%
others = ~np.eye(n_farms, dtype=bool)
together = folds[:, :, None] == folds[:, None, :]
q = together[:, others].mean()
looks = (losses - losses.mean(axis=0))[:, :, None] * (together - q) * others / (q * (1 - q))
products = np.einsum("rij,sji->rs", looks, looks) / others.sum()
mutual = products[~np.eye(n_shuffles, dtype=bool)].mean()
mutual *= n_shuffles**2 / ((n_shuffles - 1) ** 2 + 1)  # subtracting each row's mean shrank it

variance = losses.mean(axis=0).var(ddof=1)
print(f"Inflation by hand: {1 + n_farms * (1 - q) ** 2 * mutual / variance:.4f}")
print(f"From the package:  {1 + summed_covariance(losses, folds)[0] / variance:.4f}")

# %% [markdown]
# That is the inflation of the variance, from one data set and 150 fits. `assess` adds an allowance
# for models that jump about between shuffles, as trees do, and keeps reshuffling until the width is
# steady.
#
# **The lean.** If the true error were higher than our estimate, the losses would be larger, and so
# would the standard error. So `assess` lets the standard error grow on the way up to the upper end,
# and shrink on the way down, as it would if the losses had a gamma distribution with their
# skewness. A lucky sample hides its skew along with its large errors, so for squared and absolute
# error the upper end assumes somewhat more skew than the sample shows. How much more was tuned on a
# suite of scenarios. The manual gives [every constant](../docs/assess.md), and [the results on
# scenarios that played no part in the tuning](../docs/calibration.md). The five below did play a
# part, on other draws.

# %%
cases = {
    "40 rows, 20 features": LinearScenario(40, 20),
    "Logistic, zero-one loss": LogisticScenario(100, 10),
    "Uneven noise": LinearScenario(100, 2, noise="heteroscedastic"),
    "Heavy tails": heavy,
    "Lognormal noise": LinearScenario(100, 5, noise="lognormal"),
}
trials = study(cases, [nested_cv, cvc.assess])
harder = cvc.summarize_coverage(trials)

# %% tags=["hide-input"]
fig = plots.miss_bars(
    harder, "Leaning the interval evens out the misses, though heavy tails still win some"
)
show(fig, "harder-cases", "Misses below and above for nested CV and assess in five scenarios.")

# %% tags=["remove-input"]
tails = trials[trials.scenario.isin(["Heavy tails", "Lognormal noise"])]
theirs, mine = (tails[tails.method == name] for name in ["nested_cv", "assess"])
finding(
    "assess-heavy-tails",
    "With heavy tails, `assess` removes at least half of nested CV's excess misses above, but not all of them.",
    0 < mine.above.mean() - 0.05 <= (theirs.above.mean() - 0.05) / 2,
    f"With t(5) and lognormal noise, the truth lay above nested CV's interval {rate(theirs.above)} of the time, and above that of `assess` {rate(mine.above)}, "
    f"which was {mine.width.median() / theirs.width.median():.2f} times as wide.",
)

# %% [markdown]
# ## Where it still fails
#
# If one sale in a thousand is wild enough to double the mean squared error, then most samples of a
# hundred contain no such sale, and look exactly like samples from a tame market. No method can tell
# the two apart. When a few rows carry most of the loss, `assess` says so. Here we mistype one
# price.

# %%
acres, price = kent_sample(n_farms, noise_sd, seed)
quadratic = Farmland().estimator
mistyped = np.where(np.arange(n_farms) == 0, price + 15 * noise_sd, price)
cvc.assess(quadratic, acres, mistyped, loss="rmse", rng=seed)

# %% [markdown]
# The absence of that note is no guarantee, for it can appear only when a wild row did turn up. If
# you know that your field has rare disasters, a loss that does not square them, such as absolute
# error, is much easier to estimate. Among the [real tables that we
# tried](../docs/calibration.md#real-populations), the worst is household wealth, where a few
# fortunes make most of the squared error.
#
# The future is the other thing that a sample cannot show. Every method here assumes that new rows
# resemble the old ones. Given the time of each row, `assess` assumes only that the error will go on
# changing as it has, and so it is still caught out when a market turns. On [tables that it was not
# tuned to](../docs/calibration.md#held-out) it keeps close to its promise in most cases, and
# strays furthest on the two that run through time.
#
# Two lesser faults remain. It can be too pessimistic about forests, boosted trees and tuned
# models. And it misses above too often when there are only a few groups, of very unequal sizes.
#
# ## See for yourself
#
# For this figure we switch to standard normal features and noise, and to squared error, and halve
# the repetitions of nested CV. It shows intervals from four methods, each as a multiple of its own
# true error.
# On the website, sliders change the rows, the features and the confidence level. Look for the
# corner in which the naive interval is as good as any. Two rates that differ by less than about
# three times the figure after ± may differ only by chance.

# %% tags=["hide-input"]
names = ["naive_cv", "holdout", "nested_cv", "assess"]
row_counts, feature_counts, levels = [40, 60, 100, 200, 400], [2, 5, 10, 20], [0.8, 0.9, 0.95]
symmetric = [cvc.naive_cv, cvc.holdout, partial(cvc.nested_cv, n_repeats=n_repeats // 2)]
reaches = np.outer(norm.isf((1 - np.array(levels)) / 2), [-1, 1])


def ends_at_each_level(scenario, rng, *, only_naive=False):
    """By method, level and end, as multiples of the true error."""
    sample = scenario.draw(rng)
    given = scenario.estimator, sample.X, sample.y
    found = [method(*given, rng=rng) for method in symmetric[: 1 if only_naive else None]]
    ends = [each.estimate + reaches * each.standard_error for each in found]
    if not only_naive:
        ends.append([(each.low, each.high) for each in assess_at_levels(*given, levels, rng)])
    return np.array(ends) / scenario.true_error(sample)


def described(ends):
    below, above = np.mean(ends[:, 0] > 1), np.mean(ends[:, 1] < 1)
    return {"below": below, "above": above, "total": len(ends), "ends": ends[:50].round(3)}


cells = {}
for n in row_counts:
    for p in feature_counts:
        once = partial(ends_at_each_level, LinearScenario(n, p))
        by_method = list(repeat(once, n_each, seed).swapaxes(0, 1))
        more = repeat(partial(once, only_naive=True), 4 * n_each, seed + 1)[:, 0]
        by_method[0] = np.concatenate([by_method[0], more])
        for place, level in enumerate(levels):
            cells[f"{n} {p} {level}"] = [described(ends[:, place]) for ends in by_method]

title = "With 100 rows and 20 features, the naive interval is narrow and the holdout wide"
fig, axes = plots.figure(title, height=6, rows=4, sharey=True)
for ax, name, cell in zip(axes, names, cells["100 20 0.9"], strict=True):
    low, high = cell["ends"][np.argsort(cell["ends"].sum(axis=1))].T
    colors = np.where((low > 1) | (high < 1), plots.method_color(name), "#C9C9C9")
    ax.vlines(range(len(low)), low, high, colors=colors, linewidth=1.5)
    ax.axhline(1, color=COLORS["truth"], linewidth=1)
    ax.set_title(f"{plots.method_name(name)}: {cell['below'] + cell['above']:.0%} miss")
    ax.set(xticks=[], ylim=(0, 3))
fig.supylabel("90% interval ÷ true error")
styles = [{"name": plots.method_name(name), "color": plots.method_color(name)} for name in names]
data = {"n": row_counts, "p": feature_counts, "level": levels, "methods": styles, "cells": cells}
alt = "Four runs of intervals around a line for the truth. The coloured ones miss it."
show(fig, "sliders", alt, widget="sliders", data=data)

# %% [markdown]
# ## The bank's two regrets
#
# The bank says yes when the upper end is within its limit. It regrets a *wrong yes*, when the true
# error is over the limit, and a *wrong no*, when a good model is turned away. Raising a method's
# upper end makes the first rarer and the second commoner. But a wide interval is not thereby a safe
# one, for what counts is how often its upper end falls short. These curves come from the farms at
# the top of this page. On the website you can move the limit.

# %% tags=["hide-input"]
limits = np.linspace(0.8, 1.8, 101) * noise_sd
bounds = {name: runs[runs.method == name] for name in names}
good = bounds["assess"].true_error.to_numpy() <= limits[:, None]
says_yes = {name: rows.high.to_numpy() <= limits[:, None] for name, rows in bounds.items()}
wrong_yes = pd.DataFrame({name: (yes & ~good).mean(axis=1) for name, yes in says_yes.items()})
wrong_no = pd.DataFrame({name: (good & ~yes).mean(axis=1) for name, yes in says_yes.items()})

fig, axes = plots.figure(
    "Both regrets peak where the limit is near the true error", height=5.2, rows=2, sharex=True
)
for ax, rates, title in zip(axes, [wrong_yes, wrong_no], ["Wrong yes", "Wrong no"], strict=True):
    for name, style in zip(names, ["-", ":", "--", "-."], strict=True):
        look = {"color": plots.method_color(name), "label": plots.method_name(name)}
        ax.plot(limits, rates[name], style, **look)
    ax.set_title(title)
    plots.percent(ax.yaxis)
    plots.thousands(ax.xaxis)
axes[0].legend()
axes[1].set_xlabel("Limit on the RMSE (thousands of dollars)")
data = {
    "limits": limits.round(),
    "start": wrong_yes.min(axis=1).argmax(),  # where every method has something to show
    "true_error": bounds["assess"].true_error.round().to_numpy(),
    "methods": [
        style | {"high": rows.high.round().to_numpy()}
        for style, rows in zip(styles, bounds.values(), strict=True)
    ],
}
alt = "Rates of wrong yes and wrong no for four methods, over the bank's limit."
show(fig, "regrets", alt, widget="bank", data=data)

# %% tags=["remove-input"]
finding(
    "width-is-not-safety",
    "The holdout interval is wider than those of nested CV and `assess`, and yet at its worst limit it gives more wrong approvals than either.",
    all(
        summary.width.holdout > summary.width[name]
        and wrong_yes.holdout.max() > wrong_yes[name].max()
        for name in ["nested_cv", "assess"]
    ),
    f"The highest rates of a wrong yes are {wrong_yes.holdout.max():.1%} for the holdout, {wrong_yes.nested_cv.max():.1%} for nested CV and "
    f"{wrong_yes['assess'].max():.1%} for `assess`, each give or take about {100 * np.sqrt(0.05 * 0.95 / n_simulations):.0f} point.",
)

# %% [markdown]
# The holdout's few test rows give it a very unsteady upper end, which is usually far too high and now
# and then far too low. Wrong refusals are common for every method when the limit is only a little above the true error.
# That is the honest state of things with so few sales: a model can be good enough without our being
# able to show it. Last, here is what we would tell the bank about [the original
# sales](farmland.ipynb).

# %%
bound = cvc.assess(quadratic, acres, price, loss="rmse", alternative="less", rng=seed)
bound

# %% tags=["remove-input"]
truth = Farmland(n_farms, noise_sd).error_of(quadratic.fit(acres, price))
say(f"""
    Against a limit of {dollars(bank_limit)}, the answer is {"yes" if bound.high <= bank_limit else "no"}. The true error, {dollars(truth)}, is {"within" if truth <= bound.high else "above"} this bound. One
    sample proves nothing either way; the rates above are the evidence.
""")

# %% [markdown]
# ## A decision guide
#
# | Your situation | Use |
# |---|---|
# | You will deliver a model fitted to all your rows | `assess` |
# | You must show that the error is under a limit | `assess` with `alternative="less"` |
# | You want to know which of two models is better | `compare` |
# | You tried several models, and will report the best | `leaderboard` |
# | You have a frozen model and a test set | `assess_predictions` |
# | The model will serve groups that are not in your data | `assess` with `groups=` |
# | Your rows come in groups, and the model will serve those same groups | `assess`, without `groups=` |
# | The model will predict the future | `assess` with `time=` |
# | You need a published method, and fits are cheap | `nested_cv` |
# | You need a published method, and fits are dear | `corrected_t` |
# | You can afford one fit, and have thousands of rows to spare | `holdout`, and deliver the tested model |
# | A few rows carry most of the loss | More data, or a gentler loss |
#
# ## In practice
#
# - Start with `assess`, and read its notes as well as its numbers.
# - Expect an honest interval to reach further above the estimate than below it.
# - With heavy tails, treat any upper bound as optimistic, and ask for a higher confidence level
#   than you need.
#
# ## Check yourself

# %% [markdown] tags=["question"]
# Why does the interval of `assess` reach further above the estimate than below it?
#
# - [ ] To be cautious on the side that hurts
#   - It aims at the same 5% on each side. A symmetric interval is the one that favours a side.
# - [ ] Because CV trains on fewer rows than the final model
#   - That makes CV too high, and `assess` deals with it by moving the centre down.
# - [x] Because a low estimate comes with a small standard error
#   - With skewed losses, the samples that fall short are also the surest of themselves, so the
#     upper end needs more room.

# %% [markdown] tags=["question"]
# The result carries no note about a few rows holding most of the loss. Are we safe from heavy
# tails?
#
# - [x] No: the wild rows may not have turned up yet
#   - A sample without them looks exactly like one from a tame market. No method can tell the two
#     apart.
# - [ ] Yes, since `assess` checks for them
#   - It can check only the rows that it has.
# - [ ] No, unless we have at least a hundred rows
#   - If one row in a thousand is wild, most samples of a hundred hold none.

# %% [markdown] tags=["question"]
# You have fitted a model, frozen it, and collected 500 new rows. Which function fits the case?
#
# - [ ] `assess`
#   - That is for a recipe that will be fitted to the rows that you give it. It would refit your
#     model.
# - [x] `assess_predictions`
#   - Nothing is refitted, so the losses are independent, and only the skew is left to allow for.
# - [ ] `nested_cv`
#   - It measures the correlation that refitting causes, and here there is none.

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"]
# **1. Think.** One method misses 0% below and 10% above. Another misses 5% and 5%. Both are 90%
# intervals. Why should the bank prefer the second?

# %% [markdown] tags=["solution"]
# The bank uses only the upper end. The first method's upper end is really a 90% bound, presented as
# a 95% one, so it breaks its promise twice as often as the bank expects. Its caution at the lower
# end buys the bank nothing.

# %% [markdown] tags=["exercise"]
# **2. Change a parameter.** Repeat the bank's bound at 99% confidence. What is it, in dollars?

# %% tags=["solution"]
options = {"loss": "rmse", "alternative": "less", "confidence_level": 0.99, "rng": seed}
surer = cvc.assess(quadratic, acres, price, **options)
answer(surer.high)

# %% tags=["solution", "remove-input"]
say(f"""
    That is {dollars(surer.high - bound.high)} above the 95% bound. The estimate has not moved. We
    have only asked to be wrong one time in a hundred, and with skewed losses the last few points of
    confidence are the dearest.
""")

# %% [markdown] tags=["exercise"]
# **3. Code.** Assess the quadratic by absolute error, with `rng=seed`, on `mistyped` and on
# `price`. By what factor does the one wrong price raise the upper end of the default two-sided 95%
# interval?

# %% tags=["solution"]
highs = pd.Series(
    [
        cvc.assess(quadratic, acres, y, loss="absolute_error", rng=seed).high
        for y in (mistyped, price)
    ]
)
answer(highs[0] / highs[1])

# %% tags=["solution", "remove-input"]
say(f"""
    For the RMSE the same factor is {
    cvc.assess(quadratic, acres, mistyped, loss="rmse", rng=seed).high
    / cvc.assess(
        quadratic, acres, price, loss="rmse", rng=seed
    ).high:.2f}. Absolute error softens the blow, since it
    does not square the wild row. It does not remove it: that row still raises the spread and the skew.
""")
