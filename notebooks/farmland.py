# %% [markdown]
# # The farmland appraisal
#
# > **We have built a model that prices farms. A bank will lend against its appraisals if its
# > typical error is below a limit. Can we promise that it is?**
#
# Cross-validation gives us an estimate of the error, and a familiar formula turns the estimate into
# a confidence interval. That is where the job usually ends. But our farms are simulated, so we can
# do what nobody can do with real data, and look up the model's true error. It turns out that a
# carefully computed interval can be wrong in the direction that matters.

# %% tags=["parameters"]
n_farms = 100
noise_sd = 350_000.0  # dollars
bank_limit = 350_000.0  # dollars
seed = 18
n_simulations = 1000

# %% tags=["hide-input"]
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import cvcompanion as cvc
from cvcompanion import plots
from cvcompanion.notebook import answer, finding, say, show
from cvcompanion.plots import COLORS, dollars, rate
from cvcompanion.simulation import Farmland, kent_sample
from cvcompanion.simulation.farmland import fair_price

# %% [markdown]
# ## The sales
#
# This book follows *Cross-validation: what does it estimate and how well does it do it?*, by Bates,
# Hastie and Tibshirani, which we call *the paper*. The story is Brian Kent's, from his summary of
# it, [*the digest*](../book/bibliography.md), and at the book's default settings so is the sample:
# we use his recipe and his random seed. We work for a firm of appraisers. We have a list of recent
# sales, and for each we know two things, the farm's size in acres and the price that it fetched.

# %%
acres, price = kent_sample(n_farms, noise_sd, seed)
pd.DataFrame({"Acres": acres[:, 0], "Price ($)": price}).head(4).map("{:,.0f}".format)

# %% tags=["remove-input"]
say(f"""
    There are {n_farms} sales. The bank's limit is {dollars(bank_limit)}, and by typical error it
    means the *root mean squared error*, or RMSE: take the gap between appraisal and price for each
    farm, square it, average the squares, and take the square root to get back to dollars. Squaring
    makes one large mistake count for more than several small ones, which suits a lender. The bank
    does not care how well we fit the sales that we already have. It cares about the farms that it
    will be asked to lend against next.
""")

# %% [markdown]
# Two models suggest themselves. A straight line says that every extra acre adds the same amount. A
# quadratic allows an acre to be worth more on a large farm than on a small one. We fit both by
# least squares.

# %%
models = {
    "Linear": LinearRegression(),
    "Quadratic": make_pipeline(PolynomialFeatures(2), LinearRegression()),
}
fitted = {name: clone(model).fit(acres, price) for name, model in models.items()}

# %% tags=["hide-input"]
grid = np.linspace(acres.min(), acres.max(), 80)[:, None]
fig, ax = plots.figure("A line and a curve, fitted to the same scattered prices")
ax.scatter(acres, price, s=14, color=COLORS["data"])
for (name, model), style in zip(fitted.items(), ["--", "-"], strict=True):
    ax.plot(grid, model.predict(grid), style, color=COLORS["truth"], label=name)
ax.set(xlabel="Size (acres)", ylabel="Price (thousands of dollars)")
plots.thousands(ax.yaxis)
plots.label_ends(ax)
show(fig, "sales", "Farm prices rise with acreage. A line and a quadratic run through the points.")

# %% [markdown]
# ## Cross-validation, by hand
#
# We cannot judge the two models by how close they come to these points. The quadratic contains the
# line as a special case, so it will always come at least as close, whether or not prices really
# curve. A fair test uses sales that the model has not seen.
#
# We could lock some sales away as a test set, but with so few we can spare neither the rows to
# train on nor the rows to test on. *Cross-validation*, or CV, lets every row do both jobs. Cut the
# $n$ rows into $K$ parts, called *folds*. Hold one fold out, fit the model to the others, and
# predict the farms that were held out. Do that for each fold in turn. Every farm has then been
# predicted once, by a model that never saw it.
#
# The cost of one prediction is its *loss*, here the squared gap. We write $e_i$ for the held-out
# loss of farm $i$. The CV estimate is their mean,
#
# $$\bar e = \frac{1}{n} \sum_{i=1}^{n} e_i .$$
#
# Like Kent, we use five folds and take the rows in the order they came. That is safe here, since
# the order is random. With real data, shuffle first, as the package does unless given folds.

# %%
folds = np.arange(n_farms) * 5 // n_farms


def held_out_losses(model):
    losses = np.empty(n_farms)
    for fold in range(5):
        out = folds == fold
        fold_model = clone(model).fit(acres[~out], price[~out])
        losses[out] = (price[out] - fold_model.predict(acres[out])) ** 2
    return losses


losses = {name: held_out_losses(model) for name, model in models.items()}
cv_rmse = {name: np.sqrt(each.mean()) for name, each in losses.items()}
chosen = min(cv_rmse, key=cv_rmse.get)

# %% tags=["remove-input"]
say(f"""
    The line's cross-validated RMSE is {dollars(cv_rmse["Linear"])} and the quadratic's is
    {dollars(cv_rmse["Quadratic"])}, so we choose the {chosen.lower()} model. Cross-validation fitted
    five of them, and we use none. We *refit*: the model that goes to the bank is fitted once more, to
    all {n_farms} sales, since more rows should make a better model. Notice that this final model has
    never been tested on anything. What we measured was the performance of its five siblings.
""")

# %% [markdown]
# ## The usual interval
#
# An estimate from one small sample could be some way off, and the bank has asked for a promise. The
# standard move is to notice that $\bar e$ is a mean of $n$ numbers, and to treat it like any other
# mean. Its *standard error*, the typical distance between the estimate and what it estimates, would
# be the standard deviation of the losses over $\sqrt{n}$. A 90% interval reaches 1.645 standard
# errors to either side:
#
# $$\bar e \;\pm\; 1.645 \, \frac{\mathrm{sd}(e_1, \dots, e_n)}{\sqrt{n}} .$$
#
# Following the paper, we call this the *naive interval*. It is an interval for the mean squared
# error, so we take the square root of each end to get dollars.

# %%
e = losses[chosen]
margin = 1.6449 * e.std(ddof=1) / np.sqrt(n_farms)
by_hand = np.sqrt(np.maximum([e.mean() - margin, e.mean() + margin], 0))
print(f"By hand: {by_hand[0]:,.0f} to {by_hand[1]:,.0f}")

intervals = {
    name: cvc.naive_cv(model, acres, price, loss="rmse", confidence_level=0.9, folds=folds)
    for name, model in models.items()
}
interval = intervals[chosen]
print(f"Package: {interval.low:,.0f} to {interval.high:,.0f}")

# %% [markdown]
# The package agrees with our arithmetic, up to the rounding of the multiplier, and from here on we
# let it do the work. Now we need a rule for the bank. We will say yes only if the whole interval
# lies below the limit. A 90% interval is meant to lie wholly below the truth just 5% of the time,
# so this rule should seldom approve a model that is over the limit.


# %% tags=["hide-input"]
def draw_the_intervals(title):
    fig, ax = plots.figure(title, height=2.8)
    for row, each in enumerate(intervals.values()):
        ax.plot([each.low, each.high], [row, row], "|-", color=COLORS["naive"], markersize=10)
        ax.plot(each.estimate, row, "o", color=COLORS["naive"])
    plots.label(ax, each.estimate, 1, "CV estimate", "naive", xytext=(0, 14), ha="center")
    ax.axvline(bank_limit, color=COLORS["limit"], linestyle="--", linewidth=1)
    plots.label(ax, bank_limit, 1.6, "Bank's limit", "limit")
    ax.set(yticks=[0, 1], yticklabels=list(intervals), ylim=(-0.5, 1.8))
    ax.set_xlabel("RMSE and naive 90% interval (thousands of dollars)")
    ax.margins(x=0.25)
    plots.thousands(ax.xaxis)
    return fig, ax


fig, ax = draw_the_intervals("This is what the appraiser sees. Is the true error inside?")
show(fig, "intervals", "Each model's estimate and naive interval, beside the bank's limit.")

# %% tags=["remove-input"]
finding(
    "estimate-passes-interval-fails",
    "On the farm sales, the CV estimate is under the bank's limit, but its interval is not, so we cannot promise.",
    interval.estimate < bank_limit < interval.high,
    f"The estimate is {dollars(interval.estimate)}, the interval's upper end is "
    f"{dollars(interval.high)}, and the limit is {dollars(bank_limit)}. The rule says "
    f"{'yes' if interval.high <= bank_limit else 'no'}.",
)

# %% [markdown]
# The digest leaves the example at this point, having shown why an interval is worth more than a
# bare estimate. What follows is our addition.
#
# ## What the appraiser cannot see
#
# We know how these prices were made. Acreages are normal, with mean 120 and standard deviation 30.
# The fair price of a farm of $x$ acres is $2000x + 50x^2$ dollars. Each sale then differs from the
# fair price by normal *noise*, which stands for everything that acreage does not tell us: the soil,
# the buildings, the mood at the auction.
#
# So we can work out the *true error* of the model that we refitted, meaning its RMSE over all the
# farms that it might ever be asked about. A new sale's gap has two independent parts, the noise and
# the distance from our curve to the fair one, and their squares add:
#
# $$\begin{aligned} &\text{true RMSE}^2 = \text{noise}^2 \\
#   &\quad + \text{mean of } (\text{our curve} - \text{fair price})^2 . \end{aligned}$$
#
# The scenario `Farmland` computes this exactly. As a check, we also appraise a million new farms.

# %%
farmland = Farmland(n_farms, noise_sd)
true_rmse = {name: farmland.error_of(model) for name, model in fitted.items()}

new_acres, new_price = kent_sample(1_000_000, noise_sd, seed + 1)
measured = np.sqrt(np.mean((new_price - fitted[chosen].predict(new_acres)) ** 2))
print(f"Exact: {true_rmse[chosen]:,.0f}")
print(f"On a million new farms: {measured:,.0f}")

# %% tags=["hide-input"]
truth = true_rmse[chosen]
where = "above" if truth > interval.high else "below" if truth < interval.low else "inside"
fig, ax = draw_the_intervals(f"The chosen model's true error lies {where} its interval")
ax.plot(list(true_rmse.values()), [0, 1], "D", color=COLORS["truth"], markersize=7)
plots.label(ax, true_rmse["Quadratic"], 1, "True error", "truth", xytext=(-4, -15))
show(fig, "verdict", f"Both models' intervals and true errors. The chosen one's truth is {where}.")

# %% tags=["remove-input"]
finding(
    "kent-interval-misses",
    "The naive interval from the farm sales misses the true error.",
    where != "inside",
    f"The {chosen.lower()} model's true RMSE is {dollars(truth)}, against an interval from "
    f"{dollars(interval.low)} to {dollars(interval.high)}.",
)
finding(
    "quadratic-better",
    "On the farm sales, the quadratic has the better CV score and the lower true error.",
    chosen == "Quadratic" and true_rmse["Quadratic"] < true_rmse["Linear"],
    f"The true RMSEs are {dollars(true_rmse['Quadratic'])} for the quadratic and "
    f"{dollars(true_rmse['Linear'])} for the line.",
)
finding(
    "limit-unreachable",
    "No model could have met the bank's limit.",
    noise_sd >= bank_limit,
    f"Even the fair price itself has an RMSE of {dollars(noise_sd)}, the size of the noise, and a "
    f"fitted model can only add to that. The limit is {dollars(bank_limit)}.",
)

# %% [markdown]
# ## Where a miss comes from
#
# One miss convicts nobody, since a 90% interval is allowed to miss one time in ten. Still, it is
# worth seeing how an interval like this one goes wrong. Cross-validation can measure only the noise
# that is in the sample. If the sales happen to lie closer to the fair price than sales usually do,
# every fold is easy, and reshuffling the folds cannot reveal it.

# %% tags=["remove-input"]
sample_noise = (price - fair_price(acres[:, 0])).std()
largest = np.sort(e)[::-1][: max(1, n_farms // 10)]
finding(
    "lucky-sample",
    "This sample was a lucky one, with less noise than usual.",
    sample_noise < noise_sd,
    f"Its noise has a standard deviation of {dollars(sample_noise)}, where the population's has "
    f"{dollars(noise_sd)}.",
)
say(f"""
    A second effect compounds any such luck. Squared errors are *skewed*: most are small and a few
    are very large. Here the worst tenth of the farms carry {largest.sum() / e.sum():.0%} of the
    total loss. A sample that is short of such farms has a low mean, and for the same reason a low
    standard deviation. The interval is then too low and too narrow at once.
""")

# %% [markdown]
# Neither effect is the one that made the paper famous. The paper is about held-out losses that are
# correlated with one another, and with a single feature they hardly are. We will need farms with
# many features to see that, in [Why the naive interval misses](naive_misses.ipynb).
#
# ## Another hundred farms, and another
#
# A confidence level is a claim about a procedure, so the way to test it is to repeat the procedure.
# We draw a fresh set of sales, fit the quadratic, compute the naive interval, and look up that
# model's true error. Then we do it all again. Each round has its own sales, so it has its own model
# and its own true error. On the website you can draw the rounds one at a time.

# %%
rng = np.random.default_rng(seed)
rounds = []
for _ in range(n_simulations):
    sales = farmland.draw(rng)
    model = clone(farmland.estimator).fit(sales.X, sales.y)
    naive = cvc.naive_cv(
        model, sales.X, sales.y, loss="rmse", confidence_level=0.9, n_folds=5, rng=rng
    )
    rounds.append((sales, model, naive.low, naive.estimate, naive.high, farmland.error_of(model)))
runs = pd.DataFrame(rounds, columns=["sales", "model", "low", "estimate", "high", "true_error"])
runs = runs.assign(below=runs.true_error < runs.low, above=runs.true_error > runs.high)

# %% tags=["hide-input"]
first = runs.head(50)
missed = first.below | first.above
title = f"Of the first {len(first)} samples, {missed.sum()} give an interval that misses"
fig, ax = plots.figure(title)
colors = np.where(missed, COLORS["naive"], "#C0C0C0")
ax.vlines(first.index + 1, first.low, first.high, colors=colors, linewidth=2.5)
ax.plot(first.index + 1, first.true_error, "D", color=COLORS["truth"], markersize=3)
ax.set_title("Bars: naive 90% intervals. Diamonds: true errors", color=COLORS["limit"])
ax.set(xlabel="Sample", ylabel="RMSE (thousands of dollars)")
plots.thousands(ax.yaxis)
curve_acres = np.linspace(20, 220, 21)
drawn = [
    {
        "acres": run.sales.X[:200, 0].round().astype(int),
        "prices": (run.sales.y[:200] / 1000).round().astype(int),
        "curve": (run.model.predict(curve_acres[:, None]) / 1000).round(),
        **{key: round(getattr(run, key)) for key in ["low", "estimate", "high", "true_error"]},
    }
    for run in runs.head(200).itertuples()
]
alt = "Intervals from repeated samples jump up and down, while the true errors barely move."
show(
    fig,
    "repeated",
    alt,
    widget="farms",
    data={"n_farms": n_farms, "acres": curve_acres, "samples": drawn},
)

# %% tags=["remove-input"]
finding(
    "one-feature-lopsided",
    "With one feature the naive interval misses too often, by less than half again, and mostly on the high side.",
    0.1 < (runs.below | runs.above).mean() < 0.15 and runs.above.mean() > runs.below.mean(),
    f"In {n_simulations:,} samples the truth lay below the interval {rate(runs.below)} of the time "
    f"and above it {rate(runs.above)}, where 5% was promised for each.",
)
say(f"""
    The figure after ± is the *Monte Carlo error*: the standard error that comes from running
    {n_simulations:,} simulations and not infinitely many. The simulated rates and means in this book
    carry one. Notice also what moves from sample to sample. The estimates have a standard
    deviation of {dollars(runs.estimate.std())} and the true errors one of
    {dollars(runs.true_error.std())}. Most of our uncertainty is about the measurement, and little of
    it about the thing measured.
""")

# %% [markdown]
# That leaves two questions, and they are the two halves of the paper. What is the thing that
# cross-validation measures, if it jumps about while our model's error stands still? We start on
# that in [Generalization error](generalization_error.ipynb). And how can we get an interval that
# keeps its promise? The answer that we recommend is in [Which interval should I
# use?](which_interval.ipynb)
#
# ## In practice
#
# - Report an interval with every cross-validation score. On a small data set the score alone can be
#   far from the truth, however carefully it was computed.
# - When someone sets a limit, compare the limit with the interval's upper end, not with the
#   estimate.
# - Ask how much noise the problem has. No model can get below it, and a score that does was lucky.
# - Treat the naive interval as the least that your uncertainty could be.
#
# ## Check yourself

# %% [markdown] tags=["question"]
# Cross-validation fitted five models. Which one goes to the bank?
#
# - [ ] The one with the lowest held-out loss
#   - That one met the easiest fold. Its low loss says more about those twenty farms than about the
#     model.
# - [x] A sixth, fitted to all the sales
#   - We refit, since more rows should make a better model. So the model that we deliver is the one
#     model that was never tested.
# - [ ] The average of the five
#   - That would be a different recipe from the one that we scored, and it gains nothing over one
#     fit to all the rows.

# %% [markdown] tags=["question"]
# A sample happens to hold none of the farms with very odd prices. What happens to its naive
# interval?
#
# - [ ] It is too low, but wider, to make up for it
#   - The formula cannot know what is missing. It takes its width from the same tame losses.
# - [ ] It is in the right place, since CV uses held-out farms
#   - The held-out farms come from the same lucky sample, so every fold is easy.
# - [x] It is too low and too narrow
#   - The large losses raise both the mean and the standard deviation. Without them the two fall
#     together.

# %% [markdown] tags=["question"]
# One 90% interval has missed the true error. What does that show about the method?
#
# - [x] Almost nothing
#   - A 90% interval is allowed to miss one time in ten. Only the rate of misses over many samples
#     can convict it.
# - [ ] That its standard error is too small
#   - It may be, but a correct standard error would also miss now and then.
# - [ ] That the model is overfitted
#   - A well-fitted model's interval also misses one time in ten, so one miss cannot show that.

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"]
# **1. Think.** A colleague suggests shuffling the rows, cross-validating again, and averaging over
# a thousand shuffles. Would that protect us from a lucky sample?

# %% [markdown] tags=["solution"]
# No. Reshuffling averages away the luck of which rows share a fold. Every shuffle still uses the
# same sales with the same noise, so the luck of the sample is in all of them. Only more sales would
# help.

# %% [markdown] tags=["exercise"]
# **2. Change a parameter.** Draw four times as many sales, with
# `kent_sample(4 * n_farms, noise_sd, seed)`. How many dollars wide is the quadratic's naive 90%
# interval for the RMSE, with five folds and `rng=seed`? Guess first.

# %% tags=["solution"]
more_acres, more_price = kent_sample(4 * n_farms, noise_sd, seed)
options = {"loss": "rmse", "confidence_level": 0.9, "n_folds": 5, "rng": seed}
larger = cvc.naive_cv(models["Quadratic"], more_acres, more_price, **options)
answer(larger.high - larger.low)

# %% tags=["solution", "remove-input"]
say(f"""
    The first interval was {dollars(intervals["Quadratic"].high - intervals["Quadratic"].low)} wide.
    A standard error falls with the square root of the rows, so four times the sales should give
    about half the width. The two samples have their own luck, so the ratio is not exact.
""")

# %% [markdown] tags=["exercise"]
# **3. Code.** Suppose that the bank asked only for the estimate, and said yes whenever it was under
# the limit. In what share of the samples in `runs` would it approve a model whose true error is
# over the limit?

# %% tags=["solution"]
answer(((runs.estimate <= bank_limit) & (runs.true_error > bank_limit)).mean())

# %% [markdown] tags=["solution"]
# The estimate falls on either side of the truth about equally often. So when the truth is only just
# over the limit, a rule that looks at the estimate alone approves the model in a large share of
# samples. The rule that uses the upper end errs only when the interval misses above.
