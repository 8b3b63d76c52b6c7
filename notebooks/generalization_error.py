# %% [markdown]
# # Generalization error
#
# > **The bank asks for the error of our model. Is that one number?**
#
# It is three. There is the error of the model that we fitted, the error of models fitted to other
# prices for the same farms, and the error of models fitted to other farms altogether. The bank
# wants the first. Much confusion about cross-validation comes from sliding between them, so this
# chapter draws all three, and then asks why anyone should pay to know them.

# %% tags=["parameters"]
n_farms = 100
noise_sd = 350_000.0  # dollars
bank_limit = 350_000.0  # dollars
seed = 18
n_designs = 60  # sets of farms
n_responses = 40  # sets of prices for each

# %% tags=["hide-input"]
import numpy as np
from scipy.stats import norm
from sklearn.base import clone
from sklearn.linear_model import LinearRegression

import cvcompanion as cvc
from cvcompanion import plots
from cvcompanion.notebook import answer, finding, say, show
from cvcompanion.plots import COLORS, dollars, rate
from cvcompanion.simulation import Farmland, kent_sample
from cvcompanion.simulation.farmland import fair_price

# %% [markdown]
# ## The error of one model
#
# Write $X$ for the features of the $n$ farms in our data, with one column for each of $p$ features,
# and $Y$ for their prices. A *recipe*, such as "fit a quadratic by least squares", turns $X$ and
# $Y$ into a *model* $\hat f$, which is one particular curve. Keep those two words apart. In
# scikit-learn a recipe is an estimator before `fit`, and a model is the same object afterwards.
#
# Now a new farm comes along from the same source, with features $x$ and price $y$. The loss
# $\ell(y, \hat f(x))$ says how much our prediction costs. The model's *generalization error* is the
# average of that loss over all such farms, with the data, and so the model, held fixed:
#
# $$\mathrm{Err}_{XY} = \mathbb{E}\big[\, \ell(y, \hat f(x)) \mid X, Y \,\big].$$
#
# The subscript lists what is held fixed. This is the quantity that we call the *true error*
# throughout the book. It is a fact about the model that we deliver, and it is what the bank will
# experience as the loans go by. We can never observe it, except in a simulation.
#
# ## Two ways to have been unlucky
#
# Our model would have come out differently with different data, and data can differ in two ways.
# Imagine that the same farms had gone to auction on another day. $X$ is unchanged, $Y$ is drawn
# again, and we get another model with another true error. Averaging over all those days gives
#
# $$\mathrm{Err}_{X} = \mathbb{E}\big[\, \mathrm{Err}_{XY} \mid X \,\big].$$
#
# This measures how good a set of farms is to learn from. If ours are all of middling size, any
# curve that we fit will be a guess at the extremes, whatever the prices were. A set of feature
# values is called a *design*, as if someone had planned it.
#
# Or imagine that other farms had been sold altogether. Averaging over designs as well gives
#
# $$\mathrm{Err} = \mathbb{E}\big[\, \mathrm{Err}_{XY} \,\big],$$
#
# which no longer depends on our data at all. It is a property of the recipe and the sample size. It
# is the right thing to quote in a paper that compares two algorithms, and the wrong thing to quote
# to a bank that is about to use one model. $\mathrm{Err}_{XY}$ is also called the *conditional
# error*, and $\mathrm{Err}$ the *expected error*.
#
# The definitions translate directly into two nested loops. With a single feature the three errors
# are too close to draw, so here the farms have more columns: the acreage, its square, and some
# survey measurements that have no bearing on the price. The appraiser does not know that, and fits
# them all. We average squared errors, and take roots only for display.

# %%
n_features = min(20, n_farms // 4)
farmland = Farmland(n_farms, noise_sd, n_features, loss="squared_error")
rng = np.random.default_rng(seed)

err_xy = np.empty((n_designs, n_responses))
for design in range(n_designs):
    X = farmland.draw(rng).X
    for response in range(n_responses):
        Y = fair_price(X[:, 0]) + rng.normal(0, noise_sd, n_farms)
        err_xy[design, response] = farmland.error_of(LinearRegression().fit(X, Y))
err_x = err_xy.mean(axis=1)
err = err_x.mean()

# %% tags=["hide-input"]
fig, ax = plots.figure("Each model has its own error; averaging gives the other two", height=4)
shown = min(6, n_designs)
for design in range(shown):
    jitter = np.linspace(-0.22, 0.22, n_responses)
    ax.scatter(design + 1 + jitter, np.sqrt(err_xy[design]), s=11, color=COLORS["data"])
    ax.hlines(np.sqrt(err_x[design]), design + 0.68, design + 1.32, color=COLORS["truth"], lw=3)
ax.axhline(np.sqrt(err), color=COLORS["truth"], linestyle=":", linewidth=1.5)
ax.axhline(noise_sd, color=COLORS["limit"], linewidth=1)
ax.set_title(r"Dots: $\mathrm{Err}_{XY}$.  Bars: $\mathrm{Err}_X$.  Dotted line: $\mathrm{Err}$")
plots.label(ax, 0.6, noise_sd, "The noise, which no model can beat", "limit", xytext=(0, 9))
ax.set(
    xlabel=f"Set of {n_farms} farms, each with {n_responses} sets of prices",
    xticks=range(1, shown + 1),
)
ax.set_ylabel("True RMSE (thousands of dollars)")
plots.thousands(ax.yaxis)
show(
    fig,
    "three-errors",
    "Clouds of true errors for six designs, each design's mean, and the overall mean.",
)

# %% tags=["remove-input"]
within = err_xy.var(axis=1, ddof=1).mean()
between = max(err_x.var(ddof=1) - within / n_responses, 0)
low, high = np.sqrt(np.quantile(err_xy, [0.05, 0.95]))
finding(
    "three-errors-differ",
    "The true error varies from model to model, mostly because of the responses and not the design.",
    within > between,
    f"With {n_features} features, nine in ten of these models have a true RMSE between {dollars(low)} and "
    f"{dollars(high)}. Redrawing the prices accounts for about {within / (within + between):.0%} of the "
    "variance.",
)
say(f"""
    So $\\mathrm{{Err}}_X$ and $\\mathrm{{Err}}$ are close neighbours, and $\\mathrm{{Err}}_{{XY}}$ is the one
    that wanders. For least squares with an intercept and $p$ normal features there is a formula,
    $\\mathrm{{Err}} = \\sigma^2 (1 + 1/n) (n - 2) / (n - p - 2)$, where $\\sigma$ is the standard deviation
    of the noise. It gives {(1 + 1 / n_farms) * (n_farms - 2) / (n_farms - n_features - 2):.3f} times
    $\\sigma^2$. Our loops give {plots.mean_of(err_x / noise_sd**2, ".3f")}. One of our features is a
    square, which is not normal, so the match need not be exact.
""")

# %% [markdown]
# ## One idea, many names
#
# Few ideas have been named so often. Kent collected these, and it helps to recognise them, because
# they all mean the average loss on new data:
#
# | Name | As used by |
# |---|---|
# | generalization error | Nadeau and Bengio |
# | test error | Bayle and colleagues |
# | expected prediction error | Hastie, Tibshirani and Friedman |
# | out-of-sample error | Bates, Hastie and Tibshirani |
# | prediction risk | Wasserman |
# | population risk | Murphy |
#
# The name does not tell you which of our three an author has in mind. To find out, ask what is held
# fixed. Beware also of a second meaning: some writers use *generalization error* for the difference
# between the error on new data and the error on the training data. We never do.
#
# ## Choosing is easier than measuring
#
# An estimate of error can be put to two uses. In *model selection* we have several recipes and want
# the best. In *model assessment* we have settled on one, and want to know how good its model is.
# The paper, and most of this book, is about assessment.
#
# Selection is the easier job, for a reason that a picture makes plain. A lucky sample is lucky for
# every recipe at once. It drags all their scores down together, so it disturbs their order less
# than their level. Recipes that are close can still swap places. Below we cross-validate two
# recipes on the same folds of many samples: one that uses all the features, and one that uses only
# the acreage and its square.

# %%
scores = []
for _ in range(n_designs * 5):
    sales, folds = farmland.draw(rng), rng.permutation(n_farms) % 10
    scores.append(
        [
            cvc.naive_cv(LinearRegression(), features, sales.y, loss="rmse", folds=folds).estimate
            for features in (sales.X[:, :2], sales.X)
        ]
    )
lean, full = np.transpose(scores)

# %% tags=["hide-input"]
title = (
    f"The scores swing widely, yet {np.mean(lean < full):.0%} of samples rank the recipes rightly"
)
fig, ax = plots.figure(title, height=4)
ax.scatter(lean, full, s=11, color=COLORS["naive"])
ax.axline((noise_sd, noise_sd), slope=1, color=COLORS["truth"], linewidth=1)
ax.set_title("Above the line, the acreage-only recipe wins", color=COLORS["limit"])
ax.set_xlabel("CV RMSE, acreage only (thousands of dollars)")
ax.set_ylabel(f"CV RMSE, all {n_features} features")
plots.thousands(ax.xaxis)
plots.thousands(ax.yaxis)
show(
    fig,
    "selection",
    "The two recipes' scores rise and fall together, along a band beside the diagonal.",
)

# %% tags=["remove-input"]
finding(
    "selection-easier",
    "The difference between two recipes' CV scores is steadier than either score.",
    (full - lean).std() < min(lean.std(), full.std()),
    f"From sample to sample the two scores have standard deviations of {dollars(lean.std())} and "
    f"{dollars(full.std())}, and their difference one of {dollars((full - lean).std())}. The leaner "
    f"recipe, which is the better one on average, wins {rate(lean < full)} of the time.",
)

# %% [markdown]
# Selection has a second mercy. When two recipes are so close that we cannot tell them apart, it
# matters little which we take. Assessment has no such cushion. The luck that cancels in a
# comparison stays in the score, at full strength.
#
# ## Why would a business care?
#
# Kent presses this question, and rightly, since textbooks tend to take the answer for granted. If
# the only decision is which model to use, then selection is all you need. If you can release a
# model to a few users and watch, then you can measure its error directly, and should.
#
# Assessment matters when a decision depends on the size of the error, and has to be made before the
# evidence comes in. A mortgage is such a case, for the bank learns that an appraisal was too high
# only years later, when it has to sell the farm. There are two kinds of decision, and they need
# different things from us.
#
# **How much?** Suppose that the bank has already adopted the model, and sets money aside against
# its mistakes. It needs a best guess of the error, a *point estimate*. If appraisal errors are
# normal, a reserve of 2.33 times the RMSE covers all but one overvaluation in a hundred. But tails
# are sensitive, and a modest underestimate of the error leaves a much larger hole.

# %%
understatement = np.linspace(0, 0.25, 26)
breaches = norm.sf(norm.isf(0.01) * (1 - understatement))

# %% tags=["hide-input"]
title = f"Understate the error by 10%, and a 1-in-100 loss comes {breaches[10] / 0.01:.1f} times as often"
fig, ax = plots.figure(title, height=3.2)
ax.plot(understatement, breaches, color=COLORS["truth"])
ax.axhline(0.01, color=COLORS["limit"], linestyle="--", linewidth=1)
plots.label(ax, 0.25, 0.01, "Planned for", "limit", xytext=(0, -10), ha="right")
ax.set(
    xlabel="How far the RMSE was understated",
    ylabel="Appraisals that\nbreach the reserve",
    ylim=(0, None),
)
plots.percent(ax.xaxis)
plots.percent(ax.yaxis)
show(
    fig,
    "reserve",
    "The share of appraisals that breach a reserve climbs as the error is understated.",
)

# %% [markdown]
# **Yes or no?** Suppose that the bank will adopt the model only if its error is under a limit. Now
# a best guess is not enough, because a guess just under the limit is about as likely to be wrong as
# right. The bank needs an *upper confidence bound*: a number that the true error exceeds only
# rarely. Here the question is no longer which model is best, but whether any is good enough. The
# same is true of a diagnostic test before a regulator, or of any system whose failures cannot be
# taken back.
#
# ## An interval for the error is not an interval for a price
#
# Two kinds of interval are easily confused, as both come with a percentage. A *prediction interval*
# is about one farm: its price will probably fall in this range. A *confidence interval for the
# error* is about the model: its RMSE over all farms is probably in this range. The first is wide
# because prices are noisy. The second is wide because our sample is small. So they respond
# differently to more data. Here we return to the farms with one feature, and build a simple
# prediction interval from the estimated RMSE.

# %%
sizes = [n_farms * factor for factor in (1, 4, 16, 64)]
quadratic = Farmland().estimator
error_intervals = [
    cvc.naive_cv(
        quadratic, *kent_sample(n, noise_sd, seed), loss="rmse", confidence_level=0.9, rng=seed
    )
    for n in sizes
]
error_widths = [each.high - each.low for each in error_intervals]
price_widths = [2 * norm.isf(0.05) * each.estimate for each in error_intervals]

# %% tags=["hide-input"]
fig, ax = plots.figure("More sales pin down the error, but not the price of a farm", height=3.4)
ax.plot(sizes, price_widths, "s-", color=COLORS["truth"], label="For one\nfarm's price")
ax.plot(sizes, error_widths, "o-", color=COLORS["naive"], label="For the RMSE")
ax.set(xlabel="Sales in the sample", ylabel="Width of a 90% interval\n(thousands of dollars)")
ax.set_ylim(0, 1.15 * max(price_widths))
plots.log_axis(ax, sizes)
plots.thousands(ax.yaxis)
plots.label_ends(ax)
show(
    fig,
    "two-intervals",
    "The prediction interval stays wide as sales grow. The error interval shrinks.",
)

# %% tags=["remove-input"]
finding(
    "prediction-interval",
    "With 64 times the sales, an interval for the error shrinks to under a quarter of its width, while a prediction interval keeps over three quarters.",
    error_widths[-1] < error_widths[0] / 4 and price_widths[-1] > 0.75 * price_widths[0],
    f"From {sizes[0]:,} sales to {sizes[-1]:,}, the first goes from {dollars(error_widths[0])} wide to "
    f"{dollars(error_widths[-1])}, and the second from {dollars(price_widths[0])} to "
    f"{dollars(price_widths[-1])}.",
)

# %% [markdown]
# A bank that hears "the error is within the limit, with 95% confidence" may take it to mean that
# 95% of appraisals are within the limit. It means nothing of the kind, as the last exercise shows.
# Say which interval you are giving.
#
# We now have three candidates for what cross-validation estimates. It would be natural to assume
# that it estimates the one we want, since it is computed from our own data. [Expected against
# conditional error](expected_vs_conditional.ipynb) puts that to the test.
#
# ## In practice
#
# - Before you estimate an error, say whose it is: this model's, or the recipe's on average.
# - Decide whether you are choosing or measuring. A score that is good enough to rank models may be
#   far too noisy to promise on.
# - Let the decision pick the summary: a point estimate to size a reserve, an upper bound to pass a
#   limit.
# - Never offer an interval for the error as a range for single predictions.
#
# ## Check yourself

# %% [markdown] tags=["question"]
# The same farms are sold again on another day, and we refit. Which error changes?
#
# - [x] Only $\mathrm{Err}_{XY}$
#   - New prices give a new model. The other two already average over prices.
# - [ ] $\mathrm{Err}_{XY}$ and $\mathrm{Err}_X$
#   - $\mathrm{Err}_X$ depends only on which farms were sold, and those are the same.
# - [ ] All three
#   - $\mathrm{Err}$ belongs to the recipe and the sample size. No data set can change it.

# %% [markdown] tags=["question"]
# Why is choosing between two recipes easier than measuring either one?
#
# - [ ] Because a comparison needs fewer folds
#   - The folds are the same. It is the luck of the sample that behaves differently.
# - [x] Because a lucky sample is lucky for both
#   - The shared luck cancels in the difference, and stays in each score.
# - [ ] Because the better recipe always scores better
#   - Close recipes often swap places. It just matters little when they do.

# %% [markdown] tags=["question"]
# We collect a hundred times as many sales. Which interval becomes narrow?
#
# - [ ] The one for a single farm's price
#   - That one is wide because prices are noisy, and more sales do not make the next one less so.
# - [ ] Both
#   - Only one of them is wide for lack of data.
# - [x] The one for the model's error
#   - It shrinks about tenfold. We come to know the error precisely, and it need not be small.

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"]
# **1. Think.** Which of the three errors does each person want? (a) A researcher who claims that a
# new method beats least squares on data like these. (b) A surveyor who has chosen which farms to
# visit, and has not yet collected their prices. (c) A loan officer with our model on her desk.

# %% [markdown] tags=["solution"]
# (a) $\mathrm{Err}$, since the claim is about recipes, for anyone's data. (b) $\mathrm{Err}_X$,
# since the design is fixed and the prices are still to come. (c) $\mathrm{Err}_{XY}$, since both
# are fixed.

# %% [markdown] tags=["exercise"]
# **2. Change a parameter.** Use the formula for $\mathrm{Err}$ with 100 farms and 50 normal
# features. What is the expected squared error, as a multiple of $\sigma^2$?

# %% tags=["solution"]
n, p = 100, 50
answer((1 + 1 / n) * (n - 2) / (n - p - 2))

# %% [markdown] tags=["solution"]
# That is about twice the noise. With two rows to a feature, not knowing the coefficients costs as
# much as everything that the features cannot predict. The formula grows without limit as $p$ nears
# $n - 2$.

# %% [markdown] tags=["exercise"]
# **3. Code.** Fit `quadratic` to `kent_sample(n_farms, noise_sd, seed)`, and appraise 200,000 new
# farms from `kent_sample(200_000, noise_sd, seed + 1)`. What share of the appraisals are off by
# more than `bank_limit`?

# %% tags=["solution"]
model = clone(quadratic).fit(*kent_sample(n_farms, noise_sd, seed))
new_acres, new_price = kent_sample(200_000, noise_sd, seed + 1)
answer(np.mean(np.abs(new_price - model.predict(new_acres)) > bank_limit))

# %% [markdown] tags=["solution"]
# An RMSE is a typical gap, and not a largest one. Normal gaps exceed their own RMSE about a third
# of the time. So a model that only just meets the limit is still off by more than the limit on
# about one farm in three.
