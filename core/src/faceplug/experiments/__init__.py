"""Measuring pipelines: a configuration becomes a plan, and the runner fills its grid of results."""
