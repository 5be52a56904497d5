"""Whole jobs: train, cross-validate, load, evaluate, and the search behind `auto`."""
