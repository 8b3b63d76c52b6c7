format: jb-book
root: book/index
parts:
  - caption: What is being estimated
    chapters:
      - file: notebooks/farmland
      - file: notebooks/generalization_error
      - file: notebooks/expected_vs_conditional
      - file: notebooks/what_cv_estimates
  - caption: How sure we can be
    chapters:
      - file: notebooks/naive_misses
      - file: notebooks/data_splitting
      - file: notebooks/nested_cv
      - file: notebooks/paper_reproduced
      - file: notebooks/which_interval
  - caption: In the field
    chapters:
      - file: notebooks/choosing_models
      - file: notebooks/classifiers
      - file: notebooks/dependent_rows
      - file: notebooks/your_own_data
      - file: notebooks/own_interval
  - caption: Reference
    chapters:
      - file: book/claims
      - file: book/glossary
      - file: book/teaching
      - file: book/api
      - file: book/bibliography
      - file: book/build_record
