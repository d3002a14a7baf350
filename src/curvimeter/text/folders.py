"""Which files of a folder are its text: by kind, and in a data set's folder by split."""

import re
from pathlib import Path

from curvimeter.errors import InputError, setting
from curvimeter.io.notes import Notes
from curvimeter.io.streams import check_source, suffix_of
from curvimeter.io.tables import TABLE_SUFFIXES
from curvimeter.text.kinds import TEXT_SUFFIXES

EVERY_SPLIT = "all"
_SPLITS = {"train": "train|training", "validation": "validation|valid|dev|val", "test": "test"}
_ABOUT_THE_FOLDER = re.compile(r"(readme|licen[cs]e|copying|citation|changelog)(\.\w+)?", re.I)
# What `datasets` keeps beside the rows.
_BOOKKEEPING = re.compile(r"(state|dataset_infos?|dataset_dict)\.json|cache-\w+\.arrow")


def source_files(
    path: Path, split: str | None = None, config: str | None = None, notes: Notes | None = None
) -> list[Path]:
    """The file itself, or the text files or the tables below a folder."""
    check_source(path, folder_allowed=True)
    if path.is_file():
        if option := "split" if split not in (None, EVERY_SPLIT) else config and "config":
            raise InputError(
                f"{path} is one file, and {option} chooses among a folder's. Name the data set's "
                f"folder, or leave {setting(option)} out."
            )
        return [path]
    names = _of_one_kind(path, notes or Notes(path))
    if config:
        present = sorted({name.parts[0] for name in names if len(name.parts) > 1})
        if not (names := [name for name in names if config in name.parts[:-1]]):
            raise InputError(
                f'{path} has no folder for the config "{config}" '
                f"(found: {', '.join(present[:8]) or 'none'}). Correct {setting('config')}."
            )
    return [path / name for name in _of_one_split(path, names, split)]


def _of_one_kind(folder: Path, notes: Notes) -> list[Path]:
    texts: list[Path] = []
    tables: list[Path] = []
    others: list[Path] = []
    for file in sorted(folder.rglob("*")):
        name = file.relative_to(folder)
        if any(part[0] == "." for part in name.parts):
            notes.count("hidden files passed over", name, not file.is_dir())
        elif file.is_dir():
            notes.count("links to folders passed over", name, file.is_symlink())
        elif not file.is_file() or _BOOKKEEPING.fullmatch(file.name):
            notes.count("files passed over, being neither text nor tables", name)
        elif suffix_of(file) in (*TEXT_SUFFIXES, *TABLE_SUFFIXES):
            (texts if suffix_of(file) in TEXT_SUFFIXES else tables).append(name)
        else:
            others.append(name)
    if (tables or others) and all(_ABOUT_THE_FOLDER.fullmatch(name.name) for name in texts):
        notes.count("files about the folder passed over", texts and texts[0], len(texts))
        texts = []
    if texts and tables:
        raise InputError(
            f"{folder} holds both text files ({texts[0].name}) and tables ({tables[0].name}). "
            "Name one file, or a folder with one kind."
        )
    if texts or tables:
        kind = "files passed over, being neither text nor tables"
        notes.count(kind, others and others[0], len(others))
        return texts or tables
    # Their content must then show what they are.
    if not (others := [name for name in others if not _ABOUT_THE_FOLDER.fullmatch(name.name)]):
        raise InputError(f"{folder} holds no .txt, .md or table files. Name a folder that does.")
    return others


def _of_one_split(folder: Path, names: list[Path], split: str | None) -> list[Path]:
    """As on the hub, a split's name is a word in the name of a file or of its folder."""

    def of(wanted: str) -> list[Path]:
        words = next((own for own in _SPLITS.values() if wanted in own.split("|")), None)
        word = re.compile(rf"(?<![a-z])({words or re.escape(wanted)})(?![a-z])")
        return [name for name in names if word.search(name.as_posix().lower())]

    present = {name: files for name in _SPLITS if (files := of(name))}
    if split and split != EVERY_SPLIT:
        if chosen := of(split.lower()):
            return chosen
        raise InputError(
            f'{folder} has no files of the split "{split}" '
            f"(found: {', '.join(present) or 'no splits'}). Correct {setting('split')}."
        )
    divided = len(present) > 1 and len(set().union(*present.values())) == len(names)
    if divided and not split and suffix_of(names[0]) in TABLE_SUFFIXES:
        raise InputError(
            f"{folder} holds the splits {', '.join(present)}. "
            f"Set {setting('split')} to one of them, or to {EVERY_SPLIT}."
        )
    return names
