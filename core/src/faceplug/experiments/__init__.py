"""Grids of measurements: planned from flags or a file, shared out, cached, and judged against papers."""
