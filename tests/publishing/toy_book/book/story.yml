n_farms: 100
seed: 1
