"""Keywords as the flags of a command, and the flags in its messages as keywords."""

import functools
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from reachmap import _native

# These say where text is printed, or belong to one process of many.
NOT_KEYWORDS = frozenset({"help", "format", "output", "file", "shard", "dry-run"})

# A flag in a message, and its value. Only after a few flags is a plain word the value, and not the rest of a sentence.
_FLAG = re.compile(
    r"""(?<![\w-]) -- (?P<name> (?P<worded> keep|measure|split-by|by )\b | [a-z][a-z-]* )
    (?: [ ]<[^>]*> | [ ](?P<value> (?(worded) [a-z][a-z,-]* | \d[\w:/-]* (?:\.\d+)? ) ) \b )?""",
    re.VERBOSE,
)
_ENUMERATE = re.compile(r"`reachmap enumerate[^`]*`")


@functools.cache
def flags_of(*command: str) -> Mapping[str, str]:
    """How many values each of a command's flags takes: "none", "one" or "many"."""
    # `solve` and `check` take a table in place of a file.
    left_out = NOT_KEYWORDS - ({"file"} if command == ("puzzles",) else set())
    return {name: values for name, values in _native.describe(command)[1].items() if name not in left_out}


def items(value: object) -> list[str]:
    """A value's items, as the command line takes each."""
    if isinstance(value, bool):
        return ["yes" if value else "no"]
    if isinstance(value, os.PathLike):
        return [os.fsdecode(value)]
    if isinstance(value, range) and value.step == 1 and value:
        return [f"{value.start}{'..' if value.start < 0 else '-'}{value[-1]}"]
    if isinstance(value, Iterable) and not isinstance(value, str | bytes) and getattr(value, "ndim", None) != 0:
        return [text for item in value for text in items(item)]
    return [str(value)]


def flags(command: tuple[str, ...], keywords: Mapping[str, object]) -> list[str]:
    """The words that stand for keywords. `with_` is `--with`, since Python keeps that word for itself."""
    known, words = flags_of(*command), []
    for keyword, value in keywords.items():
        name = keyword.rstrip("_").replace("_", "-")
        if name not in known:
            names = ", ".join(sorted(map(_keyword, known)))
            raise TypeError(f"{command[-1]}() has no keyword {keyword!r}; it has {names}")
        if value is None:
            continue
        if known[name] == "none":
            words += [f"--{name}"] if value else []
        elif known[name] == "many":
            words += [f"--{name}={item}" for item in items(value)]
        else:
            words.append(f"--{name}={','.join(items(value))}")
    return words


def _keyword(flag: str) -> str:
    return "with_" if flag == "with" else flag.replace("-", "_")


@functools.cache
def _all_flags(*command: str) -> Mapping[str, str]:
    subcommands, own = _native.describe(command)
    inner = (_all_flags(*command, name) for name in subcommands if name != "help")
    return {name: values for each in inner for name, values in each.items()} | own


def in_python_terms(message: str) -> str:
    """`pass --memory 2G` becomes `pass memory="2G"`."""

    def keyword(found: re.Match[str]) -> str:
        name, value = found["name"], found["value"]
        if name not in _all_flags() or name in NOT_KEYWORDS:
            return "a table of puzzles" if name == "file" else found[0]
        if _all_flags()[name] == "none":
            return f"{_keyword(name)}=True" + (f" {value}" if value else "")
        if value is None:
            return _keyword(name)
        return f"{_keyword(name)}={value}" if re.fullmatch(r"[\d.]+", value) else f'{_keyword(name)}="{value}"'

    return _FLAG.sub(keyword, _ENUMERATE.sub("`reachmap.enumerate`", message))


@contextmanager
def explained() -> Iterator[None]:
    """Puts a refusal from the command line's code in Python's terms."""
    try:
        yield
    except ValueError as error:
        error.args = (in_python_terms(str(error)),)
        raise
