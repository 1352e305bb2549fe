"""Composing a pipeline, and fitting it to get a model."""
