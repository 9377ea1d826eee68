"""A scaffold with feminine references planted in it."""

import re
import tomllib
from pathlib import Path

DATA = Path(__file__).parents[1] / "data" / "attributes"
MARKED = (DATA / "planted.toml").read_text(encoding="utf-8").split("\n\n", 1)[1]


def unmarked(text):
    return re.sub("[«»]", "", text)


def planted_strings():
    """Each string by name, with the ranges of its planted references."""
    return {
        f"{sort}.{name}": (unmarked(text), _ranges(text))
        for sort, strings in tomllib.loads(MARKED).items()
        for name, text in strings.items()
    }


def _ranges(text):
    marks = enumerate(re.finditer("«(.*?)»", text))
    return [(mark.start() - 2 * count, mark.end() - 2 * count - 2) for count, mark in marks]
