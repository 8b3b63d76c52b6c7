# %% [markdown]
# # Data splitting with refit
#
# > **Why not avoid the whole tangle? Set some sales aside, test on them once, and then refit to all
# > the sales before we deliver.**
#
# The test is unbiased for the model that was tested, though a small test set gives a poor interval.
# The refitted model is a different one, and usually a better one, so the interval now describes
# something that we threw away. Whether that matters depends on the number of features for each row,
# and more data does not always help.

# %% tags=["parameters"]
n_farms = 100
noise_sd = 350_000.0  # dollars
seed = 18
n_simulations = 1500  # of the farms
n_each = 400  # for each point on a curve

# %% tags=["hide-input"]
import numpy as np
import pandas as pd
from scipy.stats import norm
from sklearn.base import clone

import cvcompanion as cvc
from cvcompanion import plots
from cvcompanion.notebook import answer, finding, repeat, say, show
from cvcompanion.plots import COLORS, dollars, mean_of, miss_rate, rate
from cvcompanion.simulation import Farmland, LinearScenario

# %% [markdown]
# ## One split, one test
#
# *Data splitting*, which our code, tables and figures call the *holdout*, divides the rows once.
# The model is fitted to the training rows, and its losses are measured on the test rows. No row
# does double duty. Once the model is fixed, its test losses really are independent draws, and their
# expectation really is that model's true error. So the formula that [failed for
# cross-validation](naive_misses.ipynb) is on firm ground here. With $m$ test rows, a 90% interval
# is
#
# $$\bar e \;\pm\; 1.645 \, \frac{\mathrm{sd}(e_1, \dots, e_m)}{\sqrt{m}} .$$
#
# We use the farms with many features, and hold out a fifth of them, as the paper does. The rows are
# already in random order, so the last fifth will serve.

# %%
farmland = Farmland(n_farms, noise_sd, n_features=min(20, n_farms // 4))
sales = farmland.draw(seed)
train, test = np.split(np.arange(n_farms), [n_farms * 4 // 5])

tested = clone(farmland.estimator).fit(sales.X[train], sales.y[train])
e = (sales.y[test] - tested.predict(sales.X[test])) ** 2
margin = norm.isf(0.05) * e.std(ddof=1) / np.sqrt(len(test))
print(f"By hand: {np.sqrt(max(e.mean() - margin, 0)):,.0f} to {np.sqrt(e.mean() + margin):,.0f}")

options = {"loss": "rmse", "confidence_level": 0.9, "splits": [(train, test)]}
interval = cvc.holdout(farmland.estimator, sales.X, sales.y, **options)
print(f"Package: {interval.low:,.0f} to {interval.high:,.0f}")

# %% [markdown]
# Now comes the temptation. Sales were expensive to collect, and the model that we tested ignores a
# fifth of them. Surely the bank should get a model fitted to all of them. So we *refit*, deliver
# the new model, and report the old interval. Refitting is common, and Kent notes that Murphy's
# textbook recommends it.

# %%
refitted = clone(farmland.estimator).fit(sales.X, sales.y)

# %% tags=["remove-input"]
say(f"""
    In this sample the tested model has a true RMSE of {dollars(sales.true_error(tested))} and the refitted one {dollars(sales.true_error(refitted))}. There are
    now two true errors and only one interval. To see which of them it serves, we repeat the whole procedure on many samples, and judge *the same interval* against both.
""")


# %%
def split_once(scenario, rng, test_share):
    sample = scenario.draw(rng)
    n = len(sample.y)
    train, test = np.split(np.arange(n), [round(n * (1 - test_share))])
    options = {"loss": scenario.loss, "confidence_level": 0.9, "splits": [(train, test)]}
    interval = cvc.holdout(scenario.estimator, sample.X, sample.y, **options)
    tested = clone(scenario.estimator).fit(sample.X[train], sample.y[train])
    return (
        interval.low,
        interval.estimate,
        interval.high,
        sample.true_error(tested),
        scenario.true_error(sample),
    )


def split_often(scenario, n_times, test_share=0.2):
    rows = repeat(lambda rng: split_once(scenario, rng, test_share), n_times, seed)
    return pd.DataFrame(rows, columns=["low", "estimate", "high", "tested", "refitted"])


runs = split_often(farmland, n_simulations)

# %% tags=["hide-input"]
better = runs.refitted < runs.tested
fig, ax = plots.figure(
    f"Refitting gives a better model in {better.mean():.0%} of samples", height=4
)
ax.scatter(
    runs.tested[:700], runs.refitted[:700], s=7, color=COLORS["holdout"], alpha=0.6, linewidth=0
)
ax.axline((1.1 * noise_sd, 1.1 * noise_sd), slope=1, color=COLORS["truth"], linewidth=1)
ax.set_title("Below the line, the refitted model is better", color=COLORS["limit"])
ax.set(
    xlabel="Tested model's true RMSE (thousands of dollars)", ylabel="Refitted model's true RMSE"
)
plots.thousands(ax.xaxis)
plots.thousands(ax.yaxis)
show(
    fig,
    "two-models",
    "The true errors of the two models are related but not equal, and the refitted one is mostly lower.",
)

# %% tags=["remove-input"]
finding(
    "refit-bias",
    "On average, a holdout's score is too pessimistic for the model refitted to all the rows.",
    (runs.estimate**2 - runs.refitted**2).mean() > 0,
    f"Refitting lowers the true RMSE by {mean_of(runs.tested - runs.refitted, ',.0f')} dollars on average. The gain is itself uncertain, with a standard "
    f"deviation of {dollars((runs.tested - runs.refitted).std())} between samples, and the interval allows for neither.",
)

# %% [markdown]
# There is a subtler loss as well. The test rows were a fair judge of the tested model because that
# model owed nothing to them. The refitted model has learned from them. For least squares, the test
# score is just one more estimate that is built from residuals, so [the independence
# result](what_cv_estimates.ipynb) applies to it. Once we refit, the score knows no more about our
# model's own luck than cross-validation does, and it rests on a fifth as many losses.
#
# Here are the misses on the farms, for the same intervals against the two models.


# %% tags=["hide-input"]
def judge(runs):
    table = {}
    for model in ["tested", "refitted"]:
        below, above = runs[model] < runs.low, runs[model] > runs.high
        sides = pd.DataFrame({"below": below, "above": above, "miss": below | above})
        table[model] = pd.concat([sides.mean(), sides.sem().add_suffix("_se")])
    return pd.DataFrame(table).T


on_farms = judge(runs)
plots.coverage_table(on_farms, "miss").rename(index="Against the {} model".format)

# %% tags=["remove-input"]
finding(
    "small-test-set",
    "With a fifth of the farms to test on, the holdout interval misses too often even for the model that was tested, and mostly above.",
    on_farms.miss.tested > 0.1 + 2 * on_farms.miss_se.tested
    and on_farms.above.tested > on_farms.below.tested,
    f"With {len(test)} test rows, that model's true error lay above the interval {rate(runs.tested > runs.high)} of the time and below it "
    f"{rate(runs.tested < runs.low)}.",
)

# %% [markdown]
# We said that the formula was on firm ground. Its assumption of independence is. But the multiplier
# 1.645 also assumes that the mean of the losses is close to normal, and a few dozen squared errors
# are too skewed for that. It is the fault that we met in [the first chapter](farmland.ipynb), made
# worse by having fewer losses.
#
# On a small sample this fault and the refit pull in opposite directions. Skew puts the interval too
# low, and the refit lowers the truth. So the refitted model can look as well served as the tested
# one, or better. To see the effect of refitting by itself, we need test sets large enough for the
# skew to fade.
#
# ## More rows, the same features
#
# We switch to standard normal features and noise, keep 20 features, and add rows.

# %%
sizes = [50, 100, 200, 400, 800, 1600]
fixed_p = pd.concat({n: judge(split_often(LinearScenario(n, 20), n_each)) for n in sizes})


# %% tags=["hide-input"]
def draw_both(ax, summary):
    plots.draw_misses(ax, summary.xs("tested", level=1), "Tested", "truth", linestyle=":")
    plots.draw_misses(ax, summary.xs("refitted", level=1), "Refitted", "holdout")
    plots.label_ends(ax)


fig, ax = plots.figure("With the features fixed, more rows make refitting harmless")
ax.set(xlabel="Rows, with 20 features", title="Dashes: the promised 10%")
draw_both(ax, fixed_p)
show(fig, "fixed-p", "Both curves of misses fall toward 10% as the rows grow.")

# %% tags=["remove-input"]
finding(
    "refit-fixed-p",
    "With many rows for each feature, one holdout interval serves the tested model and the refitted one, to within three points of its promise.",
    (abs(fixed_p.miss[1600] - 0.1) < 0.03).all(),
    f"At 1,600 rows it misses the tested model's error {miss_rate(fixed_p.loc[1600, 'tested'])} of the time, and the refitted model's "
    f"{miss_rate(fixed_p.loc[1600, 'refitted'])}.",
)

# %% [markdown]
# The reason is a race between two shrinking quantities. A least-squares model's error exceeds the
# noise by a share of about $p/n$, so the gain from refitting falls like $1/n$. The interval's width
# falls only like $1/\sqrt{n}$. Before long the gain is lost inside the width. This is why data
# splitting works well for people with plenty of rows and a modest model.
#
# ## More rows, and more features with them
#
# Now let the model grow with the data, as models tend to. We keep a fixed number of rows to a
# feature: five, as in the paper's experiment, and then two and a half, to see the effect at full
# strength.

# %% tags=["hide-input"]
growing = [50, 100, 200, 400, 800]
by_ratio = {
    ratio: {
        n: split_often(LinearScenario(n, int(n / ratio)), n_each)
        for n in growing[: 5 if ratio == 5 else 4]
    }
    for ratio in (5, 2.5)
}
summaries = {
    ratio: pd.concat({n: judge(r) for n, r in each.items()}) for ratio, each in by_ratio.items()
}

# %% tags=["hide-input"]
fig, axes = plots.figure(
    "When features keep pace with rows, the two models' misses part company", height=5.6, rows=2
)
for ax, (ratio, summary) in zip(axes, summaries.items(), strict=True):
    ax.set(xlabel="Rows", title=f"{ratio:g} rows to a feature (dashes: 10%)")
    draw_both(ax, summary)
show(
    fig,
    "fixed-ratio",
    "Misses against the tested model fall toward 10%. Misses against the refitted one stay high or rise.",
)

# %% tags=["remove-input"]
crowded = summaries[2.5]
finding(
    "refit-invalidates",
    "With two and a half rows to a feature, eight times the data still leave the holdout interval missing the refitted model's error at least twice as often as promised.",
    crowded.miss[400, "refitted"] >= 0.2,
    f"With 400 rows and 160 features it misses the tested model's error {miss_rate(crowded.loc[400, 'tested'])} of the time, and the refitted model's "
    f"{miss_rate(crowded.loc[400, 'refitted'])}. At five rows to a feature and 800 rows, the figures are {miss_rate(summaries[5].loc[800, 'tested'])} and "
    f"{miss_rate(summaries[5].loc[800, 'refitted'])}.",
)

# %% [markdown]
# Now the race goes the other way. With $p/n$ fixed, leaving out a fifth of the rows raises the error
# by the same share at every size, while the interval keeps shrinking. It closes in, ever more
# confidently, on the error of the wrong model. The expected error of least squares has a formula,
# so we can draw the race without simulating, and follow it much further.


# %%
def expected_error(n, p):
    return (1 + 1 / n) * (n - 2) / (n - p - 2)


n = np.geomspace(50, 50_000, 60)
gap_in_margins = {}
for name, p in {"5 rows to\na feature": n / 5, "20 features": 20}.items():
    tested_error = expected_error(0.8 * n, p)
    # A squared normal has a variance of 2.
    margin = norm.isf(0.05) * tested_error * np.sqrt(2 / (0.2 * n))
    gap_in_margins[name] = (tested_error - expected_error(n, p)) / margin

# %% tags=["hide-input"]
fig, ax = plots.figure("The gain from refitting can outgrow the interval", height=3.5)
for (name, gap), style in zip(gap_in_margins.items(), ["-", "--"], strict=True):
    ax.plot(n, gap, style, color=COLORS["holdout"], label=name)
ax.axhline(1, color=COLORS["limit"], linewidth=1, linestyle=":")
plots.label(ax, 50, 1, "Above this, most intervals miss", "limit", xytext=(0, 9))
ax.set(xlabel="Rows", ylabel="Gain from refitting ÷\nthe interval's half-width")
plots.log_axis(ax, [100, 1000, 10_000])
plots.label_ends(ax)
show(
    fig,
    "race",
    "With fixed features the ratio falls toward zero. With a fixed ratio of rows to features it grows without limit.",
)

# %% tags=["remove-input"]
largest = by_ratio[2.5][400]
finding(
    "refit-safe-side",
    "With two and a half rows to a feature, over three quarters of the holdout interval's misses of the refitted model are on the safe side.",
    (largest.refitted < largest.low).mean() > 3 * (largest.refitted > largest.high).mean(),
    f"With 400 rows and 160 features, the refitted model's error lay below the interval {rate(largest.refitted < largest.low)} of the time, and above it "
    f"{rate(largest.refitted > largest.high)}.",
)

# %% [markdown]
# That is a real consolation, and the digest's warning should be read with it in mind. If more rows
# make your recipe better, then an upper bound for the tested model is usually a cautious upper
# bound for the refitted one. The costs are of other kinds. The point estimate is biased, so
# reserves will be too large. And a good model may be turned down.
#
# The consolation has a condition, which is that more rows do help. On average they nearly always
# do. In a single sample they need not, as the dots above the line in the first figure show, because
# the test rows bring their own noise into the refit. And an unstable recipe, such as a deep tree or
# a search among features, can give quite a different model when a few rows are added. The less
# stable the recipe, the less a test of one of its models says about another.
#
# ## The price of a clean test
#
# We could keep the guarantee by delivering the model that we tested. Then we pay twice: in a model
# trained on fewer rows, and in an interval that rests on a few. A larger test set improves the
# second and worsens the first, and on a small sample no choice is comfortable.
#
# It helps to put the trade in rows. Under normal noise a squared error has a standard deviation of
# $\sqrt{2}$ times its mean, so a 90% interval for the RMSE from $m$ test rows reaches about
# $1.16/\sqrt{m}$ of the estimate to each side. To know the RMSE to within a tenth takes about 135
# test rows, and to within a twentieth four times as many. Heavier tails need more. What counts is
# the number of test rows and not their share, so the habit of holding out a fifth is too little for
# a small table, and needlessly much for a huge one.
#
# A tempting middle way is to split many times and average the scores. That does use every row for
# testing. But the training sets then overlap, the scores are correlated, and we are back at
# cross-validation with its problem.
#
# Cross-validation was invented to escape this trade. [The nested-CV fix](nested_cv.ipynb) keeps its
# advantage, and borrows from data splitting the one thing that it does well, an honest test.
#
# ## In practice
#
# - A holdout interval is for the model that was tested. If you must have that guarantee, deliver
#   that model.
# - With thousands of test rows and many rows to a feature, split, refit and do not worry.
# - If the model is large for the data, expect the test score to be pessimistic for the refit, by
#   more than the interval suggests.
# - Do not trust a symmetric interval from a few dozen test rows, refit or no refit.
#
# ## Check yourself

# %% [markdown] tags=["question"]
# We test a model, refit to all the rows, and report the holdout interval. What is that interval
# for?
#
# - [x] The model that we threw away
#   - Only the tested model owed nothing to the test rows. The refitted one is usually a little
#     better.
# - [ ] The model that we deliver
#   - It may serve for that one too, but only if the refit changes the error by much less than the
#     width.
# - [ ] The average over all training sets
#   - The test was of one fixed model, and its standard error knows nothing of other training sets.

# %% [markdown] tags=["question"]
# Rows and features both grow tenfold. What happens to the gain from refitting, next to the
# interval's width?
#
# - [ ] It fades, since there is more data
#   - That is so when the features stay fixed.
# - [ ] It stays the same
#   - The gain itself does. But the interval shrinks.
# - [x] It grows
#   - The gain is set by features per row, which has not changed, and the interval is now about a
#     third as wide.

# %% [markdown] tags=["question"]
# What decides how precise a holdout interval is?
#
# - [ ] The share of the rows that is held out
#   - A fifth of a hundred rows and a fifth of a million are very different tests.
# - [x] The number of rows that are held out
#   - The width falls with the square root of that number, however many rows were used for training.
# - [ ] The number of features
#   - Features affect how large the error is, and how much a refit changes it, but hardly how well a
#     test measures it.

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"]
# **1. Think.** We tune a model by trying twenty settings against the test set, and deliver the best
# one without refitting. Is the holdout interval valid for it?

# %% [markdown] tags=["solution"]
# No. The test rows helped to choose the model, so its losses on them are no longer independent of
# it, and they are biased low. This time the error is on the dangerous side. Tune on rows of their
# own, or inside the training rows.

# %% [markdown] tags=["exercise"]
# **2. Change a parameter.** Hold out half of the farms, with
# `split_often(farmland, 400, test_share=0.5)`. In what share of samples does the interval miss the
# refitted model's error?

# %% tags=["solution"]
answer(judge(split_often(farmland, 400, test_share=0.5)).miss.refitted)

# %% tags=["solution", "remove-input"]
say(f"""
    With a fifth held out, the rate was {miss_rate(on_farms.loc["refitted"])}. The larger test set
    gives a narrower interval, and it is an interval for a model fitted to only half of the farms.
    Both changes carry it away from the refitted model's error.
""")

# %% [markdown] tags=["exercise"]
# **3. Code.** Use `expected_error` to find by what factor the tested model's squared error exceeds
# the refitted model's, for 100,000 rows and 40,000 features, with a fifth held out.

# %% tags=["solution"]
answer(expected_error(80_000, 40_000) / expected_error(100_000, 40_000))

# %% [markdown] tags=["solution"]
# The tested model has two rows to a feature, and the refitted one two and a half. The factor
# depends only on those ratios, so it is the same at any size. But 20,000 test rows measure the
# tested model's error to within about 2%, so the interval would almost never reach the refitted
# model's.
