"""Private: runs a study's steps under Snakemake or DVC, and skips those that are finished.

Start with `stage.py` (a step), `jobs.py` (one run of it) and `receipts.py` (when it is finished).
"""
