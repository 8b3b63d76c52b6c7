quick:
  limit: {sizes: [1]}
standard:
paper:
