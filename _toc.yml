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
  - caption: Using the book
    chapters:
      - file: book/running
      - file: book/claims
      - file: book/glossary
      - file: book/teaching
  - caption: Manual
    chapters:
      - file: docs/command
      - file: docs/measures
      - file: docs/assess
      - file: docs/calibration
      - file: docs/paper
      - file: docs/fast-paths
      - file: docs/speed
      - file: docs/building
      - file: docs/exports
      - file: book/api
  - caption: Sources
    chapters:
      - file: book/bibliography
      - file: book/build_record
