"""Builds the static site: `scripts/build-site`."""
