"""How large an input may be, after decompression. `docs/inputs.md` lists the same figures."""

from curvimeter.errors import InputError

LINE_CHARACTERS = 2**28
DOMAINS = 1000
COMPARED = 12  # predictors, models or domains, every pair of which is tested
SWEPT_SETTINGS = 100
EDGES = 50_000_000
MARKUP_BYTES = 2**30
NUMBERS = 2**28  # in a file of vectors or predictions that cannot be mapped
SENTENCES_A_WORD = 1000
PUBLICATION_BYTES, PUBLICATION_FILES = 2**36, 100_000
INDEX_BYTES = 2**25  # of a publication's list of files, and of its lock
ARCHIVE_RATIO = 100  # unpacked to packed
PARAMS_BYTES, PARAMS_DEPTH, PARAMS_VALUES = 2**20, 20, 100_000


def check_edges(count: int, place: object = "the graph") -> None:
    if count > EDGES:
        raise InputError(f"{place} passes the limit of {EDGES:,} edges. Use a subgraph.")


def check_length(characters: int, place: object) -> None:
    if characters > LINE_CHARACTERS:
        raise InputError(
            f"{place} passes the limit of {LINE_CHARACTERS:,} characters. Break it into parts."
        )


def check_markup(size: int, place: object) -> None:
    if size > MARKUP_BYTES:
        raise InputError(f"{place} passes the 1 GiB limit. Save it as a Parquet table.")


def check_numbers(count: int, place: object) -> None:
    if count > NUMBERS:
        raise InputError(
            f"{place} passes the limit of {NUMBERS:,} numbers. "
            "Use fewer rows, or for vectors an uncompressed .npy file, which has no limit."
        )


def check_compared(count: int, things: str) -> None:
    if count > COMPARED:
        raise InputError(f"{count} {things} pass the limit of {COMPARED}. Compare fewer at a time.")
