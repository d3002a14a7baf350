"""The tables on one table of vectors, each with its conclusion."""

from collections.abc import Mapping
from typing import Any

from curvimeter.analyses.vectors.records import Edge, MeasuredVectors
from curvimeter.analyses.vectors.section.obstacles import MOST_DIMENSIONS
from curvimeter.analyses.vectors.section.words import STATISTICS, of_the_dimension
from curvimeter.report.rows import against_the_null
from curvimeter.report.tables import Estimated, Number, Range, Row, Table, Token, Words
from curvimeter.report.words import RUNGS, among_its_nulls, counted, estimate_in, number

PLANTED = {"positive": "spheres", "flat": "flat spaces", "negative": "saddles"}
_OF_A_GROUP = {
    "dimension": "Dimension",
    "ollivier": "Curvature",
    "neighbours_within": "Neighbours within",
}


def fits(vectors: MeasuredVectors) -> Table:
    resolution = vectors.resolution

    def row(name: str, fit: Mapping[str, Any]) -> Row:
        return {
            Words("Points"): name,
            Estimated("Median curvature", "+.2f"): estimate_in(fit, "curvature"),
            Number("Share positive", ".0%"): fit.get("positive"),
            Number("Share negative", ".0%"): fit.get("negative"),
        }

    patch = resolution["patch"] or 0
    rows = [
        row(f"Yours, in patches of {times * patch}", fit)
        for times, fit in enumerate(resolution["fits"], 1)
    ]
    plantings = [(truth, fit) for truth, each in resolution["planted"].items() for fit in each]
    rows += [row(f"Simulated {PLANTED[truth].removesuffix('s')}", fit) for truth, fit in plantings]
    right = sum(fit["verdict"] == truth for truth, fit in plantings)
    said = "No simulation was needed."
    if plantings:
        said = (
            f"Of {len(plantings)} simulated spaces with their dimension, size and noise, it got "
            f"{right} right."
        )
    for rung, alarms in resolution["false_alarms"].items():
        said += f" Of 39 draws of {RUNGS[rung]}, {alarms} were curved in the same way as yours."
    note = (
        "A patch is a point's nearest neighbours. Curvature has no units: flat is within "
        f"±{resolution['margin']}, and a whole 2-sphere has +4. The shares are of patches beyond "
        "that margin."
    )
    return Table("Can the fit tell curved from flat here?", said, rows, note)


def dimensions(vectors: MeasuredVectors) -> Table:
    counts, resolution = vectors.counts, vectors.resolution
    estimates = [("Nearest neighbours", counts["points"], vectors.dimension)]
    if vectors.whole_null:
        estimates.append(("The same on noise", counts["points"], vectors.whole_null["dimension"]))
    if resolution["tangent_dimension"]:
        estimates.append(("For the verdict", counts["sample"], resolution["tangent_dimension"]))
    rows: list[Row] = [
        {Words("Estimate"): name, Number("Points", ","): points, Number("Dimension", ".2f"): value}
        for name, points, value in estimates
    ]
    note = (
        f"Curvature can be fitted in 2 to {MOST_DIMENSIONS} dimensions. More would need far "
        "larger patches."
    )
    if needed := resolution["points_needed"]:
        note += f" In these it needs {needed:,} points."
    return Table("How many dimensions do they have?", of_the_dimension(vectors), rows, note)


def against_flat_nulls(vectors: MeasuredVectors) -> Table:
    rows: list[Row] = [
        {
            Words("Statistic"): name,
            Words("Flat null"): RUNGS[rung],
            Number("The data"): test["observed"],
            **against_the_null(test, ".3f"),
        }
        for statistic, name in STATISTICS.items()
        for rung, tests in vectors.tests.items()
        if (test := tests.get(statistic))
    ]
    said = ["They cannot: they also follow dimension and clustering."]
    if vectors.verdict == "tree":
        said = ["A δ of 0 is a tree's."]
    for statistic in "ollivier", "delta":
        by_rung = {RUNGS[rung]: tests.get(statistic) for rung, tests in vectors.tests.items()}
        said.append(f"{STATISTICS[statistic]} {among_its_nulls(by_rung)}.")
    note = (
        f"On {vectors.counts['sample']:,} points. Every null is flat, and each keeps more of the "
        "data: its width, its covariance, its intrinsic dimension (matched by a Gaussian of "
        f"{counted(vectors.rungs['flat'], 'dimensions')}), and then {vectors.rungs['clusters']} "
        "fitted clusters about new centres. Neighbour-graph curvature is the mean Ollivier "
        "curvature with 10 neighbours. "
        "Triangles are made of shortest paths between neighbours, and are wider than flat ones "
        "where curvature is positive."
    )
    title = "Do the usual measures show curvature?"
    return Table(title, " ".join(said), rows, note, keys=2)


def groups(vectors: MeasuredVectors) -> Table:
    rows: list[Row] = []
    for group in vectors.groups:
        row: dict[Words, object] = {
            Token("Label"): group["label"],
            Number("Points", ","): group["points"],
        }
        for statistic, name in _OF_A_GROUP.items():
            test = group["tests"].get(statistic)
            row[Number(name, ".2f")] = test and test["observed"]
            row[Range(f"{name} at random", ".2f")] = test and test["null_interval"]
        rows.append(row)
    outside = {
        statistic: sum(
            bool((test := group["tests"].get(statistic)) and test["different"])
            for group in vectors.groups
        )
        for statistic in _OF_A_GROUP
    }
    said = (
        f"Of {len(vectors.groups)}, {outside['neighbours_within']} differ in how many neighbours "
        f"they have within the group, {outside['dimension']} in dimension and "
        f"{outside['ollivier']} in neighbour-graph curvature. One in 20 does by chance."
    )
    return Table("Do the labelled groups differ from random ones?", said, rows)


def most_curved(vectors: MeasuredVectors) -> Table:
    def ends(edge: Edge) -> dict[Words, object]:
        cells: dict[Words, object] = {}
        for which, row, name in zip(("One", "Other"), edge["rows"], edge["names"], strict=True):
            cells[Number(f"{which} row", "d")] = row + 1
            if name != f"row {row + 1}":
                cells[Token(f"{which} name")] = name
        return cells

    rows: list[Row] = [
        {Words("Rank"): f"{which} {rank}", **ends(edge), Number("κ", "+.3f"): edge["ollivier"]}
        for which, sign in {"lowest": "negative", "highest": "positive"}.items()
        for rank, edge in enumerate(vectors.edges[sign], 1)
    ]
    lowest = vectors.edges["negative"][0]
    first, second = (row + 1 for row in lowest["rows"])
    said = (
        f"Curvature is lowest between rows {first} and {second} (κ = "
        f"{number(lowest['ollivier'])}), whose other neighbours lie furthest apart. No single edge "
        "is tested against chance."
    )
    title = "Which edges of the neighbour graph are most curved?"
    return Table(title, said, rows, "Rows count from 1, without any header.")
