"""What `--out` writes: tables, scores, plots, BibTeX, the record and the HTML report."""
