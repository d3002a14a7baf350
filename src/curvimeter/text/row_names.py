"""Names and labels that are running text, which a page may not quote unless they are public."""

from collections.abc import Iterable

_MOST_WORDS, _MOST_BYTES = 3, 40  # anything longer is running text


def stand_ins(texts: Iterable[str], kind: str) -> dict[str, str]:
    """What to call each long text: `kind`, and the number of the first row that has it."""
    replacements: dict[str, str] = {}
    for row, text in enumerate(texts, 1):
        if len(text.split()) > _MOST_WORDS or len(text.encode(errors="replace")) > _MOST_BYTES:
            replacements.setdefault(text, f"{kind} {row}")
    return replacements


def without_running_text(texts: list[str] | None, kind: str) -> list[str] | None:
    if texts is None:
        return None
    replacements = stand_ins(texts, kind)
    return [replacements.get(text, text) for text in texts]
