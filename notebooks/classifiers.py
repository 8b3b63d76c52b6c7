# %% [markdown]
# # Which loans default?
#
# > **The bank has a second model, which says whether a farm loan will go bad. It is right more than
# > nine times in ten. Should the bank be impressed?**
#
# Not by that number. Few loans go bad, so a model that approves them all is right about as often.
# What the bank cares about is how many defaults are caught, and the evidence for that lies in the
# defaults alone. There are only a few dozen of them, so the measures that matter come with much
# wider intervals than the one that does not.

# %% tags=["parameters"]
n_loans = 600
seed = 18
n_simulations = 300

# %% tags=["hide-input"]
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import norm
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

import cvcompanion as cvc
from cvcompanion import plots
from cvcompanion.notebook import answer, finding, say, show
from cvcompanion.plots import COLORS, miss_rate
from cvcompanion.simulation import LogisticScenario

# %% [markdown]
# ## The loans
#
# For each loan the bank knows eight things, all put on a standard scale. Two of them matter: the
# debt next to the farm's value, and how much the harvest varies. The response is 1 if the loan
# *defaulted* and 0 if it was repaid. We call a default the *positive* class, which means only that
# it is the thing we are looking for.
#
# A logistic regression gives each loan a probability of default, and *flags* the loan if that is
# over one half. We cross-validate it as we did the appraiser, with one change. The folds are
# *stratified*: each gets its fair share of the defaults, so that none is left without any.

# %%
loans = LogisticScenario(n_loans, 8, LogisticRegression(), coefficients=(1.5, 0.8), intercept=-3.5)
sample = loans.draw(seed)
X, defaulted = sample.X, sample.y == 1

folds = StratifiedKFold(10, shuffle=True, random_state=seed)
flagged = cross_val_predict(LogisticRegression(), X, defaulted, cv=folds)
caught, missed = flagged & defaulted, ~flagged & defaulted
false_alarm = flagged & ~defaulted

# %% tags=["hide-input"]
accuracy, lazy = np.mean(flagged == defaulted), np.mean(~defaulted)
title = f"The model is right about {accuracy:.0%} of loans, and catches {caught.sum()} of {defaulted.sum()} defaults"
fig, ax = plots.figure(title, height=4)
kinds = {
    "Defaults caught": (caught, "o", COLORS["assess"]),
    "Defaults missed": (missed, "X", COLORS["naive"]),
    "False alarms": (false_alarm, "s", COLORS["nested"]),
    "Rightly approved": (~flagged & ~defaulted, ".", COLORS["data"]),
}
per_row, start = int(np.ceil(np.sqrt(2 * n_loans))), 0
for name, (rows, marker, color) in kinds.items():
    line, place = np.divmod(start + np.arange(rows.sum()), per_row)
    ax.scatter(place, -line, s=34, marker=marker, color=color, lw=0, label=f"{name}: {rows.sum()}")
    start += rows.sum()
ax.axis("off")
fig.legend(loc="outside lower left", ncols=2, handletextpad=0, columnspacing=1)
show(
    fig,
    "loans",
    "One mark for each loan. The defaults fill a line or two at the top, and most of them were missed.",
)

# %% tags=["remove-input"]
finding(
    "accuracy-misleads",
    "The model of loan defaults is less than three points more accurate than approving every loan, if at all, and it misses most defaults.",
    accuracy - lazy < 0.03 and missed.sum() > caught.sum(),
    f"The model's accuracy is {accuracy:.1%}. Approving all {n_loans} loans, without looking at any, scores {lazy:.1%}.",
)

# %% [markdown]
# ## Measures that look at the defaults
#
# *Accuracy*, the share of right calls, counts a repaid loan and a default alike. The repaid loans
# far outnumber the others, so they settle the score among themselves. Three other measures leave
# the rightly approved loans out altogether.
#
# - *Recall* is the share of the defaults that were caught. It is the lender's worry.
# - *Precision* is the share of the flagged loans that did default. It is the farmer's worry, since
#   a false alarm is a sound farm refused.
# - *F1* is a compromise: twice the catches, over the defaults plus the flags. It is high only when
#   both of the others are.
#
# Each is a line of arithmetic, and the package gives the same numbers under scikit-learn's names.

# %%
by_hand = {
    "recall": caught.sum() / defaulted.sum(),
    "precision": caught.sum() / flagged.sum(),
    "f1": 2 * caught.sum() / (defaulted.sum() + flagged.sum()),
}
naive = {
    name: cvc.naive_cv(LogisticRegression(), X, defaulted, loss=name, folds=folds)
    for name in by_hand
}
for name, value in by_hand.items():
    print(f"{name:9}  by hand {value:.3f}  package {naive[name].estimate:.3f}")

# %% [markdown]
# All three depend on where we draw the line. One half is a poor place for it here, because a missed
# default costs the bank far more than a false alarm does. `class_weight="balanced"` lowers the line,
# in effect, by making the defaults count as much in the fit as all the repaid loans together.
#
# A fourth measure needs no line at all. The *ROC AUC* is the chance that a loan which defaulted was
# given a higher risk than one which did not. It judges the order of the loans: one half is
# guessing, and one is perfect.
#
# A `leaderboard` gives every model and every measure from one set of splits. We enter the plain
# model, the cautious one, and the one that approves everything. In the figure, a filled dot marks a
# model that could be the best by the first measure, recall.

# %%
models = {
    "Plain": LogisticRegression(),
    "Cautious": LogisticRegression(class_weight="balanced"),
    "Approve all": DummyClassifier(),
}
measures = ["recall", "accuracy", "f1", "roc_auc"]
board = cvc.leaderboard(models, X, sample.y, loss=measures, confidence_level=0.9, rng=seed)

# %% tags=["hide-input"]
fig = board.plot()
leaders = board.table[["recall", "accuracy"]].idxmax()
plots.retitle(fig, f"{leaders.recall} wins on recall, and {leaders.accuracy} on accuracy")
show(
    fig,
    "measures",
    "Intervals for three models on four measures. Their order changes from one to the next.",
)

# %% tags=["remove-input"]
cautious = board.intervals["Cautious"]
widths = {name: each.high - each.low for name, each in cautious.items()}
finding(
    "measure-picks-model",
    "Of three models of loan defaults, the one that catches the most has the worst accuracy.",
    board.table.accuracy.idxmin() == board.best,
    f"The cautious model's recall is {cautious['recall'].estimate:.0%} and its accuracy {cautious['accuracy'].estimate:.0%}. "
    f"Its AUC is {cautious['roc_auc'].estimate:.2f}, against {board.table.roc_auc['Plain']:.2f} for the plain one.",
)

# %% [markdown]
# The two fitted models rank the loans about equally well, as their AUCs show. They differ in
# where they draw the line, and that is a business decision. So choose the measure before you choose
# the model, and choose it by what a mistake costs. If you can put a price on each kind of mistake,
# the best measure is that price, which the last exercise tries.
#
# ## Why the intervals are so wide
#
# Accuracy is a mean with one term for each row, so its standard error comes from their spread.
# Recall is one mean divided by another. Let $a_i$ be 1 for a caught default, $b_i$ be 1 for any
# default, and both be 0 otherwise. Then recall is $\bar a$ over $\bar b$. But we can
# still ask how far each row pulls it. For a ratio $r = \bar a / \bar b$, row $i$'s *effect* is
#
# $$\frac{a_i - r \, b_i}{\bar b} .$$
#
# In a large sample, the ratio strays from its true value as a mean of such effects would. So they can stand in for the
# losses in everything that we have learned, and that is how the package treats any such measure.

# %%
effects = (caught - by_hand["recall"] * defaulted) / defaulted.mean()
print(f"Standard error by hand: {effects.std(ddof=1) / np.sqrt(n_loans):.4f}")
print(f"From the package:       {naive['recall'].standard_error:.4f}")
print(f"Loans with any effect:  {np.count_nonzero(effects)} of {n_loans}")

# %% [markdown]
# Look at the last line. For a repaid loan $a_i$ and $b_i$ are both zero, so it has no effect on
# recall at all. We might as well not have collected it, as far as this measure goes. Each default
# has a large effect, magnified by the small $\bar b$ beneath it. The sample size that counts is the
# number of defaults.

# %% tags=["remove-input"]
finding(
    "recall-is-wide",
    "With a rare class, the interval for recall is more than twice as wide as the one for accuracy.",
    widths["recall"] > 2 * widths["accuracy"],
    f"For the cautious model, the 90% intervals are {100 * widths['accuracy']:.0f} points wide for accuracy, {100 * widths['recall']:.0f} for recall, "
    f"{100 * widths['f1']:.0f} for F1 and {100 * widths['roc_auc']:.0f} for AUC. All four come from the same {n_loans} loans.",
)

# %% [markdown]
# The other measures sit in between. F1 also feels the false alarms, of which there are more. AUC
# rests on the defaults too, but it learns more from each of them: not only whether the loan was
# over a line, but how many repaid loans it ranked above.
#
# A paper that reports an F1 to three decimals from a few dozen positives has, as a rule, one digit
# that means something. Whether two models differ is a question for `compare`.
#
# ## Do they keep their promise?
#
# A wide interval is not yet an honest one. With a few dozen defaults a share is far from normal,
# and the held-out calls are [tied to one another](naive_misses.ipynb) as the appraisals were.
# `assess` measures those ties from the rows' effects. For recall and F1 it then takes the ends
# from a formula for proportions, Jeffreys' interval, which leans away from 0 and 1 and never
# crosses them. The paper does not treat these measures, so this study is ours. We draw many books
# of loans, and judge each interval against its own model's score on 20,000 new ones.

# %%
names = {"recall": "Recall", "f1": "F1", "roc_auc": "ROC AUC"}
scenarios = {name: replace(loans, loss=loss) for loss, name in names.items()}
study = partial(cvc.coverage_study, confidence_level=0.9, rng=seed, n_jobs=-1)
summary = cvc.summarize_coverage(
    study(scenarios, [cvc.naive_cv, cvc.assess], n_simulations=n_simulations)
)

# %% tags=["hide-input"]
worst = summary[["below", "above"]].max(axis=1).groupby(level=1).max()
title = f"On its worst side, assess misses {worst['assess']:.0%} and the naive interval {worst['naive_cv']:.0%}"
show(
    plots.miss_bars(summary, title),
    "coverage",
    "Bars of misses below and above, for two methods and three measures, beside the promised 5%.",
)

# %% tags=["remove-input"]
ours = summary.xs("assess", level=1)
finding(
    "classifier-coverage",
    "For recall, F1 and AUC, and on each side, `assess` misses at most 8% of the time, where 5% is promised.",
    worst["assess"] <= 0.08,
    "For the plain model, on both sides together, where 10% is allowed, it missed "
    + ", ".join(f"{miss_rate(row)} for {name}" for name, row in ours.iterrows())
    + ".",
)

# %% [markdown]
# For these measures higher is better, so the sides have changed places. The miss that hurts is now
# the one *below*, where the model catches fewer defaults than we said it could. A bank that wants a
# guarantee should ask for a lower bound, with `alternative="greater"`.
#
# ## How many loans does a test need?
#
# Suppose that the model is fitted and frozen, and a regulator wants it tested on new loans. Nothing
# is refitted now, so the rows really are independent, and we need only the outcomes and the calls.
# `assess_predictions` takes those two arrays.

# %%
frozen = models["Cautious"].fit(X, sample.y)
test = replace(loans, n_rows=1000).draw(seed + 1)
cvc.assess_predictions(test.y, frozen.predict(test.X), loss="recall", confidence_level=0.9)

# %% [markdown]
# Be careful what you hand it. The array `flagged` from the top of this page looks like a set of
# test predictions, since no loan was called by a model that had seen it. But it came from ten
# models that share their training rows, and treating it as a test set gives back the naive
# interval. *Out-of-fold predictions are not a test set.*
#
# To plan a test, turn the standard error around. Among $m$ defaults, a recall of $r$ has a 90%
# interval that reaches about $1.645 \sqrt{r(1-r)/m}$ to each side. For a reach of $w$ we need
#
# $$m = 1.645^2 \, \frac{r(1-r)}{w^2}$$
#
# defaults, however many loans it takes to find them. Below we test the same frozen model in three
# markets, with more defaults and with fewer, and on test sets of many sizes.


# %% tags=["hide-input"]
def reach(intercept, n_rows):
    """The number of defaults in one test set, and half the width of its interval for recall."""
    new = replace(loans, intercept=intercept, n_rows=n_rows).draw(seed + n_rows)
    found = cvc.assess_predictions(
        new.y, frozen.predict(new.X), loss="recall", confidence_level=0.9
    )
    return n_rows, new.y.sum(), (found.high - found.low) / 2, found.estimate


sizes = 500 * 2 ** np.arange(8)
columns = ["loans", "defaults", "reach", "recall"]
markets = [pd.DataFrame([reach(b, n) for n in sizes], columns=columns) for b in (-5, -3.5, -2)]

# %% tags=["hide-input"]
fig, axes = plots.figure(
    "The number of defaults sets the width, whatever the number of loans", height=5.6, rows=2
)
for ax, column in zip(axes, ["loans", "defaults"], strict=True):
    for market, style in zip(markets, ["o-", "s--", "^:"], strict=True):
        share = market.defaults.sum() / market.loans.sum()
        ax.plot(
            market[column],
            market.reach,
            style,
            color=COLORS["assess"],
            label=f"{share:.0%} default",
        )
    ax.set(
        xlabel=f"{column.capitalize()} in the test set",
        ylabel="Reach of the\n90% interval",
        ylim=(0, None),
    )
    plots.log_axis(ax, [1000, 10_000] if column == "loans" else [10, 100, 1000, 10_000])
    plots.percent(ax.yaxis)
axes[0].legend(handlelength=3)
show(
    fig,
    "test-size",
    "Against the number of loans, three markets give three curves. Against the number of defaults they nearly coincide.",
)

# %% tags=["remove-input"]
tests = pd.concat(markets).query("defaults >= 50")
formula = norm.isf(0.05) * np.sqrt(tests.recall * (1 - tests.recall) / tests.defaults)
gap, usual = (tests.reach / formula - 1).abs().max(), markets[1].iloc[-1]
needed = norm.isf(0.05) ** 2 * usual.recall * (1 - usual.recall) / 0.05**2
finding(
    "test-set-size",
    "With fifty defaults or more, their number and the recall give the interval's half-width to within 5% of itself, whatever the number of loans.",
    gap < 0.05,
    f"In {len(tests)} test sets from three markets, the largest gap between the formula and the interval was {gap:.1%}.",
)
say(f"""
    In the bank's own market the model's recall is about {usual.recall:.0%}. To know that to within five points takes about {needed:.0f} defaults, which means some
    {round(needed * usual.loans / usual.defaults, -2):,.0f} loans. Halving the reach takes four times as many. If the outcomes are known and the features are dear, keep every default and
    sample the repaid loans at random. Never look for defaults by the model's own score. Recall is unchanged by such sampling. Precision and accuracy are not, unless you make up for the sampling with `sample_weight`.
""")

# %% [markdown]
# ## In practice
#
# - With a rare class, set any accuracy beside that of a model which never predicts the class.
# - Choose the measure first, by what each kind of mistake costs, and say which class is positive.
# - Count your evidence in positives. A few dozen give a middling recall to within ten or fifteen
#   points.
# - Use `assess` for a model that you will refit, and `assess_predictions` only for a frozen model
#   on rows that it has never seen.
#
# ## Check yourself

# %% [markdown] tags=["question"]
# A fraud detector is 99% accurate, and 1% of payments are fraud. How good is it?
#
# - [ ] Very good: it errs once in a hundred
#   - So does a detector that never flags anything.
# - [x] We cannot tell from that number
#   - It could catch every fraud or none. Ask for its recall and its precision.
# - [ ] Useless
#   - It may be. But a detector that catches every fraud, with one false alarm for each, has this
#     accuracy too.

# %% [markdown] tags=["question"]
# We add 10,000 repaid loans to a test set. What happens to the interval for recall?
#
# - [ ] It narrows, since the test set is larger
#   - A repaid loan has no effect on recall at all.
# - [ ] It widens, since defaults are now rarer
#   - Their share has fallen, but their number has not.
# - [x] Nothing
#   - Recall rests on the defaults alone. The interval for precision would change.

# %% [markdown] tags=["question"]
# Can we give the output of `cross_val_predict` to `assess_predictions`?
#
# - [x] No: those predictions come from models that share their training rows
#   - Their losses are tied together, so we would get the naive interval back. Use `assess`.
# - [ ] Yes: no row was predicted by a model that had seen it
#   - That keeps the estimate fair. It does not make the losses independent.
# - [ ] No: the folds are too small for it
#   - The predictions of all the folds are pooled, so size is not the trouble.

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"]
# **1. Think.** A colleague evens out the classes by copying each default ten times, and then
# cross-validates a deep tree. Its recall is nearly perfect. What has gone wrong?

# %% [markdown] tags=["solution"]
# The copies of one default land in different folds, so the tree is tested on loans that it has
# memorised. Resampling is a step that looks at the response, and belongs inside the folds, in a
# pipeline. `assess` notices exact copies, keeps them on one side of each split, and says so. It
# cannot notice near copies, such as those that SMOTE makes up.

# %% [markdown] tags=["exercise"]
# **2. Change a parameter.** The regulator wants a recall near 80% known to within two points, at
# 90%. By the formula, how many defaults must the test set hold?

# %% tags=["solution"]
answer(norm.isf(0.05) ** 2 * 0.8 * 0.2 / 0.02**2)

# %% [markdown] tags=["solution"]
# The reach is squared in the formula, so two points take over six times the defaults that five do.
# Divide by the rate of default to get the number of loans.

# %% [markdown] tags=["exercise"]
# **3. Code.** A missed default costs 10 units and a false alarm 1. Write that as a loss with
# `cvc.measure`, and `compare` the plain model with the cautious one on `X` and `sample.y`, with
# `rng=seed`. How much more does the plain one cost for each loan?

# %% tags=["solution"]
cost = cvc.measure(lambda y, call: 10 * (y > call) + (y < call), bounds=(0, 10), name="cost")
extra = cvc.compare(models["Plain"], models["Cautious"], X, sample.y, loss=cost, rng=seed)
print(extra)
answer(extra.estimate)

# %% [markdown] tags=["solution"]
# A positive difference favours the cautious model, although it is the less accurate. Once mistakes
# have prices, there is a loss for each row again, and the result is in units that the bank can use.
