# %% [markdown]
# # Why the naive interval misses
#
# > **We tell the bank that our interval holds the true error nine times in ten. With a realistic
# > number of features, does it?**
#
# No. The naive formula treats the held-out losses as independent, and they are not, because every
# farm helps to predict every other. The estimate is therefore noisier than the formula believes.
# The shortfall depends mainly on one thing, the number of features for each row.

# %% tags=["parameters"]
n_farms = 100
noise_sd = 350_000.0  # dollars
bank_limit = 350_000.0  # dollars
seed = 18
n_simulations = 1500  # of the farms
n_each = 500  # for each point on a curve

# %% tags=["hide-input"]
from functools import partial

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression

import cvcompanion as cvc
from cvcompanion import plots
from cvcompanion.notebook import answer, finding, say, show
from cvcompanion.plots import COLORS, dollars, miss_rate, rate
from cvcompanion.simulation import Farmland, LinearScenario

# %% [markdown]
# ## Counting the misses
#
# An interval *covers* when the true error, $\mathrm{Err}_{XY}$, lies inside it, and otherwise it
# *misses*. We say that a miss is *above* when the truth lies above the interval. That is the
# dangerous kind, since the model is then worse than we said it could be. A 90% interval promises 5%
# on each side.
#
# A real appraiser would know more about a farm than its size. So we give each farm more columns:
# its acreage, the square of that, and survey measurements of soil, drainage and so on. In our
# simulation the measurements do not affect the price, but nothing here would change if they did,
# since least squares makes the same errors whatever the true coefficients are. A *coverage study*
# draws many data sets, and sets each one's interval beside its own model's true error.

# %%
n_features = min(20, n_farms // 4)
farmland = Farmland(n_farms, noise_sd, n_features)
study = partial(cvc.coverage_study, confidence_level=0.9, rng=seed, n_jobs=-1)
runs = study(farmland, [cvc.naive_cv], n_simulations=n_simulations)
runs[["true_error", "low", "estimate", "high"]].head(4).map("{:,.0f}".format)

# %% [markdown]
# The picture below is our version of the paper's first figure, drawn for the farms. Each dot is one
# data set. The outer band holds the middle 90% of the estimates, so it shows how far
# cross-validation really strays. The inner band is as wide as the average naive interval, so it
# shows how far cross-validation *believes* that it strays. If the formula were right, the bands
# would match.

# %% tags=["hide-input"]
line = np.poly1d(np.polyfit(runs.true_error, runs.estimate, 1))
actual = np.quantile(runs.estimate - line(runs.true_error), [0.05, 0.95])
claimed = np.array([(runs.low - runs.estimate).mean(), (runs.high - runs.estimate).mean()])
grid = np.quantile(runs.true_error, [0.002, 0.995])
ratio = np.ptp(actual) / np.ptp(claimed)
fig, ax = plots.figure(
    f"The estimates stray {abs(ratio - 1):.0%} {'further' if ratio > 1 else 'less'} than the naive interval allows for",
    height=4.2,
)
ax.fill_between(grid, *(line(grid) + actual[:, None]), color=COLORS["band"])
ax.fill_between(
    grid, *(line(grid) + claimed[:, None]), color=COLORS["naive"], alpha=0.25, linewidth=0
)
missed, some = runs.below | runs.above, runs.index < 600
dots = runs[["true_error", "estimate"]].to_numpy()
ax.scatter(*dots[some & ~missed].T, s=6, color=COLORS["limit"], alpha=0.6, linewidth=0)
ax.scatter(*dots[some & missed].T, s=14, color=COLORS["naive"], marker="x", linewidth=1)
ax.plot(grid, grid, color=COLORS["truth"], linewidth=1.2)
plots.label(ax, grid[1], line(grid[1]), "Naive\nwidth", "naive")
plots.label(ax, grid[1], line(grid[1]) + actual[1], "Real\nspread", "limit")
ax.set_title("Line: estimate = truth. Crosses: misses", color=COLORS["limit"])
ax.set(
    xlabel="True RMSE (thousands of dollars)",
    ylabel="CV estimate (thousands of dollars)",
    xlim=grid,
)
plots.thousands(ax.xaxis)
plots.thousands(ax.yaxis)
show(
    fig,
    "bands",
    "A flat cloud of CV estimates against true errors. The band of the naive width is inside the band of the real spread.",
)

# %% tags=["remove-input"]
finding(
    "naive-misses",
    "On farms with many features, the naive 90% interval misses about twice as often as it promises.",
    round(missed.mean() / 0.1) == 2,
    f"With {n_farms} farms and {n_features} features, it missed {rate(missed)} of the time: {rate(runs.below)} below and "
    f"{rate(runs.above)} above.",
)

# %% [markdown]
# Two things have gone wrong. The cloud is too tall for the inner band, so the standard error is too
# small. And the cloud is flat where we would like it to follow the diagonal, as [the
# theory](what_cv_estimates.ipynb) says that it must be, so the true error's own variation adds to
# the distance between them.
#
# ## Each farm sways the others
#
# Take two farms in different folds, alike in their features, and suppose that the first sold
# unusually high and the second unusually low. When the first is held out, the second is in the
# training set. It pulls the prediction down, so the first farm's error grows. When the second is
# held out, the first pulls the prediction up, so the second farm's error grows too. Had both sold
# high, each would have helped to predict the other, and both errors would have shrunk.
#
# Either way, the two losses move *together*. Each row is used once for testing and many times for
# training, and that double duty ties the losses to one another. The tie between any one pair is
# very weak, but there are a great many pairs. If every pair has correlation $\rho$, and one loss
# has variance $v$, then
#
# $$\mathrm{Var}(\bar e) = \frac{v}{n} \big(1 + (n - 1)\rho\big).$$
#
# The naive formula keeps the first factor and drops the second, which we call the *inflation*. A
# correlation of one in two hundred sounds like nothing. Among a hundred farms it adds half as much
# again to the variance.
#
# We can measure $\rho$ in a simulation, since we can have as many data sets as we like. First we
# get the held-out losses in plain NumPy, and confirm that their mean is the package's estimate.

# %%
folds = np.arange(n_farms) % 10


def held_out_losses(sales):
    X, gaps = np.column_stack([np.ones(n_farms), sales.X]), np.empty(n_farms)
    for fold in range(10):
        out = folds == fold
        coefficients = np.linalg.solve(X[~out].T @ X[~out], X[~out].T @ sales.y[~out])
        gaps[out] = sales.y[out] - X[out] @ coefficients
    return gaps**2


rng = np.random.default_rng(seed)
sales = farmland.draw(rng)
package = cvc.naive_cv(LinearRegression(), sales.X, sales.y, loss="rmse", folds=folds)
print(f"By hand: {np.sqrt(held_out_losses(sales).mean()):,.0f}")
print(f"Package: {package.estimate:,.0f}")

losses = np.array([held_out_losses(farmland.draw(rng)) for _ in range(4 * n_simulations)])
inflation = n_farms * losses.mean(axis=1).var(ddof=1) / losses.var(ddof=1)
rho = (inflation - 1) / (n_farms - 1)

# %% tags=["hide-input"]
by_fold = np.array([losses[:, folds == fold].mean(axis=1) for fold in range(10)])
between_folds = np.corrcoef(by_fold)[np.triu_indices(10, 1)]
unrelated = np.corrcoef(rng.permuted(by_fold, axis=1))[np.triu_indices(10, 1)]
title = f"Of the 45 pairs of folds, {np.sum(between_folds > 0)} have errors that move together"
fig, ax = plots.figure(title, height=3)
for row, (values, color) in enumerate([(unrelated, "data"), (between_folds, "naive")]):
    ax.scatter(values, row + rng.uniform(-0.18, 0.18, 45), s=16, color=COLORS[color])
    ax.vlines(values.mean(), row - 0.35, row + 0.35, color=COLORS["truth"])
ax.axvline(0, color=COLORS["limit"], linewidth=1, linestyle=":")
ax.set(yticks=[0, 1], yticklabels=["From different\ndata sets", "From the same\ndata set"])
ax.set_xlabel("Correlation between two folds'\nmean losses (bar: the average)")
show(
    fig,
    "fold-correlation",
    "Correlations between folds of one data set lie to the right of zero. Those between unrelated folds straddle it.",
)

# %% tags=["remove-input"]
inflation_error = inflation * np.sqrt(2 / len(losses))
finding(
    "losses-correlated",
    "A correlation of under 0.01 between held-out losses adds over a quarter to the variance of their mean.",
    0 < rho < 0.01 and inflation > 1.25,
    f"The average correlation between two farms' losses is {rho:.4f} ± {inflation_error / (n_farms - 1):.4f}, which makes the variance "
    f"{inflation:.2f} ± {inflation_error:.2f} times what the naive formula assumes.",
)

# %% [markdown]
# How strongly one row sways another's prediction depends on how flexible the fit is. For least
# squares with normal noise, a short calculation of ours gives an inflation of roughly $1 + 2p/n$
# when $p$ is small next to $n$, and it climbs faster as $p$ gets nearer to $n$. That suggests what
# the experiments should show.
#
# The reason is that one row's pull on the prediction for another is about $\sqrt{p}/n$ in size. The
# two pulls in a pair are equal, so their product is about $p/n^2$, and each row has $n$ partners.
# Adding rows weakens every tie, but adds ties almost as fast. Only the ratio of features to rows is
# left.
#
# ## Rows, features and folds
#
# From here we use the paper's plainer version of the same problem, with standard normal features
# and noise. First we vary the number of rows, for a few features and for many.

# %% tags=["hide-input"]
sizes, widths = [40, 100, 200, 400, 1600], [2, 10, 20]
grid_of_cases = {(p, n): LinearScenario(n, p) for p in widths for n in sizes}
by_shape = cvc.summarize_coverage(study(grid_of_cases, [cvc.naive_cv], n_simulations=n_each))
by_shape = by_shape.set_axis(pd.MultiIndex.from_tuples(grid_of_cases))

# %% tags=["hide-input"]
fig, ax = plots.figure("Misses climb as rows get scarce for the features", height=3.8)
for p, style in zip(widths, [":", "--", "-"], strict=True):
    plots.draw_misses(ax, by_shape.loc[p], f"{p} features", linestyle=style)
ax.legend(reverse=True, handlelength=3.5)
ax.set(xlabel="Rows (whiskers: one Monte Carlo error)", title="Level line: the promised 10%")
show(
    fig,
    "rows-and-features",
    "Three curves of misses fall toward 10% as rows grow. More features start higher.",
)


# %% tags=["remove-input"]
finding(
    "misses-shrink-with-n",
    "For a fixed number of features, more rows bring the naive interval's misses from over 30% to within three points of its promise.",
    by_shape.miss[20, 40] > 0.3 and abs(by_shape.miss[20, 1600] - 0.1) < 0.03,
    f"With 20 features it misses {miss_rate(by_shape.loc[20, 40])} of the time at 40 rows, and {miss_rate(by_shape.loc[20, 1600])} at 1,600. "
    f"With 2 features and 40 rows it misses {miss_rate(by_shape.loc[2, 40])}.",
)

# %% [markdown]
# The first of those figures is the alarming case that the digest imagines, a 90% interval that
# covers only about six times in ten. It is an extreme one, with barely two rows to a coefficient.
# The last is a reminder that a small sample has a problem of its own even when features are few.
# That one comes largely from skewed losses, and only partly from correlation.
#
# Could a different number of folds help? With more folds each model trains on more rows, and is
# more like the final one. But the double duty remains: every row still helps to predict nearly
# every other. We try 2, 5, 10 and 25 folds, and leave-one-out, on the same data sets.

# %%
fold_counts = [2, 5, 10, 25, 100]
methods = {k: partial(cvc.naive_cv, n_folds=k) for k in fold_counts}
by_folds = cvc.summarize_coverage(study(LinearScenario(100, 20), methods, n_simulations=2 * n_each))

# %% tags=["hide-input"]
fig, ax = plots.figure("More folds move the misses from one side to the other", height=3.6)
plots.draw_misses(ax, by_folds, "All misses")
ax.plot(
    fold_counts, by_folds.above, "^--", color=COLORS["truth"], linewidth=1.3, label="Truth above"
)
ax.plot(
    fold_counts, by_folds.below, "v:", color=COLORS["limit"], linewidth=1.3, label="Truth below"
)
ax.set(xlabel="Folds, for 100 rows and 20 features", title="Level line: the promised 10%")
plots.label_ends(ax)
show(fig, "folds", "Total misses stay well above 10% for every number of folds.")

# %% tags=["remove-input"]
finding(
    "folds-no-cure",
    "No number of folds that we tried brings the naive 90% interval's misses under 15%.",
    by_folds.miss.min() > 0.15,
    f"With 100 rows and 20 features, it misses {miss_rate(by_folds.loc[5])} of the time with 5 folds, {miss_rate(by_folds.loc[10])} with 10, and {miss_rate(by_folds.loc[100])} with "
    f"leave-one-out. With 2 folds it misses {miss_rate(by_folds.loc[2])}.",
)

# %% [markdown]
# With few folds the models train on much less data than the final one, so the estimate is
# pessimistic and the truth tends to fall below it. With many folds that pessimism goes, and with it
# the cushion that it gave on the dangerous side.
#
# ## How often is the bank wrongly told yes?
#
# The bank hears yes when the interval's upper end is under its limit. A yes is *wrong* when the
# true error is over the limit. A wrong yes needs a miss above, so an honest 90% interval would give
# one at most 5% of the time, wherever the limit was set.
#
# The risk depends on the limit. If the limit is far below the true error, even a bad interval says
# no. If it is far above, yes is the right answer. The danger lies in between, so we try every
# limit.

# %%
limits = np.linspace(0.8, 1.4, 61) * noise_sd


def wrong_yes(runs, limit):
    return (runs.high <= limit) & (runs.true_error > limit)


risk = np.array([wrong_yes(runs, limit).mean() for limit in limits])
worst_limit = limits[risk.argmax()]

# %% tags=["hide-input"]
fig, ax = plots.figure(
    f"At the worst limit, {risk.max():.1%} of data sets give a wrong yes", height=3.4
)
error = np.sqrt(risk * (1 - risk) / n_simulations)
ax.fill_between(limits, risk - error, risk + error, color=COLORS["naive"], alpha=0.2, linewidth=0)
ax.plot(limits, risk, color=COLORS["naive"])
ax.axvline(bank_limit, color=COLORS["limit"], linestyle="--", linewidth=1)
plots.label(
    ax, bank_limit, 0.9 * risk.max(), "The bank's\nlimit", "limit", xytext=(-5, 0), ha="right"
)
ax.set(
    xlabel="Limit on the RMSE (thousands of dollars)",
    ylabel="Wrong yes",
    title="Shading: one Monte Carlo error",
)
plots.thousands(ax.xaxis)
plots.percent(ax.yaxis)
show(
    fig,
    "wrong-yes",
    "The chance of a wrong yes rises to a peak for limits near the typical true error.",
)

# %% tags=["remove-input"]
just_over = runs.high < runs.true_error
say(f"""
    At the bank's own limit of {dollars(bank_limit)}, it is told yes {rate(runs.high <= bank_limit)} of the time, and wrongly told yes
    {rate(wrong_yes(runs, bank_limit))} of the time. The models' true errors average {dollars(runs.true_error.mean())}. The riskiest
    limit is about {dollars(worst_limit)}, where a wrong yes comes {rate(wrong_yes(runs, worst_limit))} of the time.
""")
finding(
    "bank-misled",
    "On farms with many features, the naive interval's upper end is too low about twice as often as promised.",
    round(just_over.mean() / 0.05) == 2,
    f"The true error exceeds it in {rate(just_over)} of data sets, where 5% is promised. In those data sets it does so by "
    f"{dollars((runs.true_error - runs.high)[just_over].mean())} on average.",
)

# %% [markdown]
# A peak near 5% would not clear the naive interval. A wrong yes at one fixed limit is rarer than a
# miss above, because the limit has to fall in the gap between the upper end and the truth. That is
# less comfort than it seems. Limits are often agreed after the numbers are known, and a limit set
# at our own upper end turns every miss above into a broken promise.
#
# If correlation between folds is the trouble, why not do without folds, and test once on rows that
# we never train on? [Data splitting with refit](data_splitting.ipynb) tries that.
#
# ## In practice
#
# - Count your rows for each feature. With five rows to a feature, expect a naive 90% interval to
#   miss about twice as often as it should.
# - Do not expect more folds, or the spread between the folds' scores, to reveal the missing
#   variance. The folds err together.
# - Check the upper side by itself, since that is where a promise gets broken.
#
# ## Check yourself

# %% [markdown] tags=["question"]
# The folds share no rows. Why are their losses correlated?
#
# - [ ] Because the rows were not shuffled
#   - Our rows are independent draws, and the correlation is there in any order.
# - [x] Because each fold's rows help to train the other folds' models
#   - When two rows sway each other's predictions, their losses rise and fall together.
# - [ ] Because the features are correlated
#   - The features can be independent. It is the fitting that ties the rows together.

# %% [markdown] tags=["question"]
# Which study has more to fear from the naive interval?
#
# - [ ] 200 rows and 4 features
#   - With fifty rows to a feature, one row has little sway over the prediction for another.
# - [x] 2,000 rows and 400 features
#   - The inflation depends on features per row, and here that is ten times as large. The extra rows
#     do not make up for it.
# - [ ] They are about equal
#   - The sample size alone is the wrong thing to look at. Compare the rows for each feature.

# %% [markdown] tags=["question"]
# Would leave-one-out remove the problem?
#
# - [ ] Yes, since each model lacks only one row
#   - That removes the pessimism of training on fewer rows. Every row still helps to predict every
#     other.
# - [ ] No, since one test row is too few for a fold
#   - The losses of all the folds are pooled, so the size of one fold is not the trouble.
# - [x] No, and it moves the misses to the dangerous side
#   - The correlation stays, and the pessimism that cushioned the upper end goes.

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"]
# **1. Think.** A common habit is to take the ten fold scores from `cross_val_score`, and use their
# standard deviation over $\sqrt{10}$ as the standard error. Does that avoid the problem?

# %% [markdown] tags=["solution"]
# No. It assumes that the fold scores are independent, and we saw that they are positively
# correlated. Whatever moves all ten together leaves their spread unchanged, so it is invisible to
# this formula too.

# %% [markdown] tags=["exercise"]
# **2. Change a parameter.** Run `study` on farms with 5 features, `Farmland(n_farms, noise_sd, 5)`,
# with 500 simulations. What share of naive intervals miss?

# %% tags=["solution"]
fewer = study(Farmland(n_farms, noise_sd, 5), [cvc.naive_cv], n_simulations=500)
answer((fewer.below | fewer.above).mean())

# %% tags=["solution", "remove-input"]
say(f"""
    With {n_features} features the rate was {rate(missed)}. Fewer features weaken the ties between
    the losses, so the rate comes down toward 10%. It need not get there, since the losses are still
    skewed.
""")

# %% [markdown] tags=["exercise"]
# **3. Code.** In `runs`, divide each estimate's distance from its true error by its
# `standard_error`. What is the standard deviation of these ratios? It would be 1 if the standard
# errors were right.

# %% tags=["solution"]
answer(((runs.estimate - runs.true_error) / runs.standard_error).std())

# %% [markdown] tags=["solution"]
# A value over 1 means that the estimates stray further from the truth than their standard errors
# say. The correlation between losses accounts for part of the excess. The rest is the true error's
# own variation, and the noise in the standard error itself.
