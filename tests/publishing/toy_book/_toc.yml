format: jb-book
root: book/index
parts:
  - caption: Chapters
    numbered: true
    chapters:
      - file: notebooks/prices
      - file: notebooks/limit
  - caption: Reference
    chapters:
      - file: book/claims
      - file: book/record
