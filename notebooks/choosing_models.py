# %% [markdown]
# # Choosing, tuning and comparing models
#
# > **We tried many models and kept the one with the best score. Can we give the bank that score?**
#
# No. The winner won partly on merit and partly by luck, and its score includes the luck. A
# *leaderboard* can say which models are still in the running, and give the winner an interval that
# allows for its having been picked. When the choosing is a whole search, the cure is to make it
# part of the recipe, and to cross-validate all of it.

# %% tags=["parameters"]
n_farms = 100
noise_sd = 350_000.0  # dollars
seed = 18
n_simulations = 200
n_screens = 50
n_searches = 40
n_contests = 100

# %% tags=["hide-input"]
import numpy as np
import pandas as pd
from sklearn.dummy import DummyRegressor
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import cvcompanion as cvc
from cvcompanion import plots
from cvcompanion.notebook import answer, finding, repeat, say, show
from cvcompanion.plots import COLORS, dollars, mean_of, rate
from cvcompanion.simulation import Comparison, Farmland, kent_sample

# %% [markdown]
# ## A leaderboard
#
# So far we have assessed one recipe, fixed in advance. Nobody works that way. We try things, and
# keep what scores best. Suppose that a surveyor offers us 64 measurements of each farm. None of
# them affects the price, but we do not know that. They follow the acreage, in column 0, and its
# square, in column 1. Here are five things that an appraiser might try,
# from ignoring the farm altogether to fitting a line through the first twenty columns. We judge them
# by RMSE, and by R², the share of the prices' variance that a model explains.

# %%
farmland = Farmland(n_farms, noise_sd, n_features=66)
sales = farmland.draw(seed)


def using(columns, *steps):
    return make_pipeline(FunctionTransformer(lambda X: X[:, columns]), *steps)


candidates = {
    "Mean price": DummyRegressor(),
    "Line": using([0], LinearRegression()),
    "Quadratic": using([0, 1], LinearRegression()),
    "20 columns": using(slice(20), LinearRegression()),
    "Lasso": make_pipeline(StandardScaler(), Lasso(noise_sd / 5)),
}
options = {"confidence_level": 0.9, "rng": seed}
board = cvc.leaderboard(candidates, sales.X, sales.y, loss=["rmse", "r2"], **options)
board

# %% tags=["hide-input"]
show(
    board.plot(),
    "leaderboard",
    "Intervals for five models on RMSE and on R squared. Those that could be the best overlap.",
)

# %% tags=["remove-input"]
truths = {name: sales.true_error(model.fit(sales.X, sales.y)) for name, model in candidates.items()}
truly_best = min(truths, key=truths.get)
finding(
    "contenders",
    "On a leaderboard of five appraisers, the sales rule at least one model out, and leave several in the running, the truly best among them.",
    truly_best in board.contenders and 1 < len(board.contenders) < len(candidates),
    f"The contenders are {', '.join(board.contenders)}. The model with the lowest true RMSE is {truly_best}, at {dollars(truths[truly_best])}.",
)

# %% [markdown]
# Every model meets the same splits, and the second measure costs no more fits. The ranking is the
# least useful thing on the board, since another hundred sales could easily change it. Read the last
# column. A model stays a *contender* unless some rival is shown to beat it, and the rule is built
# to keep the truly best model in at least nine times in ten. Among the contenders you may
# as well choose on other grounds, such as simplicity.
#
# The paragraph under the table says what was done, in words fit for a report. It makes two claims
# that need explaining: what it is to compare two models in pairs, and
# why the winner's interval is not the one in its row of the table.
#
# ## Comparing two models
#
# Take just two, the line and the quadratic of [the first chapter](farmland.ipynb), on that
# chapter's sales. Their two intervals may overlap, but that settles nothing,
# because much of their width comes from luck that the two models share. A farm with an odd price is
# hard for both. If we subtract the two losses farm by farm, the shared part cancels. `compare` does
# so, on the same splits for both models, and then treats the differences much as `assess` treats
# losses. A leaderboard makes this comparison for each model against the leaders, and shares the
# 10% risk of a mistake equally among the rivals, which is called Bonferroni's correction.

# %%
acres, price = kent_sample(n_farms, noise_sd, seed)
line, quadratic = LinearRegression(), Farmland().estimator
options = {"loss": "rmse", "confidence_level": 0.9, "rng": seed}
difference = cvc.compare(line, quadratic, acres, price, **options)
difference

# %% tags=["hide-input"]
apart = {
    "Line": cvc.assess(line, acres, price, **options),
    "Quadratic": cvc.assess(quadratic, acres, price, **options),
}
centre, width = (
    apart["Quadratic"].estimate,
    np.ptp([apart["Quadratic"].low, apart["Quadratic"].high]),
)
title = f"The interval for the difference is {(difference.high - difference.low) / width:.0%} as wide as one model's own"
fig, axes = plots.figure(title, height=3.6, rows=2, height_ratios=[2, 1])
for ax, intervals, middle in zip(
    axes, [apart, {"Line −\nquadratic": difference}], [centre, 0], strict=True
):
    for row, each in enumerate(intervals.values()):
        ax.plot([each.low, each.high], [row, row], "|-", color=COLORS["assess"], markersize=10)
        ax.plot(each.estimate, row, "o", color=COLORS["assess"])
    ax.set(
        yticks=range(len(intervals)),
        yticklabels=list(intervals),
        ylim=(-0.6, len(intervals) - 0.4),
        xlim=(middle - width, middle + width),
    )
    plots.thousands(ax.xaxis)
axes[1].axvline(0, color=COLORS["limit"], linewidth=1, linestyle="--")
axes[1].set_xlabel("RMSE, with 90% intervals (thousands of dollars)")
show(
    fig,
    "paired",
    "Two wide, overlapping intervals, and below them the interval for their difference on the same scale.",
)

# %% tags=["remove-input"]
exact = Farmland(n_farms, noise_sd)
true_difference = exact.error_of(line.fit(acres, price)) - exact.error_of(
    quadratic.fit(acres, price)
)
finding(
    "line-or-curve",
    "The farm sales cannot settle whether the line or the quadratic is better.",
    difference.low < 0 < difference.high,
    f"The interval for the line's RMSE minus the quadratic's runs from {dollars(difference.low)} to {dollars(difference.high)}. The true difference is {dollars(true_difference)}.",
)

# %% [markdown]
# An interval that includes zero still says something useful. Its ends bound what a wrong choice
# could cost, and when that is little we can choose on other grounds, such as simplicity. As always,
# we should check that the interval keeps its promise, and see how much data a firm verdict takes.

# %% tags=["hide-input"]
contests = {
    n: Comparison(Farmland(n, noise_sd, estimator=line), quadratic)
    for n in (n_farms, 4 * n_farms, 16 * n_farms)
}
runs = cvc.coverage_study(
    contests, [cvc.compare], n_simulations=n_simulations, confidence_level=0.9, rng=seed, n_jobs=-1
)
table = (
    plots.coverage_table(cvc.summarize_coverage(runs))
    .droplevel(1)
    .rename(index="{:,} sales".format)
)
table.assign(
    **{"Quadratic shown better": (runs.low > 0).groupby(runs.scenario).apply(rate).to_numpy()}
)

# %% tags=["remove-input"]
sides = runs.groupby("scenario")[["below", "above"]].mean().stack()
finding(
    "compare-covers",
    "For the line against the quadratic, at three sample sizes, none of `compare`'s rates of misses reaches twice the promised 5%.",
    sides.max() < 0.1,
    f"The six rates, below and above, run from {sides.min():.1%} to {sides.max():.1%}.",
)

# %% [markdown]
# Its hardest case is an advantage on the edge of being detected. A sample that happens to show little curvature gives two nearly
# identical fits, and then both the difference and its standard error come out small. So `compare`
# reaches a little further on the side that favours the more flexible model.
#
# ## The winner's curse
#
# `compare` is for two recipes named in advance, and a row of the table is for one. The winner was
# not named in advance. Each score is the truth plus an error, and by picking the lowest score we
# pick, among other things, for an error in our favour.
#
# To see this by itself, we try the surveyor's useless measurements in random bundles of five, each
# added to the acreage and its square, and keep the bundle with the best cross-validated error. All
# the candidates are equally good on average, so any apparent progress is luck.

# %%
tries = [1, 2, 4, 8, 16, 32]


def try_bundles(rng):
    sales, folds = farmland.draw(rng), rng.permutation(n_farms) % 10
    bundles = [[0, 1, *rng.choice(np.arange(2, 66), 5, replace=False)] for _ in range(max(tries))]
    scores = [
        cvc.naive_cv(LinearRegression(), sales.X[:, b], sales.y, loss="rmse", folds=folds).estimate
        for b in bundles
    ]
    results = []
    for count in tries:
        winner = np.argmin(scores[:count])
        # The model keeps all 66 columns, but can use only these.
        kept_columns = sales.X * np.isin(np.arange(66), bundles[winner])
        results.append(
            (scores[winner], sales.true_error(LinearRegression().fit(kept_columns, sales.y)))
        )
    return results


winner_score, winner_truth = repeat(try_bundles, n_simulations, seed).transpose(2, 0, 1)

# %% tags=["hide-input"]
fig, ax = plots.figure("The more we try, the better the score and the worse the model", height=3.6)
for values, name, color in [
    (winner_truth, "Winner's\ntrue error", "truth"),
    (winner_score, "Winner's\nCV score", "naive"),
]:
    ax.plot(tries, values.mean(axis=0), "o-", color=COLORS[color], label=name)
    ax.errorbar(
        tries,
        values.mean(axis=0),
        pd.DataFrame(values).sem(),
        fmt="none",
        color=COLORS[color],
        linewidth=1,
    )
ax.set(
    xlabel="Candidates tried",
    ylabel="RMSE (thousands of dollars)",
    title="Whiskers: one Monte Carlo error",
)
plots.log_axis(ax, tries)
plots.thousands(ax.yaxis)
plots.label_ends(ax)
show(
    fig,
    "winners-curse",
    "As candidates are added the winner's score falls, while its true error rises.",
)

# %% tags=["remove-input"]
optimism = winner_truth - winner_score
finding(
    "winners-curse",
    "The best of many scores is optimistic, more so than a single candidate's, and its model is truly worse.",
    optimism[:, -1].mean() > max(0, optimism[:, 0].mean())
    and winner_truth[:, -1].mean() > winner_truth[:, 0].mean(),
    f"With one candidate, the true RMSE minus the score is {mean_of(optimism[:, 0], ',.0f')} dollars. For the best of {tries[-1]} it is {mean_of(optimism[:, -1], ',.0f')}. "
    f"The winner's true RMSE changes by {mean_of(winner_truth[:, -1] - winner_truth[:, 0], '+,.0f')} dollars.",
)

# %% [markdown]
# The model gets worse because the bundle that scores best is the one whose measurements happen to
# line up with this sample's noise. It gets large coefficients, and on new farms they are pure
# error. No interval can repair this from the winner's losses alone. They are the losses of a
# recipe that was never really ours.
#
# How large the curse is depends on two things: how many candidates there were, and how
# independently their scores can err. A thousand values of one penalty are hardly worse than five,
# since neighbouring values give almost the same model and share their luck. A thousand different
# subsets of features are another matter. The curse is also worst when the candidates are equally
# good, as here. If one is far better than the rest, it wins on merit, and its score is nearly
# honest.
#
# ## An interval for the winner
#
# The losers' losses do help. If we set the upper ends so that *all* the contenders are under theirs
# at once, 95 times in 100, then the winner is under its own, whichever it turns out to be. How far
# that moves the end depends on how much the contenders' errors move together, which their held-out
# losses show. Twins cost nothing, and strangers cost the most. This is `board.winner`. The method is
# ours, so we check it, on contests between twelve of the useless bundles.


# %% tags=["hide-input"]
def hold_contest(rng):
    sales = farmland.draw(rng)
    bundles = [[0, 1, *range(2 + 5 * k, 7 + 5 * k)] for k in range(12)]
    models = {k: using(columns, LinearRegression()) for k, columns in enumerate(bundles)}
    board = cvc.leaderboard(
        models, sales.X, sales.y, loss="rmse", confidence_level=0.9, rng=rng, max_fits=20
    )
    kept_columns = sales.X * np.isin(np.arange(66), bundles[board.best])
    truth = sales.true_error(LinearRegression().fit(kept_columns, sales.y))
    return truth > board.intervals[board.best]["rmse"].high, truth > board.winner.high


over_its_row, over_winner = repeat(hold_contest, n_contests, seed).T

# %% tags=["remove-input"]
finding(
    "winner-interval",
    "In a contest of twelve equal models, the winner's plain interval flatters it more often than promised, by more than chance would explain, and the adjusted one does not.",
    over_its_row.mean() > 0.05 + 2 * np.sqrt(0.05 * 0.95 / n_contests) >= over_winner.mean(),
    f"The true error lay above the first {rate(over_its_row)} of the time, and above the second {rate(over_winner)}, where 5% is promised.",
)

# %% [markdown]
# The allowance covers only the models on the board. It knows nothing of those that you tried last
# week, and it makes the interval wider without making the winner any better.
#
# ## The wrong way to cross-validate
#
# The curse is at its worst when the choosing does not look like choosing. *The Elements of
# Statistical Learning* gives the classic case in its Section 7.10.2, and we rerun it here. There
# are 50 patients in two classes, and 5,000 measurements on each that have nothing to do with the
# class. Any classifier will be wrong half of the time. We *screen* the features, keeping the 100
# that are most correlated with the class, and classify each patient like the one nearest to them.
#
# Screening feels like tidying up, something to do before the modelling starts. So one way is to
# screen on all the patients, and then cross-validate. The other is to screen afresh in each fold,
# on its training rows alone. Here are both, written out.


# %%
def patients(rng):
    return rng.normal(size=(50, 5000)), np.arange(50) % 2, rng.permutation(50) % 5


def screened_error(X, y, folds, *, inside):
    wrong = 0
    for fold in range(5):
        train, test = folds != fold, folds == fold
        seen = train if inside else np.ones(50, bool)
        keep = np.argsort(f_classif(X[seen], y[seen])[0])[-100:]
        model = KNeighborsClassifier(1).fit(X[train][:, keep], y[train])
        wrong += np.sum(model.predict(X[test][:, keep]) != y[test])
    return wrong / 50


X, y, folds = patients(np.random.default_rng(seed))
recipe = make_pipeline(SelectKBest(k=100), KNeighborsClassifier(1))
print("Screened inside, by hand:", screened_error(X, y, folds, inside=True))
print("The pipeline, by the package:", cvc.naive_cv(recipe, X, y, folds=folds).estimate)


# %% tags=["hide-input"]
def both_ways(rng):
    sample = patients(rng)
    return screened_error(*sample, inside=False), screened_error(*sample, inside=True)


outside, inside = repeat(both_ways, n_screens, seed).T

# %% tags=["hide-input"]
fig, ax = plots.figure(
    "Screening before CV finds a near-perfect classifier in pure noise", height=3.2
)
for values, name, color in [
    (outside, "Screened first", "naive"),
    (inside, "Screened inside each fold", "limit"),
]:
    counts = ax.hist(values, np.arange(-0.01, 0.83, 0.04), color=COLORS[color])[0]
    plots.label(
        ax,
        values.mean(),
        counts.max(),
        name,
        color,
        xytext=(8, 9) if values is outside else (0, 12),
        ha="left" if values is outside else "center",
    )
ax.set(xlabel="Cross-validated error (the truth is 50%)", ylabel="Data sets")
ax.margins(y=0.15)
plots.percent(ax.xaxis)
show(
    fig,
    "screening",
    "Two histograms of CV error: one piled up near zero, the other spread around one half.",
)

# %% tags=["remove-input"]
finding(
    "screening-outside",
    "Screening outside cross-validation reports under 5% error where the truth is 50%, and screening inside comes within five points of it.",
    outside.mean() < 0.05 and abs(inside.mean() - 0.5) < 0.05,
    f"It reports {mean_of(100 * outside, '.1f')}% on average. Screening inside each fold reports {mean_of(100 * inside, '.1f')}%.",
)

# %% [markdown]
# The held-out patients were not held out. Their classes helped to pick the features, and out of
# 5,000 there are plenty that happen to fit them. The rule is that every step which looks at the
# response belongs inside the folds. A scikit-learn pipeline enforces it for you, since the whole
# pipeline is fitted again in each split.
#
# Steps that never look at the response, such as putting features on one scale, are far less
# dangerous. They cannot carry a held-out answer into training. It is still best to keep them in the
# pipeline, since that costs nothing, and spares you from deciding which steps are safe.
#
# ## Assessing a whole search
#
# The same rule gives a second cure for the winner's curse, which suits a search too large for a
# leaderboard. "Try these settings, and keep the best by
# cross-validation" is a recipe like any other: data go in, and a model comes out. `GridSearchCV`
# packages it as an estimator. When we cross-validate that estimator, each training set runs its own
# search, and its winner is scored on rows that played no part in the contest.
#
# Our search picks how many of the features to keep, ranked by their correlation with the price.
# That one is well behaved, since the ranking is redone inside the search's own folds. It has only a
# few candidates, so we should expect only a mild curse.

# %%
search = GridSearchCV(
    make_pipeline(SelectKBest(f_regression), LinearRegression()),
    {"selectkbest__k": [1, 2, 5]},
    scoring="neg_mean_squared_error",
    cv=3,
)
whole = cvc.assess(search, sales.X, sales.y, loss="rmse", confidence_level=0.9, rng=seed, n_jobs=-1)
whole

# %% tags=["remove-input"]
search.fit(sales.X, sales.y)
say(f"""
    Fitted to all the sales, the search keeps {search.best_params_["selectkbest__k"]} of the features, and reports a best score of {dollars(np.sqrt(-search.best_score_))}. The model that it delivers has a true RMSE of
    {dollars(sales.true_error(search))}. Each of the {whole.n_fits} fits above was a complete search. One sample cannot tell us which figure to trust, so we repeat the exercise, with plain 5-fold CV around the search to save time.
""")


# %% tags=["hide-input"]
def search_once(rng):
    sales = farmland.draw(rng)
    around = cvc.naive_cv(search, sales.X, sales.y, loss="rmse", n_folds=5, rng=rng).estimate
    search.fit(sales.X, sales.y)
    return np.sqrt(-search.best_score_), around, sales.true_error(search)


own_score, around, truth = repeat(search_once, n_searches, seed).T

# %% tags=["remove-input"]
finding(
    "search-assessed",
    "Cross-validating the whole search estimates the tuned model's error to within 3% on average.",
    abs(np.mean(around / truth) - 1) < 0.03,
    f"Over {n_searches} samples, its estimate minus the truth is {mean_of(around - truth, ',.0f')} dollars. For the search's own best score, the same gap is {mean_of(own_score - truth, ',.0f')}.",
)

# %% [markdown]
# With three similar candidates the search's own score may do as well. It has little optimism, and
# training on two thirds of the rows pushes it the other way. But that optimism grows with the
# candidates, as we saw above, and you cannot measure it from the inside. The outer loop costs more
# and is still noisy, but its rows played no part in the choosing, however long the search.
#
# Different training sets may crown different winners, and people sometimes ask which of them to
# deliver. None of them. They were rehearsals of the recipe. Run the search once more on all the
# rows, and deliver what it chooses. The interval is for that model. If the winners vary a great
# deal, the candidates are probably close, and `assess` counts the jumping about as part of its
# uncertainty.
#
# ## In practice
#
# - Put every model that you tried on one leaderboard. Report the contenders and `.winner`, and not
#   the winner's own score.
# - Put every step that looks at the response, from screening to tuning, in one pipeline, and assess
#   the pipeline.
# - Choices that you make by eye are a search too, and no pipeline can hold them. After many, test
#   on fresh rows.
# - To compare two models, use `compare`. Overlapping intervals are not a test.
#
# ## Check yourself

# %% [markdown] tags=["question"]
# Two models' intervals overlap. What follows?
#
# - [ ] The models are equally good
#   - They might be. But much of each width is luck that the two share.
# - [x] Nothing yet: we need an interval for the difference
#   - Subtracting the losses row by row cancels the shared luck, and can show a clear winner.
# - [ ] The one with the lower estimate is better
#   - It is the better guess, but the overlap does not say how sure we can be.

# %% [markdown] tags=["question"]
# Which search makes the winner's own score the most optimistic?
#
# - [ ] A thousand values of one penalty
#   - Neighbouring values give almost the same model, so they share their luck.
# - [ ] Five models, one of them far better than the rest
#   - That one wins on merit, and its score is nearly honest.
# - [x] A thousand unrelated sets of useless features
#   - The candidates are many, equally good, and free to err independently. The winner is the
#     luckiest.

# %% [markdown] tags=["question"]
# Which of these steps is dangerous to do once, before cross-validating?
#
# - [x] Keeping the features that correlate best with the response
#   - It looks at the held-out answers, so they are no longer held out.
# - [ ] Putting the features on one scale
#   - It never sees the response. It is still tidier in the pipeline, but it cannot carry an answer
#     into training.
# - [ ] Shuffling the rows
#   - For independent rows that is harmless, and usually wise.

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"]
# **1. Think.** In the first chapter we chose the better of two models and then quoted its interval.
# Did that break this chapter's rule? How much harm did it do?

# %% [markdown] tags=["solution"]
# It did break it. The harm was small. The optimism is only a fraction of the noise in the
# *difference* between the scores, and it grows with the number of candidates. There were two.

# %% [markdown] tags=["exercise"]
# **2. Change a parameter.** On `sales`, keep the first 20 features. Compare least squares with
# `Ridge(100)`, using `options`. What is the estimate of least squares' RMSE minus ridge's, in
# dollars?

# %% tags=["solution"]
answer(cvc.compare(LinearRegression(), Ridge(100), sales.X[:, :20], sales.y, **options).estimate)

# %% [markdown] tags=["solution"]
# A positive difference favours ridge. Eighteen of the twenty features are noise, and the penalty
# stops them from steering the fit.

# %% [markdown] tags=["exercise"]
# **3. Code.** Screening by variance does not look at the classes. On the patients `X`, `y`, keep
# the 100 features with the largest variance over all rows, then cross-validate the
# nearest-neighbour classifier with `folds`. What error do you get? Is it suspiciously low?

# %% tags=["solution"]
most_varied = np.argsort(X.var(axis=0))[-100:]
answer(cvc.naive_cv(KNeighborsClassifier(1), X[:, most_varied], y, folds=folds).estimate)

# %% [markdown] tags=["solution"]
# No class leaked, so any distance from one half is luck. With 50 patients, chance alone moves the
# estimate by 0.07 or more, as the grey histogram shows. A leak looks like the orange one.
