# The farmland story. Every chapter that uses one of these names takes its value from here.
n_farms: 100
noise_sd: 350000.0
bank_limit: 350000.0
seed: 18
