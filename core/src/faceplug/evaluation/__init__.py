"""Measuring a pipeline on a data set: protocols, runs and their results."""
