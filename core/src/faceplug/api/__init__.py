"""Experiments as Python callers run them, with results that can write their own reports."""
