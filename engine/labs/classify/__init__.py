"""Classifiers of labelled text, or of rows of features."""
