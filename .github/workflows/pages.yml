name: Publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      # The build knows which runs are out of date, so the latest cache will always do.
      - uses: actions/cache/restore@v5
        with:
          path: _build/cache
          key: chapters-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: chapters-
      - name: Name the repository
        run: |
          printf '\nrepository: {url: "%s", branch: "%s"}\n' \
            "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" "$GITHUB_REF_NAME" >> _config.yml
      # It stops short of the job's six hours, so that finished chapters are saved for the next run.
      - run: make book PROFILE=paper
        timeout-minutes: 340
      - uses: actions/cache/save@v5
        if: always()
        with:
          path: _build/cache
          key: chapters-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
      - uses: actions/upload-artifact@v6
        with:
          name: download
          path: _build/html/cvcompanion-book.zip

  notebooks:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: download
      - name: Put the notebooks where Colab and Binder can open them
        env:
          REMOTE: https://x-access-token:${{ github.token }}@github.com/${{ github.repository }}
        run: |
          python3 -m zipfile --extract cvcompanion-book.zip cvcompanion-book
          cd cvcompanion-book
          git init --quiet
          git add --all
          git -c user.name="Pages workflow" -c user.email="" commit --quiet -m "Publish the notebooks"
          git push --quiet --force "$REMOTE" HEAD:refs/heads/published-notebooks

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
