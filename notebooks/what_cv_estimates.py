# %% [markdown]
# # What cross-validation estimates
#
# > **Suppose that we lost our farms' real prices, and cross-validated on prices from an imaginary
# > second auction of the same farms. How much would we lose?**
#
# For least squares with normal noise, nothing. The imaginary prices would estimate our real model's
# error exactly as well as the real ones do. Behind this lies the paper's theorem: once the features
# are given, the CV estimate is independent of the true error. The proof takes half a page.

# %% tags=["parameters"]
n_farms = 100
noise_sd = 350_000.0  # dollars
seed = 18
n_designs = 100  # sets of features
n_responses = 20  # sets of responses for each
n_simulations = 400

# %% tags=["hide-input"]
from functools import partial

import numpy as np
import pandas as pd
from sklearn.linear_model import Lasso, LinearRegression, Ridge

import cvcompanion as cvc
from cvcompanion import plots
from cvcompanion.notebook import answer, finding, repeat, say, show
from cvcompanion.plots import COLORS, correlation, dollars, mean_of
from cvcompanion.simulation import Farmland, LinearScenario
from cvcompanion.simulation.farmland import fair_price

# %% [markdown]
# ## A mistake that leaves no trace
#
# We assume that the linear model is right: prices are $Y = X\beta + \varepsilon$, for true
# coefficients $\beta$ and independent normal noise $\varepsilon$ of one variance. Least squares
# gives estimates $\hat\beta$. Our model is worse than the ideal one exactly in so far as
# $\hat\beta$ differs from $\beta$.
#
# Why does it differ? Because the noise, by chance, had a trend in it. Perhaps the large farms
# happened to sell a little high. Least squares cannot tell a trend in the noise from a trend in the
# prices, and absorbs all of it. What is left over, the *residuals*, has no trend at all.
#
# Now look at the two data sets below. The second is the first with a straight line added to every
# price. In the first the fit is close to the truth. In the second, imagine that the added line was
# pure bad luck in the noise, so the fit is far from it.

# %% tags=["hide-input"]
rng = np.random.default_rng(seed)
x = np.linspace(-1, 1, 16)
calm = 0.5 * rng.normal(size=16)
calm -= 0.9 * np.polyval(np.polyfit(x, calm, 1), x)
fig, axes = plots.figure(
    "A good fit and a bad fit, with identical residuals", columns=2, sharey=True
)
for ax, tilt, name in zip(
    axes, [0, 1.1], ["Little trend in the noise", "A trend in the noise"], strict=True
):
    y = x + calm + tilt * x
    fit = np.polyval(np.polyfit(x, y, 1), x)
    ax.vlines(x, fit, y, color=COLORS["data"], linewidth=1)
    ax.scatter(x, y, s=14, color=COLORS["data"])
    ax.plot(x, x, "--", color=COLORS["truth"])
    ax.plot(x, fit, color=COLORS["naive"])
    ax.set(title=name, xlabel="Feature", xticks=[], yticks=[])
axes[0].set_ylabel("Response")
plots.label(ax, 1, 1, "Truth", "truth")
plots.label(ax, 1, fit[-1], "Fit", "naive")
show(
    fig,
    "tilt",
    "Two scatter plots. In the second the points and the fit are tilted away from the truth together.",
)

# %% [markdown]
# The fit tilts with the points, so the residuals are the same in both. The same thing happens
# inside every fold of cross-validation: the fold's fit tilts by the added line, the held-out prices
# tilt by the added line, and the gaps between them do not change. Both data sets get the same
# score. We can check this on farms with many features, by adding any linear function of the
# features that we like.

# %%
n_features = min(20, n_farms // 4)
farmland = Farmland(n_farms, noise_sd, n_features)
sales, folds = farmland.draw(rng), np.arange(n_farms) % 10
tilted = sales.y + sales.X[:, 2:] @ rng.normal(0, noise_sd / 2, n_features - 2)

for name, y in {"Original": sales.y, "Tilted": tilted}.items():
    score = cvc.naive_cv(LinearRegression(), sales.X, y, loss="rmse", folds=folds).estimate
    truth = farmland.error_of(LinearRegression().fit(sales.X, y))
    print(f"{name:9} CV {score:9,.0f}   true {truth:9,.0f}")

# %% [markdown]
# This property has a name. An estimate of error is *linearly invariant* if it is unchanged when $Y$
# is replaced by $Y + X\kappa$, for any coefficients $\kappa$. The digest confesses to having no
# feel for the term, and the picture supplies one: **a linearly invariant estimate sees only the
# scatter around the fit, and is blind to where the fit is.** That is a reasonable thing to be. We
# do not know $\beta$, so a tilt that came from the noise looks exactly like a tilt that is real.
#
# ## The proof
#
# Hold $X$ fixed. Write $r = Y - X\hat\beta$ for the residuals of the fit to all the rows.
#
# 1. **The true error depends on $Y$ only through $\hat\beta$.** The model is its coefficients, so
#    $\mathrm{Err}_{XY}$ is a function of $\hat\beta$.
# 2. **The estimate depends on $Y$ only through $r$.** It is linearly invariant, so we may take
#    $\kappa = -\hat\beta$. That replaces $Y$ by $r$ and changes nothing. (For CV, invariance holds
#    because each fold's coefficients move by exactly $\kappa$, provided that each training set has
#    enough rows to determine them.)
# 3. **$\hat\beta$ and $r$ are independent.** Let $H$ be the matrix that projects onto the columns
#    of $X$. Then $X\hat\beta = X\beta + H\varepsilon$ and $r = (I - H)\varepsilon$. Their
#    covariance is proportional to $H(I - H) = 0$, and jointly normal variables with no covariance
#    are independent.
#
# Functions of independent things are independent. So, given $X$, the estimate $\bar e$ is
# independent of $\mathrm{Err}_{XY}$. The noise splits into two parts: one spoils the model, and the
# other is what we measure.
#
# ## The imaginary auction
#
# If the estimate is independent of our model's error, then another copy of it, from prices that our
# model never saw, must do as well. We try it. For each set of farms we hold many auctions. From
# each we record the true error of its model and several estimates of it, by cross-validation and by
# three other methods that the next section explains. All are mean squared errors, in units of the
# noise variance.

# %%
methods = {
    "naive_cv": cvc.naive_cv,
    "holdout": cvc.holdout,
    "mallows_cp": cvc.mallows_cp,
    "bootstrap_632": partial(cvc.bootstrap_632, n_resamples=20, plus=False),
}


def hold_auctions(rng):
    X, results = farmland.draw(rng).X, []
    for _ in range(n_responses):
        y = fair_price(X[:, 0]) + rng.normal(0, noise_sd, n_farms)
        truth = farmland.error_of(LinearRegression().fit(X, y)) ** 2
        results.append(
            [truth, *(m(LinearRegression(), X, y, rng=rng).estimate for m in methods.values())]
        )
    return results


err_xy, *by_method = repeat(hold_auctions, n_designs, seed).transpose(2, 0, 1) / noise_sd**2
estimates = dict(zip(methods, by_method, strict=True))
real = estimates["naive_cv"]
imaginary = np.roll(real, 1, axis=1)  # the same farms, at another auction

# %% tags=["hide-input"]
fig, axes = plots.figure(
    "Imaginary prices estimate our model's error as well as the real ones",
    columns=2,
    sharex=True,
    sharey=True,
)
for ax, name, values in zip(
    axes, ["Real prices", "Imaginary prices"], [real, imaginary], strict=True
):
    ax.scatter(
        *(noise_sd * np.sqrt([err_xy.ravel()[:800], values.ravel()[:800]])),
        s=5,
        color=COLORS["naive"],
        alpha=0.5,
    )
    ax.axline((noise_sd, noise_sd), slope=1, color=COLORS["truth"], linewidth=1)
    ax.set_title(name)
    plots.thousands(ax.xaxis)
    plots.thousands(ax.yaxis)
axes[0].set_ylabel("CV estimate of the RMSE")
fig.supxlabel("Our model's true RMSE (thousands of dollars)\nLine: estimate = truth")
show(fig, "imaginary", "Two shapeless clouds of estimates against true errors, which look alike.")


# %% tags=["remove-input"]
def within(values):
    return (values - values.mean(axis=1, keepdims=True)).ravel()


r, r_text = correlation(within(real), within(err_xy))
finding(
    "independence",
    "For least squares, given the features, the CV estimate shows no correlation with the true error, to within three Monte Carlo errors.",
    abs(r) < 3 / np.sqrt(err_xy.size),
    f"Among auctions of the same farms, the correlation is {r_text}.",
)
gaps = [
    noise_sd * np.abs(np.sqrt(each) - np.sqrt(err_xy)).mean(axis=1) for each in (real, imaginary)
]
finding(
    "imaginary-prices",
    "For least squares with normal noise, prices from an imaginary auction estimate our model's error as well as the real ones, to within three Monte Carlo errors.",
    abs(np.mean(gaps[0] - gaps[1])) < 3 * np.std(gaps[0] - gaps[1]) / np.sqrt(n_designs),
    f"The estimate from the real prices is on average {dollars(gaps[0].mean())} from our model's true RMSE, and the one from "
    f"the imaginary prices {dollars(gaps[1].mean())}. The difference is {mean_of(gaps[0] - gaps[1], ',.0f')} dollars.",
)

# %% [markdown]
# This does not make the real prices worthless. They tell us how noisy the market is, and that is
# most of the error. It says that they tell us nothing more about our own model than any other
# auction would.
#
# ## Which error is it closest to?
#
# We measure closeness by the *mean squared error* of the estimate, or MSE: its squared distance
# from a target, averaged over data sets. Independence lets us split the distance to
# $\mathrm{Err}_{XY}$ at $\mathrm{Err}_X$, with no cross term:
#
# $$\begin{aligned} \mathbb{E}(\bar e - \mathrm{Err}_{XY})^2 = {} &\mathbb{E}(\bar e - \mathrm{Err}_X)^2 \\
#   &+ \mathbb{E}(\mathrm{Err}_X - \mathrm{Err}_{XY})^2 . \end{aligned}$$
#
# The last term is positive, so the estimate is always further from the error we want than from its
# average. The digest words this as a larger *variance*. An estimate has only one variance, whatever
# it is aimed at; it is the mean squared error that depends on the target.
#
# Nothing in the proof was special to cross-validation. It covers any linearly invariant estimate,
# and we recorded three more. *Data splitting*, or the holdout, tests on one held-out fifth of the
# rows; we judge it against the model refitted to all of them. *Mallows' Cp* adds to the training
# error a charge for each coefficient, as AIC does. The *.632 bootstrap* blends the training error
# with the error on rows left out of random resamples. All are built from least-squares residuals.

# %% tags=["hide-input"]
err_x = err_xy.mean(axis=1, keepdims=True)
others = (n_responses * err_x - err_xy) / (n_responses - 1)  # Err_X, from the other auctions
its_noise = err_xy.var(axis=1, ddof=1, keepdims=True) / (n_responses - 1)
mse = {
    name: {
        "Err": ((values - err_xy.mean()) ** 2).mean(axis=1),
        "Err_X": ((values - others) ** 2 - its_noise).mean(axis=1),
        "Err_XY": ((values - err_xy) ** 2).mean(axis=1),
    }
    for name, values in estimates.items()
}

# %% tags=["remove-input"]
changes = [
    method(LinearRegression(), sales.X, tilted, rng=seed).estimate
    / method(LinearRegression(), sales.X, sales.y, rng=seed).estimate
    for method in methods.values()
]
finding(
    "all-invariant",
    "For least squares, CV, data splitting, Cp and the .632 bootstrap are all linearly invariant.",
    np.allclose(changes, 1),
    f"Adding a linear function of the features to the prices leaves the ratio of new estimate to old at {max(changes, key=lambda ratio: abs(ratio - 1)):.8f}, at worst.",
)

# %% tags=["hide-input"]
fig, axes = plots.figure(
    "Every method is furthest from the error that we want", height=4.6, rows=2, columns=2
)
targets = [r"$\mathrm{Err}$", r"$\mathrm{Err}_X$", r"$\mathrm{Err}_{XY}$"]
for ax, (name, by_target) in zip(axes.flat, mse.items(), strict=True):
    table = pd.DataFrame(by_target)
    ax.bar(targets, table.mean(), yerr=table.sem(), color=plots.method_color(name), width=0.6)
    ax.set_title(plots.method_name(name).rstrip("+"))
fig.supylabel("MSE of the estimate (noise variance = 1)")
fig.supxlabel("Target (whiskers: one Monte Carlo error)")
show(fig, "targets", "For four methods, the bar for the conditional error is the tallest of three.")

# %% tags=["remove-input"]
cv = mse["naive_cv"]
finding(
    "mse-ordering",
    "Cross-validation has a larger mean squared error for the true error than for either average.",
    cv["Err_XY"].mean() > max(cv["Err_X"].mean(), cv["Err"].mean()),
    f"It is {mean_of(cv['Err'], '.4f')} for $\\mathrm{{Err}}$, {mean_of(cv['Err_X'], '.4f')} for $\\mathrm{{Err}}_X$ and "
    f"{mean_of(cv['Err_XY'], '.4f')} for $\\mathrm{{Err}}_{{XY}}$.",
)
rivals = {name: correlation(within(estimates[name]), within(err_xy)) for name in list(methods)[1:]}
finding(
    "other-estimators",
    "Data splitting with a refit, Cp and the bootstrap show no correlation with the true error either, to within three Monte Carlo errors.",
    all(abs(r) < 3 / np.sqrt(err_xy.size) for r, _ in rivals.values()),
    f"Given the features, their correlations with the true error are {', '.join(text for _, text in rivals.values())}.",
)

# %% [markdown]
# ## Does more data close the gap?
#
# If $p$ stays fixed while $n$ grows, yes: the model converges on the truth, and the three errors
# merge faster than any of them can be measured. But people with more rows tend to fit more
# features. So the paper lets $n$ and $p$ grow together, in a fixed ratio. That is not a forecast
# that anyone will have infinitely many features. It is a way to get simple formulas which describe
# a finite problem with the same ratio. Here are five rows to a feature, with standard normal
# features and noise.
#
# We follow three spreads: that of the CV estimate, that of the *model's own luck*,
# $\mathrm{Err}_{XY} - \mathrm{Err}_X$, and that of the *design's luck*,
# $\mathrm{Err}_X - \mathrm{Err}$. Here $\mathrm{Err}_X$ has a formula, which saves us an inner
# loop.


# %% tags=["hide-input"]
def three_sources(n, rng):
    scenario = LinearScenario(n, n // 5)
    sample = scenario.draw(rng)
    design = np.column_stack([np.ones(n), sample.X])
    design_error = 1 + np.trace(np.linalg.inv(design.T @ design))
    estimate = cvc.naive_cv(LinearRegression(), sample.X, sample.y, rng=rng).estimate
    return estimate, scenario.true_error(sample) - design_error, design_error


sizes = [50, 100, 200, 400, 800]
spreads = {
    n: repeat(partial(three_sources, n), n_simulations // 2, seed).std(axis=0) for n in sizes
}
spreads = pd.DataFrame(spreads, index=["cv", "model", "design"]).T
slopes = spreads.apply(lambda column: np.polyfit(np.log(sizes), np.log(column), 1)[0])

# %% tags=["hide-input"]
fig, ax = plots.figure("The model's own luck shrinks no faster than the noise in CV", height=3.8)
for column, name, color, style in [
    ("cv", "CV estimate", "naive", "o-"),
    ("model", "The model's\nown luck", "truth", "s-"),
    ("design", "The design's\nluck", "limit", "^--"),
]:
    ax.plot(sizes, spreads[column], style, color=COLORS[color], label=name)
ax.set(yscale="log", xlabel="Rows, with five to a feature", ylabel="Standard deviation")
plots.log_axis(ax, sizes)
plots.label_ends(ax)
show(
    fig,
    "rates",
    "On log scales, two lines fall in parallel and the line for the design falls twice as steeply.",
)

# %% tags=["remove-input"]
slope_error = 1 / np.sqrt(n_simulations * len(sizes) * np.var(np.log(sizes)))
finding(
    "rates",
    "When features grow with rows, the model's own luck shrinks at the pace of the CV estimate's noise, to within a tenth in slope, and the design's luck faster than both.",
    abs(slopes.model - slopes.cv) < 0.1 and slopes.design < min(slopes.model, slopes.cv),
    f"On log scales the slopes are {slopes.cv:.2f} for the CV estimate, {slopes.model:.2f} for the model's own luck and "
    f"{slopes.design:.2f} for the design's, each give or take {slope_error:.2f}. A slope of −0.5 is the familiar $1/\\sqrt{{n}}$.",
)

# %% [markdown]
# The design's share falls like $1/n$, so $\mathrm{Err}_X$ and $\mathrm{Err}$ soon become the same
# thing. The model's own luck falls only as fast as the measurement improves. It stays a fixed
# fraction of our uncertainty, and an interval for the true error has to leave room for it.
#
# ## Where the theorem stops
#
# Each assumption did some work, and we can break them in turn. A *penalty*, as in ridge regression
# or the lasso, pulls coefficients toward zero. Tilting the data then does change the residuals, so
# step 2 fails. Noise that is not normal breaks step 3, since uncorrelated no longer means
# independent. We keep one design fixed, so that any correlation must come from the responses.


# %% tags=["hide-input"]
def correlate(model, n_features, **settings):
    scenario = LinearScenario(100, n_features, model, coefficients=[0.3] * n_features, **settings)
    sample, pairs = scenario.draw(rng), []
    for _ in range(n_simulations):
        y = scenario.responses(sample.X, rng)
        estimate = cvc.naive_cv(model, sample.X, y, rng=rng).estimate
        pairs.append((estimate, sample.true_error(model.fit(sample.X, y))))
    return correlation(*np.transpose(pairs))


cases = {
    "Least squares": correlate(LinearRegression(), 20),
    "Ridge, light": correlate(Ridge(10), 20),
    "Ridge, heavy": correlate(Ridge(300), 20),
    "Lasso": correlate(Lasso(0.2), 20),
    "Heavy-tailed noise": correlate(LinearRegression(), 20, noise="t5"),
}

# %% [markdown]
# A *wrong* linear model breaks none of the steps while the features are fixed. But its misfit
# depends on which farms were drawn, so across designs the score and the true error can move
# together. To see that, we fit a straight line to farms whose prices curve, with little noise to
# hide the curve, and let the design vary.

# %%
straight = Farmland(100, noise_sd=10_000, estimator=LinearRegression())
study = cvc.coverage_study(straight, [cvc.naive_cv], n_simulations=n_simulations, rng=seed)
cases["Wrong model"] = correlation(study.estimate, study.true_error)

# %% tags=["hide-input"]
values = np.array([r for r, _ in cases.values()])
fig, ax = plots.figure(
    "Outside the theorem a correlation returns, and it can have either sign", height=3.5
)
ax.barh(
    list(cases),
    values,
    xerr=(1 - values**2) / np.sqrt(n_simulations),
    color=COLORS["naive"],
    height=0.6,
)
ax.axvline(0, color=COLORS["truth"], linewidth=1)
ax.invert_yaxis()
ax.set(
    xlabel="Correlation of CV with the true error\n(whiskers: one Monte Carlo error)",
    xlim=(-1, 1),
    xticks=[-1, -0.5, 0, 0.5, 1],
)
show(
    fig,
    "beyond",
    "The correlation is near zero for least squares, and away from zero in the other cases.",
)

# %% tags=["remove-input"]
finding(
    "correlation-returns",
    "A heavy ridge penalty, the lasso and a wrong model each bring a correlation between CV and the true error, of over three Monte Carlo errors.",
    all(
        abs(cases[name][0]) > 3 / np.sqrt(n_simulations)
        for name in ("Ridge, heavy", "Lasso", "Wrong model")
    ),
    "The correlations are: "
    + "; ".join(f"{name.lower()}, {text}" for name, (_, text) in cases.items())
    + ".",
)

# %% [markdown]
# These last experiments are ours, and their lesson is that a correlation is not automatically good
# news. With heavy-tailed noise, one wild price both spoils the fit and raises the score, so the two
# rise together. With a heavy penalty, noise that happens to strengthen the signal gives larger
# coefficients, which suits a model that is shrunk too far, and yet makes the held-out responses
# harder to reach. There the score rises as the model improves.
#
# Should we conclude that cross-validation does not estimate our model's error? Kent finds that
# unhelpful, and we agree with him. The estimate is near the true error, because both are near
# $\mathrm{Err}$. What it cannot do is say on which side of average our model fell. The useful
# response is an interval wide enough to allow for that, and the next question is whether [the usual
# one](naive_misses.ipynb) is.
#
# ## In practice
#
# - Cross-validation measures the noise and the difficulty of the problem. It does not measure how
#   lucky your own fit was.
# - Switching to a holdout with a refit, to Cp or to the bootstrap does not change that.
# - The distinction matters when features are many for the rows. With hundreds of rows to a feature,
#   the three errors are practically one.
# - To learn about one particular model, test that model on rows that it has never seen.
#
# ## Check yourself

# %% [markdown] tags=["question"]
# We add 1,000 dollars an acre to every price, and cross-validate least squares again. What happens
# to the score?
#
# - [ ] It rises, because the prices are more spread out
#   - They are, but the fit follows the added line exactly, in every fold.
# - [x] It stays exactly the same
#   - The fits and the held-out prices tilt together, so no gap changes. That is linear invariance.
# - [ ] It falls, because the signal is stronger
#   - A stronger signal improves R², but the gaps themselves do not depend on it.

# %% [markdown] tags=["question"]
# Given the features, the estimate is independent of the true error. Does that make it a poor
# estimate?
#
# - [ ] Yes: it will usually be far from the true error
#   - It tells us how noisy the market is, and that is most of the error.
# - [x] No: both are near the average error
#   - What it cannot say is on which side of the average our own model fell. An interval has to
#     leave room for that.
# - [ ] No, provided that we switch to the bootstrap
#   - The bootstrap is built from the same residuals, and is blind in the same way.

# %% [markdown] tags=["question"]
# When do the three errors become practically one?
#
# - [ ] Whenever there are many rows
#   - If the features grow with the rows, the model's own luck stays a fixed part of our
#     uncertainty.
# - [ ] When there are many folds
#   - The three errors are properties of models and data. The folds play no part in them.
# - [x] When there are many rows for each feature
#   - Then every sample gives nearly the same model.

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"]
# **1. Think.** A model is fitted to 80 rows and tested on 20 others. Is the test score independent
# of *that* model's true error? Which step of the proof fails?

# %% [markdown] tags=["solution"]
# It is not: its expectation is that model's true error. Step 1 fails, because the tested model is
# not the fit to all the rows. Its coefficients differ from $\hat\beta$ by an amount that depends on
# the residuals $r$, which the score sees too.

# %% [markdown] tags=["exercise"]
# **2. Change a parameter.** Repeat the tilting check with `Ridge(100)`. What is the CV RMSE on
# `tilted` divided by that on `sales.y`, using `folds`?

# %% tags=["solution"]
plain, moved = (
    cvc.naive_cv(Ridge(100), sales.X, y, loss="rmse", folds=folds).estimate
    for y in (sales.y, tilted)
)
answer(moved / plain)

# %% [markdown] tags=["solution"]
# A linearly invariant estimate would give exactly 1. Ridge shrinks the added slopes toward zero, so
# it cannot follow the tilt, and what it leaves behind shows in the held-out gaps. Its score
# therefore depends on where the fit is, and step 2 of the proof fails.

# %% [markdown] tags=["exercise"]
# **3. Code.** Confirm step 2. Cross-validate least squares on `sales.X` with the *residuals* of the
# full fit in place of the prices, using `folds`. What is the RMSE?

# %% tags=["solution"]
residuals = sales.y - LinearRegression().fit(sales.X, sales.y).predict(sales.X)
answer(cvc.naive_cv(LinearRegression(), sales.X, residuals, loss="rmse", folds=folds).estimate)

# %% tags=["solution", "remove-input"]
say(f"""
    On the real prices the score is {
    dollars(cvc.naive_cv(LinearRegression(), sales.X, sales.y, loss="rmse", folds=folds).estimate)
}, the same number. We threw away everything that the model
    learned, and cross-validation did not notice.
""")
