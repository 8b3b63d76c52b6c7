# %% [markdown]
# # The nested-CV fix
#
# > **The naive formula understates how far cross-validation can be from the truth. With only one
# > set of sales, can we measure how far it really is?**
#
# We can, by staging a rehearsal. Hide one fold, cross-validate on the rest as if they were all we
# had, and then use the hidden fold to see how wrong that estimate was. Many such rehearsals show
# how wrong cross-validation tends to be. This is the paper's *nested cross-validation*. It gives a
# wider interval that misses about as often as it should, and it takes thousands of fits.

# %% tags=["parameters"]
n_farms = 100
noise_sd = 350_000.0  # dollars
bank_limit = 350_000.0  # dollars
seed = 18
n_simulations = 600
n_repeats = 50  # within the coverage study; the paper uses 200
n_seeds = 40

# %% tags=["hide-input"]
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import norm
from sklearn.linear_model import LinearRegression

import cvcompanion as cvc
from cvcompanion import plots
from cvcompanion.notebook import answer, finding, say, show
from cvcompanion.plots import COLORS, dollars, rate
from cvcompanion.simulation import Farmland, kent_sample

# %% [markdown]
# ## A rehearsal
#
# What we want to know is the mean squared error of the CV estimate,
# $\mathrm{MSE} = \mathbb{E}(\bar e - \mathrm{Err}_{XY})^2$. Its square root is the standard error
# that the interval should have used. It includes everything that [the naive
# formula](naive_misses.ipynb) leaves out, the correlation between losses and the luck of our own
# model alike, and we need no theory of where they come from.
#
# If we knew the true error, we could simply subtract. We do not, but [data
# splitting](data_splitting.ipynb) gives us an honest, noisy measurement of it. So set one of the
# $K$ folds aside, as the *outer* fold. On the other folds do two things:
#
# - Run an ordinary cross-validation, the *inner* one. Call its held-out losses $e_\text{in}$. Their
#   mean is the estimate that we would have reported, had those rows been all our data.
# - Fit one model to all those rows, and test it on the outer fold. Call these losses
#   $e_\text{out}$. Their mean is an unbiased measurement of that model's true error.

# %% tags=["hide-input"]
fig, ax = plots.figure(
    "One rehearsal: an inner CV makes an estimate, and the outer fold checks it", height=3.9
)
roles = {
    "train": (COLORS["band"], "black"),
    "test": (COLORS["naive"], "white"),
    "check": (COLORS["nested"], "white"),
    "hidden": ("white", COLORS["limit"]),
}
for row in range(5):
    y = -row - 0.6 * (row == 4)
    for fold in range(5):
        role = (
            ("check" if row == 4 else "hidden") if fold == 4 else "test" if fold == row else "train"
        )
        ax.barh(
            y,
            0.94,
            0.82,
            left=fold - 0.47,
            color=roles[role][0],
            edgecolor=COLORS["data"],
            linewidth=0.5,
        )
        ax.text(fold, y, role, color=roles[role][1], ha="center", va="center")
ax.plot([4.6, 4.6], [0.4, -3.4], color=COLORS["naive"])
plots.label(ax, 4.6, -1.5, "Inner CV:\nthe estimate", "naive")
plots.label(ax, 4.6, -4.6, "Outer test:\nthe check", "nested")
ax.set(
    xticks=range(5),
    xticklabels=[f"Fold {k + 1}" for k in range(5)],
    yticks=[],
    ylabel="One fit to a row",
)
ax.tick_params(length=0)
ax.spines[:].set_visible(False)
show(
    fig,
    "diagram",
    "A grid of five fits by five folds. Four inner fits each test one fold and ignore the last. The fifth trains on four and is checked on the last.",
)

# %% [markdown]
# The squared gap between estimate and check is
#
# $$a = (\bar e_\text{in} - \bar e_\text{out})^2 .$$
#
# It is too large for our purpose, because the check has noise of its own: it is a mean of only $m$
# losses. But those losses are independent, so for once the naive formula is right, and tells us how
# much to take off:
#
# $$b = \mathrm{Var}(e_\text{out}) / m .$$
#
# The check's noise is independent of the estimate, so the two squared errors add, and $a - b$ is an
# unbiased estimate of the MSE that we are after. One rehearsal is hopelessly noisy, and $a - b$ is
# often negative. So we let each fold take its turn outside, reshuffle, repeat, and average.
#
# ## The algorithm in twenty lines
#
# Three adjustments complete the method.
#
# 1. **Rescale.** The rehearsal used only $(K-1)/K$ of the rows, and a mean squared error falls
#    roughly in proportion to the rows. So we multiply by $(K-1)/K$.
# 2. **Clamp.** The average can still come out absurd. We keep the standard error between the naive
#    one and $\sqrt{K}$ times that, which is what we would get if the data were worth only a single
#    fold.
# 3. **Recentre.** The inner models train on $K-2$ folds and the outer ones on $K-1$. The drop in
#    error from one to the other shows what more rows are worth, and we carry it forward to all $K$.
#    If the excess error falls like one over the rows, the remaining step is worth $(K-2)/K$ of that
#    drop. So we take $1 + (K-2)/K$ drops off the inner mean.

# %%
farmland = Farmland(n_farms, noise_sd, n_features=min(20, n_farms // 4))
sales = farmland.draw(seed)
X, y, K = sales.X, sales.y / noise_sd, 5  # prices in units of the noise keep the numbers readable


def losses(train, test):
    return (y[test] - LinearRegression().fit(X[train], y[train]).predict(X[test])) ** 2


def rehearse(folds, k):
    e_in = np.concatenate(
        [losses((folds != k) & (folds != j), folds == j) for j in range(K) if j != k]
    )
    e_out = losses(folds != k, folds == k)
    return e_in, e_out, (e_in.mean() - e_out.mean()) ** 2, e_out.var(ddof=1) / len(e_out)


def summarise(rehearsals):
    e_in, e_out, a, b = zip(*rehearsals, strict=True)
    e_in, e_out = np.concatenate(e_in), np.concatenate(e_out)
    naive = e_in.std(ddof=1) / np.sqrt(n_farms)
    mse = (K - 1) / K * np.mean(np.subtract(a, b))
    standard_error = np.clip(np.sqrt(max(mse, 0)), naive, np.sqrt(K) * naive)
    return e_in.mean() - (1 + (K - 2) / K) * (e_in.mean() - e_out.mean()), standard_error, naive


# %%
rng = np.random.default_rng(seed)
shuffles = [rng.permutation(n_farms) % K for _ in range(8)]
rehearsals = [rehearse(folds, k) for folds in shuffles for k in range(K)]
package = cvc.nested_cv(LinearRegression(), X, y, folds=shuffles)
print("By hand: estimate {:.6f}, standard error {:.6f}".format(*summarise(rehearsals)))
print(f"Package: estimate {package.estimate:.6f}, standard error {package.standard_error:.6f}")

# %% [markdown]
# The package saves nearly half of the work, by noticing that the fit without folds 1 and 2 serves
# both when fold 1 is outside and when fold 2 is. A repetition then takes $K(K+1)/2$ fits. For a
# classifier scored by its share of wrong calls, the *zero-one loss*, it also builds the interval on
# an arcsine scale, as the authors do, where a proportion's variance does not depend on its size.
#
# Below are those rehearsals. On the website you can step through them fit by fit, see which farms
# each model learns from and is tested on, and watch how slowly the average settles.

# %% tags=["hide-input"]
steps = []
for count, (e_in, e_out, a, b) in enumerate(rehearsals, start=1):
    estimate, standard_error, naive = summarise(rehearsals[:count])
    mean_gap = np.mean([each[2] - each[3] for each in rehearsals[:count]])
    values = {
        "inner": e_in.mean(),
        "outer": e_out.mean(),
        "a": a,
        "b": b,
        "mean": mean_gap,
        "estimate": estimate,
        "se": standard_error,
        "naive": naive,
        "unclamped": np.sqrt(max((K - 1) / K * mean_gap, 0)),
    }
    shuffle, k = divmod(count - 1, K)
    by_fold = np.split(e_in.round(2), np.delete(np.bincount(shuffles[shuffle]), k).cumsum()[:-1])
    by_fold.insert(k, e_out.round(2))
    steps.append({key: round(float(v), 4) for key, v in values.items()} | {"losses": by_fold})
table = pd.DataFrame(steps, index=range(1, len(steps) + 1))
fig, ax = plots.figure("Single rehearsals are wild; only their average means anything", height=3.6)
ax.bar(table.index, table.a - table.b, color=COLORS["data"])
ax.plot(table.index, table["mean"], color=COLORS["nested"], label="Running\nmean")
ax.axhline(0, color=COLORS["truth"], linewidth=1)
ax.set(xlabel="Rehearsal", ylabel="Squared gap less the check’s\nnoise (noise variance = 1)")
plots.label_ends(ax)
alt = "Bars of a minus b jump above and below zero, while their running mean steadies."
show(fig, "rehearsals", alt, widget="steps", data={"folds": K, "steps": steps})

# %% [markdown]
# ## Does it work?
#
# We run a coverage study on the same farms, now with ten folds. For company we add the naive
# interval, the holdout judged against the refitted model, and two older repairs by Nadeau and
# Bengio. Their *corrected t* averages many random splits, and widens the standard error by a fixed
# allowance for the overlap between training sets. Their *conservative z* repeats the estimate in
# two separate halves of the data, and takes the standard error from how much the halves disagree.
# In the table, misses are in percent, and the width is the interval's mean width in thousands of
# dollars.

# %%
methods = [
    cvc.naive_cv,
    cvc.holdout,
    cvc.corrected_t,
    cvc.conservative_z,
    partial(cvc.nested_cv, n_repeats=n_repeats),
]
runs = cvc.coverage_study(
    farmland, methods, n_simulations=n_simulations, confidence_level=0.9, rng=seed, n_jobs=-1
)
summary = cvc.summarize_coverage(runs)
plots.coverage_table(summary, "width", unit=1000, spec=".0f")

# %% tags=["hide-input"]
first = runs[runs.simulation < 100]
fig, axes = plots.figure(
    "On the same data sets, nested CV's wider intervals miss less often",
    height=4.6,
    rows=2,
    sharey=True,
)
for ax, method in zip(axes, ["naive_cv", "nested_cv"], strict=True):
    plots.draw_intervals(ax, first, method)
    plots.thousands(ax.yaxis)
fig.supylabel("Interval − true RMSE\n(thousands of dollars)")
axes[1].set_xlabel("Data sets, in order of their estimate's error")
show(
    fig,
    "hundred",
    "Two rows of 90% intervals around a line for the truth. Coloured ones miss it, and the nested row has fewer of them.",
)

# %% tags=["remove-input"]
naive, nested = (runs[runs.method == name] for name in ["naive_cv", "nested_cv"])
widening = summary.width.nested_cv / summary.width.naive_cv
finding(
    "nested-covers",
    "On farms with many features, nested CV brings the total misses within the promise.",
    summary.miss.nested_cv <= 0.1 < summary.miss.naive_cv,
    f"It missed {rate(nested.below | nested.above)} of the time, where the naive interval missed {rate(naive.below | naive.above)}. Its intervals were "
    f"{widening:.2f} times as wide.",
)
finding(
    "nested-lopsided",
    "On farms with many features, nested CV misses above more than twice as often as below.",
    summary.above.nested_cv > 2 * summary.below.nested_cv,
    f"The truth lay above the interval {rate(nested.above)} of the time, and below it {rate(nested.below)}.",
)

# %% [markdown]
# Nested CV repairs the size of the standard error. It leaves the interval symmetric on the scale of
# the loss, so it does nothing about skew: a lucky sample still gets an interval that is both low
# and narrow. The older repairs are cheaper, and the table shows what they give up. The corrected t
# uses the same allowance whatever the model, and the conservative z measures the noise of a data
# set half the size of ours. With many features, half a data set is very much noisier than a whole
# one, so it earns its name.
#
# ## How many repetitions?
#
# Each $a - b$ is a difference of two noisy numbers, and is mostly noise. With too few repetitions
# the interval's width depends on the random seed, and two analysts with the same data would tell
# the bank different things. To see how much, we keep one set of sales and change only the seed.

# %% tags=["hide-input"]
repeat_counts = [2, 10, 50, 200, 800]
widths = pd.DataFrame(index=range(n_seeds), columns=repeat_counts, dtype=float)
for count in repeat_counts:
    for other_seed in range(n_seeds):
        options = {"loss": "rmse", "confidence_level": 0.9, "n_repeats": count, "rng": other_seed}
        interval = cvc.nested_cv(LinearRegression(), sales.X, sales.y, **options)
        widths.loc[other_seed, count] = interval.high - interval.low
unsteadiness = widths.std() / widths.mean()

# %% tags=["hide-input"]
fig, ax = plots.figure(
    "With more repetitions the width settles; it does not shrink away", height=3.5
)
for count in repeat_counts:
    ax.scatter(
        count * np.geomspace(0.85, 1.18, n_seeds), widths[count], s=10, color=COLORS["nested"]
    )
ax.set(
    xlabel="Repetitions (one dot to a seed)", ylabel="Width (thousands of dollars)", ylim=(0, None)
)
plots.log_axis(ax, repeat_counts)
plots.thousands(ax.yaxis)
show(
    fig,
    "repetitions",
    "Widths from different seeds scatter widely at two repetitions, and gather at one value by several hundred.",
)

# %% tags=["remove-input"]
finding(
    "nested-repetitions",
    "It takes hundreds of repetitions to steady nested CV's width to within a tenth.",
    unsteadiness[50] > 0.1 >= unsteadiness[[200, 800]].min(),
    f"Over {n_seeds} seeds, the width's standard deviation is {unsteadiness[10]:.0%} of its mean at 10 repetitions, {unsteadiness[50]:.0%} at 50 and "
    f"{unsteadiness[200]:.0%} at 200.",
)

# %% [markdown]
# The paper uses 200 repetitions of ten folds, which is 11,000 fits. For linear and logistic models
# the package takes a shortcut that gives the same predictions, and the wait is a fraction of a
# second. For a model that takes one second to fit, it is three hours.
#
# ## Not the other nested CV
#
# The name was already taken. What most people call nested cross-validation is a way to evaluate a
# model that has settings to tune. Both have a loop inside a loop, and there the likeness ends.
#
# | | Nested CV for tuning | Nested CV in this book |
# |---|---|---|
# | The inner loop | chooses a setting | rehearses an estimate |
# | The outer loop | scores the tuned model | checks that estimate |
# | The result | a point estimate | a standard error |
# | It guards against | optimism from tuning | an interval that is too narrow |
#
# They can be combined. A `GridSearchCV` is itself a recipe, and can be handed to any function in
# this package; see [Choosing, tuning and comparing models](choosing_models.ipynb).
#
# ## Back to the bank
#
# We return to the sales of [the first chapter](farmland.ipynb), with acreage as the only feature.
# The bank wants an upper bound, so we ask for just that. A one-sided 95% bound is the same number
# as the upper end of a two-sided 90% interval.

# %%
acres, price = kent_sample(n_farms, noise_sd, seed)
one_feature = Farmland(n_farms, noise_sd)
bound = cvc.nested_cv(
    one_feature.estimator, acres, price, loss="rmse", alternative="less", rng=seed
)
bound

# %% tags=["remove-input"]
truth = one_feature.error_of(one_feature.estimator.fit(acres, price))
plain = cvc.naive_cv(one_feature.estimator, acres, price, loss="rmse", alternative="less", rng=seed)
say(f"""
    The bound is {dollars(bound.high)} and the limit {dollars(bank_limit)}, so the bank hears {"yes" if bound.high <= bank_limit else "no"}. The true error is {dollars(truth)}, which is
    {"above" if truth > bound.high else "within"} the bound.
""")
finding(
    "nested-one-feature",
    "With one feature, nested CV moves the bound by under 4%.",
    abs(bound.high / plain.high - 1) < 0.04,
    f"The naive bound from ten shuffled folds is {dollars(plain.high)}.",
)

# %% [markdown]
# A small change is what we should expect, and it leaves us open to a wrong yes. The naive bound
# differs from the first chapter's only because the folds do: near a limit, a reshuffle can change
# the answer. With one feature there is hardly any correlation between losses for the rehearsals to
# find, and a rehearsal staged inside a lucky sample shares its luck. No method can see what is not
# in the data. What a method can do is allow for the way in which lucky samples tend to mislead, and
# that is the subject of [Which interval should I use?](which_interval.ipynb)
#
# ## In practice
#
# - Use nested CV when you want the published method, and can afford thousands of fits.
# - Keep the 200 repetitions. If you must cut them, run two seeds and see whether the widths agree.
# - Expect a large correction when features are many for the rows, and little otherwise.
# - With skewed losses, do not take its upper end at face value.
#
# ## Check yourself

# %% [markdown] tags=["question"]
# In one rehearsal, what stands in for the true error?
#
# - [ ] The mean of the inner losses
#   - That is the estimate under test. It plays the part of the CV score that we would have
#     reported.
# - [x] The mean loss on the outer fold
#   - The model never saw those rows, so their mean is an unbiased, if noisy, measurement of its
#     true error.
# - [ ] The training error
#   - That is biased low, and the method never uses it.

# %% [markdown] tags=["question"]
# One rehearsal gives a negative $a - b$. What does that mean?
#
# - [ ] There is a bug, since a squared error cannot be negative
#   - The MSE cannot be. An unbiased estimate of it can.
# - [ ] The naive interval is too wide
#   - One rehearsal is far too noisy to show that.
# - [x] The check happened to land near the estimate
#   - It landed nearer than its own noise would usually allow. Such values must stay in, or the
#     average would be too high.

# %% [markdown] tags=["question"]
# We raise the repetitions from 200 to 20,000. What happens to the interval?
#
# - [x] Its width stops depending on the seed
#   - Repetitions measure the standard error more exactly. They do not reduce it.
# - [ ] It becomes ten times narrower
#   - Only new rows can narrow it. Every repetition reuses the same sales.
# - [ ] It stops missing above more often than below
#   - That comes from skew, and the interval is symmetric however many times we repeat.

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"]
# **1. Think.** What would happen to the interval if we forgot to subtract $b$? Would using more
# folds make that better or worse?

# %% [markdown] tags=["solution"]
# It would be far too wide, since $a$ is mostly the noise of the check. More folds make it worse.
# The outer fold has $n/K$ rows, so $b$ is about $K$ times the naive variance of the whole estimate.

# %% [markdown] tags=["exercise"]
# **2. Change a parameter.** How many fits does `nested_cv` make with five folds and 200
# repetitions? Work it out, then check with `n_fits`.

# %% tags=["solution"]
answer(cvc.nested_cv(LinearRegression(), X, y, n_folds=5, rng=seed).n_fits)

# %% [markdown] tags=["solution"]
# A repetition needs one fit without each fold and one without each pair of folds, which is $5 + 10
# = 15$. The count grows with the square of the folds, so ten folds take 55.

# %% [markdown] tags=["exercise"]
# **3. Code.** From `rehearsals`, compute the half-width of a 90% interval with $b$ left out and no
# clamp: rescale the mean of $a$, take the root, and multiply by the normal quantile.

# %% tags=["solution"]
mean_a = np.mean([a for _, _, a, _ in rehearsals])
answer(norm.isf(0.05) * np.sqrt((K - 1) / K * mean_a))

# %% tags=["solution", "remove-input"]
say(f"""
    With $b$ taken off and the clamp, the half-width is {
    norm.isf(0.05)
    * package.standard_error:.3f}. The rest is the noise of checking against one small fold, which has
    nothing to do with how far our estimate is from the truth.
""")
