# Each claim names the findings for it, and any `against` it; chapters record them with `finding(key, ...)`.
- source: The digest
  claim: On the farm sales, the estimate meets the bank's limit and the interval does not.
  findings: [estimate-passes-interval-fails]
- source: The digest
  claim: The quadratic scores better than the line, so it is the one to deploy.
  findings: [quadratic-better]
  against: [line-or-curve]
- source: The digest
  claim: Holding out a fifth of a hundred rows harms the model and gives an unreliable test.
  findings: [refit-bias, small-test-set]
- source: The digest
  claim: Choosing a model is easier than measuring its error.
  findings: [selection-easier]
- source: The digest
  claim: An interval for the error is not a prediction interval.
  findings: [prediction-interval]
- source: The digest
  claim: A naive 90% interval can cover as seldom as six times in ten, and so mislead the bank.
  findings: [misses-shrink-with-n, bank-misled]
- source: The digest
  claim: Nested CV covers more often than the naive interval.
  findings: [nested-covers]
- source: The digest
  claim: CV strays further from the model's own error than from the average error. (The digest calls this a larger variance.)
  findings: [mse-ordering]
- source: The digest
  claim: For least squares, an imaginary second draw of prices would estimate our model's error as well as the real one.
  findings: [imaginary-prices]
- source: The digest
  claim: Refitting after a split invalidates the estimate and its interval.
  findings: [refit-invalidates]
  against: [refit-fixed-p]
- source: The digest
  claim: With plenty of data, a simple split is enough.
  findings: [refit-fixed-p]
  against: [refit-invalidates]
- source: The digest
  claim: The results need independent rows, and data that drift call for a temporal split.
  findings: [temporal-split, grouped-split, real-sales]
- source: The digest
  claim: The results matter only for unpenalised linear models.
  findings: []
  against: [opening-example]
- source: The digest
  claim: The results matter only for small data sets.
  findings: []
  against: [not-only-small-data, rates]
- source: The digest
  claim: More rows for the same features, or a stronger penalty, make the naive interval more accurate.
  findings: [misses-shrink-with-n, penalty-helps]
- source: The digest
  claim: For least squares, most common estimates of error are linearly invariant.
  findings: [all-invariant]
- source: The paper
  claim: For least squares, the CV estimate is independent of the true error, given the features.
  findings: [independence]
- source: The paper
  claim: The same holds for data splitting with a refit, for Cp and for the bootstrap.
  findings: [other-estimators]
- source: This book
  claim: The design matters little, and the true error's gap from its average shrinks no faster than CV's own noise as rows and features grow together.
  findings: [three-errors-differ, rates]
- source: The paper
  claim: Held-out losses are correlated, so the naive interval is too narrow.
  findings: [losses-correlated, naive-misses, folds-no-cure]
- source: The paper
  claim: In a sparse logistic model, a naive 90% interval misses about 30% of the time.
  findings: [opening-example]
- source: The paper
  claim: Over the paper's experiments as a whole, nested CV restores coverage, at the price of width and of many fits.
  findings: [paper-nested-covers, paper-widths, nested-repetitions]
- source: The Elements of Statistical Learning
  claim: CV estimates expected error well, and conditional error poorly.
  findings: [esl-unbiased, esl-nearer-expected, esl-negative]
- source: The Elements of Statistical Learning
  claim: Leave-one-out is no better than ten folds at following the conditional error.
  findings: [esl-loo-no-better]
- source: The Elements of Statistical Learning
  claim: Screening features before CV gives a wildly optimistic error.
  findings: [screening-outside]
- source: This book
  claim: The digest's own interval misses the truth, and no model could have met its bank's limit.
  findings: [kent-interval-misses, limit-unreachable]
- source: This book
  claim: With normal noise, nested CV's lower end is too cautious, so most of its misses are on the side that hurts.
  findings: [nested-lopsided, paper-nested-lopsided]
- source: This book
  claim: When a refit invalidates a holdout interval, it mostly errs on the safe side.
  findings: [refit-safe-side]
- source: This book
  claim: Outside least squares, CV can be correlated with the true error.
  findings: [correlation-returns]
- source: This book
  claim: A wider interval is not always a safer one.
  findings: [width-is-not-safety]
- source: This book
  claim: Skew breaks an interval's upper end, and leaning the interval mends much of the damage.
  findings: [skew-upper-end, assess-farms, assess-heavy-tails]
- source: This book
  claim: A whole search can be assessed, and two models compared, with the same tools.
  findings: [search-assessed, compare-covers]
- source: This book
  claim: Of many models, we can say which could be the best, and allow for having picked the winner.
  findings: [contenders, winners-curse, winner-interval]
- source: This book
  claim: With a rare class, accuracy misleads, and the number of positives sets how much can be known.
  findings: [accuracy-misleads, measure-picks-model, recall-is-wide, classifier-coverage, test-set-size]
- source: This book
  claim: A formula for the correlation, and a log scale, reduce the naive interval's misses above, but fail with few rows to a feature.
  findings: [own-idea-helps, own-idea-fails, own-idea-diagnosed]
