"""Edits that add one of the solution's conditions, in the student's own names, where their code has none.

Like any borrowed edit, they are tried only once the marks are fixed, and earn nothing.
"""

import ast
from collections.abc import Iterator
from itertools import product

from grader.edits.omissions import acts, flags_of
from grader.edits.source import LOOPS, Edit, Source, distinct
from grader.edits.tracing import Expression
from grader.repair.repairs import Repair
from grader.repair.translation import NUMPY, TIER, Translator, held_by_site, parsed
from grader.repair.trials import Suspect

CONDITIONS_BORROWED = 6
SPECIAL_VALUES = "0.0", "1.0", "-1", "float('inf')", "float('nan')"


def with_a_condition(suspect: Suspect) -> list[Repair]:
    runs, reference = suspect.suspicion.failing, suspect.evidence.key.reference
    if not runs or not reference:
        return []
    models = [site for site in held_by_site(runs, True) if _is_a_condition(site)][:CONDITIONS_BORROWED]
    found = []
    for statement in (each for each in suspect.statements if not suspect.was_supplied(each)):
        for function in (n for n in ast.walk(ast.parse(statement.source)) if isinstance(n, ast.FunctionDef)):
            translator = Translator(suspect, runs, reference, function.name)
            tests = distinct(text for each in models for text in translator.versions(each.text, each.function))
            source = Source(statement.source, function, (), (), ())
            tests += (f"{NUMPY}.any({flag})" for flag in flags_of(source))
            found += [Repair(statement, edit) for edit in _added(source, tests)]
    return found


def _is_a_condition(site: Expression) -> bool:
    return isinstance(parsed(site.text), ast.Compare) or site.role == "test" and not site.writes


def _added(source: Source, tests: list[str]) -> Iterator[Edit]:
    """The solution's may hold for a whole array, where the student's code takes one item at a time."""
    items = ["", *(f"[{each}]" for each in source.counters)]
    whole = [f"{word}({test})" for test, word in product(tests, ("", "not "))]
    single = [test + item for test, item in product(whole, items)]
    masks = [f"{NUMPY}.{way}({test})" for test in tests for way in ("asarray", "logical_not")]
    for node in source.nodes:
        if isinstance(node, ast.Assign | ast.Return) and node.value and isinstance(source.parents[node], ast.If):
            yield from source.put("formula", TIER, node.value, *SPECIAL_VALUES)  # the case is there, but not its value
        for own in getattr(node, "ifs", [node.test] if isinstance(node, ast.If) else []):
            longer = (f"{source.term(own)} {word} {test}" for test in single for word in ("and", "or"))
            yield from source.put("condition", TIER, own, *longer)
        if isinstance(node, ast.comprehension) and not node.ifs:
            yield from source.put("unfiltered", TIER, node.iter, *(f"{source.term(node.iter)} if {t}" for t in single))
        in_a_loop = any(isinstance(each, LOOPS) for each in source.above(node))
        if isinstance(node, ast.stmt) and acts(node) and in_a_loop and source.starts_its_line(node):
            yield from source.put("unguarded", TIER, node, *(f"if {test}: {source.text(node)}" for test in single))
        if isinstance(node, ast.Return) and node.value and not isinstance(node.value, ast.Constant | ast.Tuple):
            own = source.term(node.value)
            for value in SPECIAL_VALUES:
                cases = [f"{value} if {test} else {own}" for test in whole]
                cases += [f"{NUMPY}.where({mask}, {value}, {own})" for mask in masks]
                yield from source.put("special-case", TIER, node.value, *cases)
