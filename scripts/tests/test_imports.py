"""Imports run one way: no two files or folders of a Rust module import each other, even through others."""

import graphlib
import re
from collections import defaultdict

import pytest

ROOTS = ["enumerator/src/lib.rs", "analysis/src/lib.rs", "report/src/lib.rs"]

# A path, up to and with any braces that follow it.
PATH = re.compile(r"\b(pub(?:\(\w+\))? use )?(\w+(?:::\w+)*)::(\w+|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})")


def modules(file, name=()):
    """The code of each module, without comments, strings and unit tests, by its path from the root."""
    code = re.sub(r'//[^\n]*|pub\(in [\w:]+\)|"(?:[^"\\\n]|\\.)*"', "", file.read_text())
    code = re.sub(r"#\[cfg\(test\)\]\nmod \w+(;| \{.*)", "", code, flags=re.DOTALL)
    found = {name: code}
    for child in re.findall(r"^(?:pub\S* )?mod (\w+);", code, re.MULTILINE):
        leaf = file.with_name(f"{child}.rs")
        found |= modules(leaf if leaf.exists() else file.parent / child / "mod.rs", (*name, child))
    return found


def paths(code):
    """Each path in the code, and whether it is a re-export."""
    for exported, start, rest in PATH.findall(code):
        for end in re.findall(r"\w+(?:::\w+)*", re.sub(r"::\{[^{}]*\}", "", rest[1:-1]) if rest[0] == "{" else rest):
            yield (*start.split("::"), *end.split("::")), bool(exported)


def defining_module(all_modules, module, path):
    """The module that defines what a path names, through any re-exports. None for a path outside the crate."""
    if path[0] not in ("crate", "super") and (*module, path[0]) not in all_modules:
        return None
    for word in path:
        if word in ("crate", "super"):
            module = module[:-1] if word == "super" else ()
        elif (*module, word) in all_modules:
            module = (*module, word)
        else:
            source = next((other for other, _ in paths(all_modules[module]) if other[-1] == word), None)
            is_own = re.search(rf"\b(struct|enum|fn|type|const|trait|static) {word}\b", all_modules[module])
            return module if is_own or not source else defining_module(all_modules, module, source) or module
    return module


def circles(all_modules):
    """A circle among the members of each module that has one. A module's own file is one of its members."""
    graphs = defaultdict(lambda: defaultdict(set))
    for module, code in all_modules.items():
        for target in {defining_module(all_modules, module, path) for path, exported in paths(code) if not exported}:
            if target not in (None, module):
                depth = next(at for at in range(99) if module[: at + 1] != target[: at + 1])
                graphs[module[:depth]][module[: depth + 1]].add(target[: depth + 1])
    for graph in graphs.values():
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as error:
            yield " <- ".join("::".join(member) or "crate" for member in error.args[1])


@pytest.mark.parametrize("root", ROOTS)
def test_no_import_runs_in_a_circle(checkout, root):
    assert list(circles(modules(checkout / "crates" / root))) == []


def test_a_circle_through_a_re_export_is_found():
    tree = {(): "mod a; mod b; pub use b::Thing;", ("a",): "use super::{Thing};", ("b",): "use crate::a::Other;"}
    assert len(list(circles(tree))) == 1
    assert list(circles({**tree, ("b",): ""})) == []
