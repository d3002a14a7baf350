"""Which files of a folder are its text: by kind, and in a data set's folder by split."""

import re
from pathlib import Path

from curvimeter.errors import InputError, setting
from curvimeter.io.notes import Notes
from curvimeter.io.streams import check_source, suffix_of
from curvimeter.io.tables import TABLE_SUFFIXES
from curvimeter.text.kinds import TEXT_SUFFIXES

EVERY_SPLIT = "all"
_SPLIT_WORDS = {
    "train": ("train", "training"),
    "validation": ("validation", "valid", "dev", "val"),
    "test": ("test",),
}
_ABOUT_THE_FOLDER = re.compile(r"(readme|licen[cs]e|copying|citation|changelog)(\.\w+)?", re.I)
# What `datasets` keeps beside the rows.
_BOOKKEEPING = re.compile(r"(state|dataset_infos?|dataset_dict)\.json|cache-\w+\.arrow")
_NEITHER_KIND = "files passed over, being neither text nor tables"


def source_files(
    path: Path, split: str | None = None, config: str | None = None, notes: Notes | None = None
) -> list[Path]:
    """The file itself, or the text files or the tables below a folder."""
    check_source(path, folder_allowed=True)
    if path.is_file():
        names_a_split = split not in (None, EVERY_SPLIT)
        if names_a_split or config:
            option = "split" if names_a_split else "config"
            raise InputError(
                f"{path} is one file, and {setting(option)} chooses among a folder's. "
                f"Name the data set's folder, or leave {setting(option)} out."
            )
        return [path]
    names = _of_one_kind(path, notes or Notes(path))
    if config:
        present = sorted({name.parts[0] for name in names if len(name.parts) > 1})
        names = [name for name in names if config in name.parts[:-1]]
        if not names:
            raise InputError(
                f'{path} has no folder for the config "{config}" '
                f"(found: {', '.join(present[:8]) or 'none'}). Correct {setting('config')}."
            )
    return [path / name for name in _of_one_split(path, names, split)]


def _of_one_kind(folder: Path, notes: Notes) -> list[Path]:
    """The folder's text files, or else its tables, or else its other files, relative to it."""
    texts: list[Path] = []
    tables: list[Path] = []
    others: list[Path] = []
    for file in sorted(folder.rglob("*")):
        name = file.relative_to(folder)
        if any(part[0] == "." for part in name.parts):
            if not file.is_dir():
                notes.count("hidden files passed over", name)
        elif file.is_dir():
            if file.is_symlink():
                notes.count("links to folders passed over", name)
        elif not file.is_file() or _BOOKKEEPING.fullmatch(file.name):
            notes.count(_NEITHER_KIND, name)
        elif suffix_of(file) in TEXT_SUFFIXES:
            texts.append(name)
        elif suffix_of(file) in TABLE_SUFFIXES:
            tables.append(name)
        else:
            others.append(name)
    texts_are_about_it = all(_ABOUT_THE_FOLDER.fullmatch(name.name) for name in texts)
    if texts and texts_are_about_it and (tables or others):
        notes.count("files about the folder passed over", texts[0], len(texts))
        texts = []
    if texts and tables:
        raise InputError(
            f"{folder} holds both text files ({texts[0].name}) and tables ({tables[0].name}). "
            "Name one file, or a folder with one kind."
        )
    if texts or tables:
        if others:
            notes.count(_NEITHER_KIND, others[0], len(others))
        return texts or tables
    # Their content must then show what they are.
    others = [name for name in others if not _ABOUT_THE_FOLDER.fullmatch(name.name)]
    if not others:
        raise InputError(f"{folder} holds no .txt, .md or table files. Name a folder that does.")
    return others


def _of_one_split(folder: Path, names: list[Path], split: str | None) -> list[Path]:
    """The files of `split`. As on the hub, it is a word in the name of a file or of its folder."""

    def files_of(wanted: str) -> list[Path]:
        synonyms = next((words for words in _SPLIT_WORDS.values() if wanted in words), [wanted])
        any_synonym = "|".join(map(re.escape, synonyms))
        whole_word = re.compile(rf"(?<![a-z])({any_synonym})(?![a-z])")
        return [name for name in names if whole_word.search(name.as_posix().lower())]

    by_split = {name: files_of(name) for name in _SPLIT_WORDS}
    present = {name: files for name, files in by_split.items() if files}
    if split and split != EVERY_SPLIT:
        if chosen := files_of(split.lower()):
            return chosen
        raise InputError(
            f'{folder} has no files of the split "{split}" '
            f"(found: {', '.join(present) or 'no splits'}). Correct {setting('split')}."
        )
    in_some_split = set().union(*present.values())
    is_divided = len(present) > 1 and len(in_some_split) == len(names)
    if is_divided and not split and suffix_of(names[0]) in TABLE_SUFFIXES:
        raise InputError(
            f"{folder} holds the splits {', '.join(present)}. "
            f"Set {setting('split')} to one of them, or to {EVERY_SPLIT}."
        )
    return names
