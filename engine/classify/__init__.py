"""Classifiers and optimisation."""
