"""Save a table as people, Windows and spreadsheets do."""

import csv


def saved(frame, stem, draw, needs_header=True):
    """In a random format and layout. Returns the path."""
    suffix = draw.choice([".csv"] * 6 + [".tsv", ".txt", ".csv.gz", ".parquet", ".jsonl", ".xlsx"])
    path = stem.with_name(stem.name + suffix)
    frame = frame.rename(columns=draw.choice([str, str, str.upper, str.title]))
    if suffix == ".parquet":
        frame.to_parquet(path)
    elif suffix == ".jsonl":
        frame.to_json(path, orient="records", lines=True, double_precision=15)
    elif suffix == ".xlsx":
        frame.to_excel(path, index=draw.random() < 0.5, startrow=draw.randint(0, 2))
    elif suffix == ".csv.gz":
        frame.to_csv(path, index=False)
    else:
        path.write_bytes(_as_text(frame, draw, needs_header or draw.random() < 0.8).encode())
    return path


def _as_text(frame, draw, header):
    separator = draw.choice(",,;\t|")
    text = frame.to_csv(
        sep=separator,
        header=header,
        index=header and draw.random() < 0.3,
        decimal=draw.choice(".,") if separator != "," else ".",
        quoting=draw.choice([csv.QUOTE_MINIMAL] * 3 + [csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    )
    lines = text.splitlines()
    if draw.random() < 0.2:
        lines = [line + separator for line in lines]
    if draw.random() < 0.3:
        lines.insert(draw.randrange(1, len(lines)), draw.choice(["", separator * 2]))
    if draw.random() < 0.3:
        lines[:0] = [draw.choice(["Run 3", "Results of May, second try", "# made by a script"]), ""]
    return draw.choice(["", "\ufeff"]) + draw.choice(["\n", "\r\n"]).join(lines)
