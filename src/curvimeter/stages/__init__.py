"""Private: one thin module a stage, each with `run(job)`: read, compute, write."""
