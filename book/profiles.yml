# Simulation sizes. A chapter's own parameters cell holds the standard ones.
quick:
  farmland: {n_simulations: 60}
  generalization_error: {n_designs: 8, n_responses: 10}
  expected_vs_conditional: {n_training_sets: 10}
  what_cv_estimates: {n_designs: 8, n_responses: 5, n_simulations: 20}
  naive_misses: {n_simulations: 100, n_each: 20}
  data_splitting: {n_simulations: 60, n_each: 20}
  nested_cv: {n_simulations: 20, n_repeats: 5, n_seeds: 4}
  paper_reproduced: {n_simulations: 4, n_repeats: 2, n_cheap_simulations: 20}
  which_interval: {n_simulations: 20, n_repeats: 4, n_each: 4}
  choosing_models: {n_simulations: 12, n_screens: 5, n_searches: 4, n_contests: 4}
  classifiers: {n_simulations: 8}
  dependent_rows: {n_simulations: 12, n_each: 8}
  own_interval: {n_simulations: 12}
standard: {}
paper:
  farmland: {n_simulations: 4000}
  generalization_error: {n_designs: 200, n_responses: 50}
  what_cv_estimates: {n_designs: 1000, n_responses: 20, n_simulations: 2000}
  naive_misses: {n_simulations: 4000, n_each: 2000}
  data_splitting: {n_simulations: 4000, n_each: 2000}
  nested_cv: {n_simulations: 1000, n_repeats: 200, n_seeds: 100}
  paper_reproduced: {n_simulations: 1000, n_repeats: 200, n_cheap_simulations: 1000}
  which_interval: {n_simulations: 2000, n_repeats: 200, n_each: 2000}
  choosing_models: {n_simulations: 1000, n_screens: 200, n_searches: 400, n_contests: 1000}
  classifiers: {n_simulations: 2000}
  dependent_rows: {n_simulations: 1000, n_each: 1000}
  own_interval: {n_simulations: 2000}
