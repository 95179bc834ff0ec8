name: Publish the site

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  check:
    runs-on: ubuntu-latest
    permissions:
      pages: read
    outputs:
      build-type: ${{ steps.pages.outputs.build-type }}
    steps:
      - id: pages
        name: Read the source of GitHub Pages
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          build_type=$(gh api "repos/$GITHUB_REPOSITORY/pages" --jq .build_type) || build_type=none
          echo "build-type=$build_type" >> "$GITHUB_OUTPUT"
          [ "$build_type" = workflow ] ||
            echo "::notice::To publish the site, set Settings → Pages → Source to GitHub Actions."

  build:
    needs: check
    if: needs.check.outputs.build-type == 'workflow'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - uses: actions/setup-node@v7
        with:
          node-version-file: package.json
      - run: python -m pip install -r requirements.txt playwright
      - run: scripts/build-site public
      - name: Load the site in the runner's Chrome
        run: python -m tests.browser.check_site public
      - uses: actions/upload-pages-artifact@v5
        with:
          path: public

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
