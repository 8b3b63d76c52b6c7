# %% [markdown]
# # Expected against conditional error
#
# > **If our sample happened to give us a worse model than usual, would cross-validation warn us?**
#
# You would hope so, since it is computed from that very sample. A well-known experiment says that
# it would not. Cross-validation comes out about right on average over samples, but from one sample
# to the next it does not follow the error of the model in hand. If anything it leans the other way.

# %% tags=["parameters"]
seed = 18
n_training_sets = 100
n_rows = 80

# %% tags=["hide-input"]
from itertools import combinations
from math import comb, factorial

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression

from cvcompanion import plots
from cvcompanion.notebook import answer, finding, say, show
from cvcompanion.plots import COLORS
from cvcompanion.simulation.best_subset import best_subsets

# %% [markdown]
# ## The experiment
#
# We leave the farms for a chapter, to rerun Section 7.12 of *The Elements of Statistical Learning*
# ([Hastie, Tibshirani and Friedman](../book/bibliography.md)), where this doubt was raised a dozen
# years before the paper. The experiment is theirs. The code, the random draws and the figures are
# ours.
#
# Recall the two errors at stake. The *conditional error*, $\mathrm{Err}_{XY}$, belongs to the model
# fitted to one training set. The *expected error*, $\mathrm{Err}$, is its average over training
# sets.
#
# Each row has 20 features, independent and uniform between 0 and 1. The response is 1 if the first
# ten features add up to more than 5, and 0 otherwise. The other ten features are decoys. There is
# no noise, but we will fit a linear model with squared-error loss, and no straight line can
# reproduce a step. What the line cannot capture acts much as noise would.


# %%
def draw(rng, n=n_rows):
    X = rng.uniform(size=(n, 20))
    return X, (X[:, :10].sum(axis=1) > 5).astype(float)


rng = np.random.default_rng(seed)
training_sets = [draw(rng) for _ in range(n_training_sets)]

# %% [markdown]
# The recipe is *best-subset regression*. For a given size, say three, it fits least squares to
# every set of three features, and keeps the set that fits the training rows best. Each size from 1
# to 20 is a different recipe. Small sizes leave out features that matter, and large sizes let in
# decoys, so the best should be near ten. Here it is for size three, by brute force.

# %%
X, y = training_sets[0]


def residual_sum(columns):
    features = np.column_stack([np.ones(len(X)), X[:, columns]])
    return np.linalg.lstsq(features, y)[1][0]


by_brute_force = min(map(list, combinations(range(20), 3)), key=residual_sum)
intercepts, slopes = best_subsets(X, y)
print("Brute force:", by_brute_force, " Package:", np.flatnonzero(slopes[:, 3]).tolist())

# %% [markdown]
# Over all sizes there are more than a million subsets, and we shall need to search them thousands
# of times. `best_subsets` gets the same answers without visiting most of them. Dropping a feature
# can never improve the fit, so once a set fits worse than a smaller set that we have already seen,
# many of its subsets can be passed over together. The search is exact. It returns one column of
# slopes for each size.
#
# ## The true error, exactly
#
# For a linear model with intercept $b_0$ and slopes $b_j$, the conditional error has a closed form.
# The response has mean $1/2$ and variance $1/4$, each feature has mean $1/2$ and variance $1/12$,
# and each of the ten real features has the same covariance $c$ with the response. Expanding the
# square gives
#
# $$\begin{aligned} \mathrm{Err}_{XY} = \tfrac14
#   &+ \big(b_0 + \tfrac12 \textstyle\sum_j b_j - \tfrac12\big)^2 \\
#   &+ \tfrac1{12} \textstyle\sum_j b_j^2 - 2c \sum_{j \le 10} b_j . \end{aligned}$$
#
# The constant $c$ comes from the distribution of a sum of ten uniform numbers. We check the formula
# against a large test set.

# %%
c = sum((-1) ** k * comb(10, k) * (5 - k) ** 11 for k in range(6)) / factorial(11) / 10


def conditional_error(intercepts, slopes):
    offset = intercepts + slopes.sum(axis=0) / 2 - 0.5
    return 0.25 + offset**2 + (slopes**2).sum(axis=0) / 12 - 2 * c * slopes[:10].sum(axis=0)


X_new, y_new = draw(rng, 400_000)
measured = np.mean((y_new - intercepts[10] - X_new @ slopes[:, 10]) ** 2)
print(f"Size 10. Exact: {conditional_error(intercepts, slopes)[10]:.4f}  Measured: {measured:.4f}")

# %% [markdown]
# ## Two kinds of cross-validation
#
# We compare 10-fold CV with *leave-one-out*, in which every row is a fold of its own. Leave-one-out
# looks like the ideal way to learn about our own model. Each of its fits uses all the rows but one,
# so each is very nearly the model that we will deliver.
#
# The search for the best subset is part of the recipe, so it is repeated inside every fold, on the
# training rows alone. Choosing the subset once from all the rows, and cross-validating only the
# final regression, would let the held-out rows vote on their own features. [Choosing, tuning and
# comparing models](choosing_models.ipynb) shows how badly that can go.


# %%
def cross_validate(X, y, n_folds):
    folds = np.arange(len(y)) % n_folds  # the rows are already in random order
    losses = np.empty((len(y), 21))
    for fold in range(n_folds):
        out = folds == fold
        intercepts, slopes = best_subsets(X[~out], y[~out])
        losses[out] = (y[out, None] - intercepts - X[out] @ slopes) ** 2
    return losses.mean(axis=0)


truth = np.array([conditional_error(*best_subsets(X, y)) for X, y in training_sets])
ten_fold = np.array([cross_validate(X, y, 10) for X, y in training_sets])
leave_one_out = np.array([cross_validate(X, y, n_rows) for X, y in training_sets])
expected = truth.mean(axis=0)

# %% tags=["remove-input"]
say(f"""
    That was {n_training_sets * (1 + 10 + n_rows):,} exact searches, on {n_training_sets} training sets of {n_rows}
    rows. Each training set gives three curves over subset size: its true error, and two estimates of it. The figure,
    our version of the first three panels of their Figure 7.14, draws one thin line for each training set.
""")

# %% tags=["hide-input"]
sizes = np.arange(1, 21)
estimates = {"10-fold CV": ten_fold, "Leave-one-out": leave_one_out}
title = "The estimates scatter more widely than the errors that they estimate"
fig, axes = plots.figure(title, height=7, rows=3, sharex=True, sharey=True)
for ax, (name, curves) in zip(axes, {"Conditional error": truth, **estimates}.items(), strict=True):
    color = COLORS["data" if curves is truth else "naive"]
    ax.plot(sizes, curves[:, 1:].T, color=color, linewidth=0.5, alpha=0.3)
    ax.plot(sizes, expected[1:], color=COLORS["truth"])
    if curves is not truth:
        ax.plot(sizes, curves.mean(axis=0)[1:], "--", color=COLORS["truth"])
    key = "solid: its mean" if curves is truth else "dashed: its mean"
    ax.set(title=f"{name} ({key})", ylabel="Squared error", xticks=[1, 5, 10, 15, 20])
axes[-1].set_xlabel("Subset size")
show(
    fig,
    "curves",
    "Three bundles of curves over subset size. Both CV bundles are wider than the true one.",
)

# %% tags=["remove-input"]
bias = {
    name: (curves - truth)[:, 1:].mean(axis=1) / expected[1:].mean()
    for name, curves in estimates.items()
}
finding(
    "esl-unbiased",
    "For best-subset regression, 10-fold CV and leave-one-out are on average within 5% of the expected error.",
    all(abs(each.mean()) < 0.05 for each in bias.values()),
    f"Averaged over sizes, 10-fold CV is off by {plots.mean_of(100 * bias['10-fold CV'], '+.1f')}% and "
    f"leave-one-out by {plots.mean_of(100 * bias['Leave-one-out'], '+.1f')}%.",
)

# %% [markdown]
# We should expect 10-fold CV to run a little high, because its models learn from only nine tenths
# of the rows. The gap is widest where the error is still falling quickly with more data.
# Leave-one-out has almost none of that bias.
#
# ## Which error do they follow?
#
# Being right on average is a low bar. A stopped clock that always showed the expected error would
# clear it. To see whether cross-validation follows the model in hand, we measure how far each
# estimate lies from that training set's own conditional error, ignoring the sign. For comparison we
# measure how far it lies from the expected error, which is the same for every training set.

# %% tags=["hide-input"]
distance = {
    "Leave-one-out\nto conditional": np.abs(leave_one_out - truth),
    "10-fold to\nconditional": np.abs(ten_fold - truth),
    "10-fold to\nexpected": np.abs(ten_fold - expected),
}

# %% tags=["hide-input"]
fig, ax = plots.figure(
    "Cross-validation is nearer the expected error than the conditional one", height=4
)
for (name, gaps), style in zip(distance.items(), [":", "-", "--"], strict=True):
    color = COLORS["truth" if "expected" in name else "naive"]
    mean, error = gaps.mean(axis=0)[1:], gaps.std(axis=0)[1:] / np.sqrt(n_training_sets)
    ax.plot(sizes, mean, style, color=color, label=name.replace("\n", " "))
    ax.fill_between(sizes, mean - error, mean + error, color=color, alpha=0.12, linewidth=0)
ax.set(
    xlabel="Subset size", ylabel="Mean absolute distance", xticks=[1, 5, 10, 15, 20], ylim=(0, None)
)
ax.set_title("Shading: one Monte Carlo error", color=COLORS["limit"])
ax.legend(loc="upper right")
show(fig, "distances", "Mean distance from each estimate to each error, over subset size.")

# %% tags=["remove-input"]
loo_gap, ten_gap, ten_to_expected = (gaps[:, 1:].mean(axis=1) for gaps in distance.values())
finding(
    "esl-nearer-expected",
    "For best-subset regression, cross-validation lands nearer the expected error than the conditional error.",
    ten_to_expected.mean() < ten_gap.mean(),
    f"Averaged over sizes, 10-fold CV lies {plots.mean_of(ten_to_expected, '.4f')} from the first and "
    f"{plots.mean_of(ten_gap, '.4f')} from the second.",
)
finding(
    "esl-loo-no-better",
    "Leave-one-out follows the conditional error no better than 10-fold CV.",
    loo_gap.mean() > ten_gap.mean() - 2 * (loo_gap - ten_gap).std() / np.sqrt(n_training_sets),
    f"Its distance minus that of 10-fold CV is {plots.mean_of(loo_gap - ten_gap, '+.4f')}.",
)

# %% [markdown]
# So the ideal method is not ideal. Its models are nearly our model, but that was never the
# difficulty. The difficulty is that we have only these rows to test on, and they are the same rows
# that made our model what it is.
#
# Leave-one-out has a weakness of its own, too. Its fits are so alike that they nearly all choose
# the same subset, so whatever luck lay in that choice is repeated in every one of them. Ten folds
# disturb the search more, and average over more of the subsets that it might have found.
#
# ## The wrong way round
#
# The sharpest view comes from fixing a subset size and plotting each training set's estimate
# against its conditional error, as their Figure 7.15 does. If cross-validation could tell a good
# model from a bad one, the cloud would slope upward.

# %% tags=["hide-input"]
correlations = pd.DataFrame(
    {
        name: [np.corrcoef(curves[:, size], truth[:, size])[0, 1] for size in sizes]
        for name, curves in estimates.items()
    },
    index=sizes,
)
fig, axes = plots.figure("A worse model does not get a worse score", height=5.2, rows=2, columns=2)
for ax, size in zip(axes.flat, [1, 5, 10, 15], strict=True):
    ax.scatter(truth[:, size], leave_one_out[:, size], s=9, color=COLORS["naive"])
    ax.axvline(expected[size], color=COLORS["limit"], linewidth=1, linestyle=":")
    ax.axhline(expected[size], color=COLORS["limit"], linewidth=1, linestyle=":")
    r = f"{correlations['Leave-one-out'][size]:.2f}".replace("-", "−")
    ax.set_title(f"Size {size}: correlation {r}")
    ax.locator_params(nbins=3)
fig.supxlabel("Conditional error (dotted: expected error)")
fig.supylabel("Leave-one-out estimate")
show(
    fig,
    "scatter",
    "Four clouds of leave-one-out estimates against conditional error. None slopes clearly upward.",
)

# %% tags=["hide-input"]
negative = (correlations < 0).sum()
title = f"The correlation is negative at {negative['10-fold CV']} of 20 sizes for 10-fold CV"
fig, ax = plots.figure(title, height=3.4)
noise = 1 / np.sqrt(n_training_sets)
ax.axhspan(-noise, noise, color=COLORS["band"])
ax.axhline(0, color=COLORS["limit"], linewidth=1)
for name, style in zip(estimates, ["-", ":"], strict=True):
    ax.plot(sizes, correlations[name], style, color=COLORS["naive"], label=name)
ax.set(
    xlabel="Subset size", ylabel="Correlation with\nconditional error", xticks=[1, 5, 10, 15, 20]
)
ax.set_title("Band: one Monte Carlo error around zero", color=COLORS["limit"])
plots.label_ends(ax)
show(
    fig,
    "correlations",
    "Correlation between each estimate and conditional error, over subset size.",
)

# %% tags=["remove-input"]
finding(
    "esl-negative",
    "For best-subset regression, the correlation between the CV estimate and the conditional error is mostly negative.",
    negative.min() > 10,
    f"It is below zero at {negative['10-fold CV']} of the 20 subset sizes for 10-fold CV and at "
    f"{negative['Leave-one-out']} for leave-one-out. Its mean over sizes is "
    f"{correlations['10-fold CV'].mean():.2f} and {correlations['Leave-one-out'].mean():.2f}; a single one has a "
    f"Monte Carlo error of about {noise:.2f}.",
)

# %% [markdown]
# How can a worse model get a better score? Here is one way, which is our own reading. Think of a
# training set in which a decoy happens to line up with the response. The search picks it, and the
# model is worse for that, since on new rows the decoy is only noise. But the coincidence is a
# property of the whole training set. Remove one fold and it is still there in the rest, so the
# search picks the decoy again. And it is there in the removed fold too, on average, so the decoy
# seems to predict it well. The very accident that harms the model flatters its score.
#
# Size 1 shows this most plainly, for there the model is a single feature and its slope. The ten
# real features are equally useful, so the search picks whichever looks strongest in this sample.
# The stronger it looks, the more its slope is exaggerated, and the worse the model does on new
# rows. But the stronger it looks, the more surely every fold picks it too, and is rewarded. When no
# feature stands out, the slope is nearer the truth, yet the folds disagree about which feature to
# take, and the score suffers. Around size 10 the relation is weakest. There a training set can go
# wrong in a way that its folds do feel, by failing to separate the real features from the decoys.
#
# Cross-validation does protect us from a model that memorises single rows, because a held-out row
# is never available to be memorised. What it cannot see is a way in which the sample as a whole is
# unlike the population. For that it would need to look at the population.
#
# This experiment has a search in it, and a model that cannot be exactly right, so one might suspect
# a quirk. [What cross-validation estimates](what_cv_estimates.ipynb) strips both away, and finds a
# theorem underneath.
#
# ## In practice
#
# - Read a CV score as a statement about your recipe on data like yours, more than about the one
#   model that you fitted.
# - Do not take an unusually good score as a sign that this particular fit came out well.
# - Leave-one-out is no cure. Five or ten folds cost far less, and follow the true error about as
#   well.
# - Repeat every data-driven step, a feature search included, inside each fold.
#
# ## Check yourself

# %% [markdown] tags=["question"]
# Our training set gets an unusually good CV score. What should we conclude about our model?
#
# - [ ] That it is better than this recipe's usual model
#   - That is the natural reading, and the experiment goes against it. The correlation is mostly
#     negative.
# - [x] Little: it may well be a worse model than usual
#   - An accident in the sample, such as a decoy that lines up with the response, can flatter the
#     score and harm the model.
# - [ ] That we have leaked the test rows
#   - Scores vary a great deal between honest samples. One good score is no evidence of a leak.

# %% [markdown] tags=["question"]
# Leave-one-out fits models that are almost the one we deliver. Why does it still not follow that
# model's error?
#
# - [x] It can test only on the rows that made the model
#   - Whatever is odd about the sample as a whole is in the held-out row too.
# - [ ] Its models train on too few rows
#   - They lack just one row, so there is almost no bias of that kind.
# - [ ] One test row is too few for a fold
#   - The losses of all the folds are pooled, so it tests on every row, as 10-fold CV does.

# %% [markdown] tags=["question"]
# Where does the search for the best subset belong?
#
# - [ ] Before cross-validation, on all the rows
#   - Then the held-out rows would vote on their own features, and the score would be too good.
# - [ ] After cross-validation
#   - We do search again for the final model. But the score must come from folds that each searched
#     too.
# - [x] Inside every fold
#   - The search is part of the recipe, and cross-validation scores only what it repeats.

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"]
# **1. Think.** If cross-validation does not follow the conditional error, is it useless for
# choosing the subset size?

# %% [markdown] tags=["solution"]
# No. To choose a size we need the shape of the curve, and the conditional curves all have much the
# same shape as the expected one. An estimate that follows the expected curve therefore points to a
# good size, even though it cannot say whether this training set's curve runs above or below the
# rest.

# %% [markdown] tags=["exercise"]
# **2. Change a parameter.** Run `cross_validate` with two folds on every training set. At size 10,
# what is the mean estimate divided by the expected error?

# %% tags=["solution"]
two_fold = np.array([cross_validate(X, y, 2) for X, y in training_sets])
answer(two_fold[:, 10].mean() / expected[10])

# %% [markdown] tags=["solution"]
# Each model of a two-fold CV learns from only half of the rows, and with so few it picks many
# decoys. So the estimate describes a much worse model than the one that we would deliver. This is
# the bias that ten folds keep small.

# %% [markdown] tags=["exercise"]
# **3. Code.** An oracle tells you which ten features matter. Fit least squares to those alone, in
# each training set. What is the mean conditional error? Compare it with `expected[10]`: the gap is
# the cost of having to search.

# %% tags=["solution"]
oracles = [LinearRegression().fit(X[:, :10], y) for X, y in training_sets]
with_oracle = np.mean([conditional_error(model.intercept_, model.coef_) for model in oracles])
answer(with_oracle)

# %% tags=["solution", "remove-input"]
say(f"""
    With the search, the expected error at size 10 is {expected[10]:.4f}. Having to find the
    features therefore costs {expected[10] - with_oracle:.4f}, or {
    expected[10] / with_oracle
    - 1:.0%} more error, since a decoy that gets in also pushes a real feature out.
""")
