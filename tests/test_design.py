"""Rules of the design that no type checker holds."""

import ast
from collections import Counter
from importlib import import_module
from string import Formatter

import pytest
from support import ROOT

from tallymark.analyses import ANALYSES
from tallymark.api.entry import evaluate
from tallymark.api.options import OF_ANALYSES
from tallymark.catalogue import FAMILIES, METRICS
from tallymark.display.vocabulary import COMMON
from tallymark.tasks.inferring import TASKS

SOURCE = ROOT / "src/tallymark"
TREES = {path.relative_to(SOURCE): ast.parse(path.read_text("utf-8")) for path in SOURCE.rglob("*.py")}


def nodes(kind, outside=()):
    for path, tree in TREES.items():
        if path.parts[0] not in outside:
            yield from ((f"{path}:{node.lineno}", node) for node in ast.walk(tree) if isinstance(node, kind))


def texts_in(node):
    return [each.value for each in ast.walk(node) if isinstance(each, ast.Constant) and isinstance(each.value, str)]


@pytest.mark.parametrize(("names", "home"), [(TASKS, "tasks"), (METRICS | FAMILIES, "catalogue")])
def test_a_name_is_tested_only_at_home(names, home):
    """`metrics` has scikit-learn's own words, some of which look like ours."""
    tests = nodes(ast.Compare | ast.MatchValue, outside=(home, "metrics"))
    assert [place for place, node in tests if names.keys() & texts_in(node)] == []


def is_chinese(text):
    return any("一" <= char <= "鿿" for char in text)


def wordings():
    """Every pair of literals, in a call or a tuple, of which the second is the Chinese."""
    for place, node in nodes(ast.Call | ast.Tuple):
        parts = node.args if isinstance(node, ast.Call) else node.elts
        if len(parts) == 2 and all(isinstance(part, ast.Constant) and isinstance(part.value, str) for part in parts):
            english, chinese = (part.value for part in parts)
            if is_chinese(chinese) and "{" in english + chinese:
                yield place, node, english, chinese


def fields(template):
    return {name + spec * name.startswith("option.") for _, name, spec, _ in Formatter().parse(template) if name}


def test_both_languages_take_the_values_that_are_given():
    checked = list(wordings())
    assert len(checked) > 200
    for place, node, english, chinese in checked:
        assert fields(english) == fields(chinese), place
        options = {name for _, name, _, _ in Formatter().parse(english) if name and name.startswith("option.")}
        assert {name.removeprefix("option.") for name in options} <= evaluate.__annotations__.keys(), place
        if isinstance(node, ast.Call) and node.keywords and all(each.arg for each in node.keywords):
            values = {name for name in fields(english) if not name.startswith("option.")}
            assert values == {each.arg for each in node.keywords}, place


def test_what_the_command_can_reach_raises_our_own_error():
    """Any other ValueError is a fault of ours, and has its own exit status."""
    reached = ("analyses", "cli", "engine", "measuring", "sources", "tasks")
    raised = nodes(ast.Raise, outside={path.parts[0] for path in TREES} - set(reached))
    assert [place for place, node in raised if ast.unparse(node).startswith("raise ValueError")] == []


def test_each_analysis_has_what_it_declares():
    keys = Counter(key for book in (COMMON, *(analysis.sentences for analysis in ANALYSES)) for key in book)
    assert [key for key, count in keys.items() if count > 1] == []
    for analysis in ANALYSES:
        assert all(callable(getattr(import_module(f"{analysis.__module__}.plots"), kind)) for kind in analysis.plots)
    assert OF_ANALYSES.keys() <= evaluate.__kwdefaults__.keys()
