# Simulation sizes. A chapter's own parameters cell holds the standard ones.
quick:
  paper_reproduced: {n_simulations: 4, n_repeats: 2, n_cheap_simulations: 20}
standard: {}
paper:
  paper_reproduced: {n_simulations: 1000, n_repeats: 200, n_cheap_simulations: 1000}
