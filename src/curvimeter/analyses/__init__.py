"""A folder for each analysis. `docs/architecture.md` says what one holds, and how to add one."""

# In the order of the report, and of `params.yaml`.
NAMES = [
    "corpus",
    "uncertainty",
    "heads",
    "vectors",
    "spaces",
    "layers",
    "graph",
    "reliability",
]
