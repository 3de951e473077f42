"""Writes the solution's code in the student's own names, which are matched by the values that they hold."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from grader.edits.tracing import Expression
from grader.exercise.reference import Reference
from grader.observer.syntax import bound_names
from grader.repair.comparison import Comparison
from grader.repair.counterparts import Value, is_round
from grader.repair.trials import Suspect

TIER = 6  # of an edit that is borrowed from the solution
MOST_INLINED = 2  # of the solution's variables that the student has no name for
LEAST_SHARED = 0.5  # of the values of two names that are taken for the same
NUMPY = "__import__('numpy')"
CONVERSIONS = {
    "array flat": f"{NUMPY}.ravel({{}})",
    "array column": f"{NUMPY}.ravel({{}}).reshape(-1, 1)",
    "array row": f"{NUMPY}.ravel({{}}).reshape(1, -1)",
    "array table": f"{NUMPY}.asarray({{}})",
    "list flat": f"{NUMPY}.ravel({{}}).tolist()",
    "series flat": f"__import__('pandas').Series({NUMPY}.ravel({{}}))",
}
Held = set[tuple[int, Value]]  # by case


def parsed(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def converted(text: str, form: str, wanted: str) -> str:
    if form == wanted or (form == "other" and wanted.endswith("flat")):
        return text
    return CONVERSIONS.get(wanted, "{}").format(text)


def held_by_site(runs: list[Comparison], of_solution: bool) -> dict[Expression, Held]:
    """In the order in which the sites first ran."""
    held: dict[Expression, Held] = defaultdict(set)
    for run in runs:
        for site, values in (run.right if of_solution else run).by_site.items():
            held[site] |= {(run.case, value) for value in values if value}
    return held


@cache
def _imports(reference: Reference) -> dict[str, str]:
    """For each name that the solution imports, an expression that gives it anywhere."""
    found = {}
    for node in (node for cell in reference.cells for node in cell.statements()):
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else []:
            if isinstance(node, ast.ImportFrom):
                found[alias.asname or alias.name] = f"__import__({node.module!r}, fromlist=['_']).{alias.name}"
            else:
                whole = ", fromlist=['_']" if alias.asname and "." in alias.name else ""
                found[alias.asname or alias.name.partition(".")[0]] = f"__import__({alias.name!r}{whole})"
    return found


class Translator:
    """Into the names of one of the student's functions."""

    def __init__(self, suspect: Suspect, runs: list[Comparison], reference: Reference, function: str) -> None:
        self.suspect, self.runs, self.function, self.imports = suspect, runs, function, _imports(reference)
        self.theirs = held_by_site(runs, True)
        self.matches = cache(self._matches)

    @cached_property
    def own(self) -> dict[str, tuple[Held, str]]:
        """The values and the container of each variable, item and attribute that the function uses."""
        found: dict[str, tuple[Held, str]] = {}
        for site, values in held_by_site(self.runs, False).items():
            is_item = site.role == "read" or isinstance(parsed(site.text), ast.Subscript)
            for text in [site.target, site.text * is_item] if site.function == self.function else []:
                if text:
                    found.setdefault(text, (set(), site.form))[0].update(values)
        return found

    def versions(self, text: str, scope: str, unset: str = "") -> Iterator[str]:
        """With the student's names for as much of it as possible; for its variables alone; and only for those of
        them that match well. `unset` is never used."""
        self.unset = unset
        for self.wholes, self.least in (True, 0.0), (False, 0.0), (False, LEAST_SHARED):
            self.inlined: set[str] = set()
            [code] = ast.parse(text).body
            if rebuilt := self.rebuilt(code.value if isinstance(code, ast.Expr) else code, scope, frozenset(), False):
                yield ast.unparse(rebuilt)

    def rebuilt(self, node: ast.AST, scope: str, local: frozenset[str], whole: bool) -> ast.AST | None:
        """`local` holds a comprehension's own names. If `whole`, a name may stand for more than a name."""
        local = local.union(*(bound_names(each.target) for each in getattr(node, "generators", [])))
        local |= {each.arg for each in node.args.args} if isinstance(node, ast.Lambda) else set()
        if isinstance(node, ast.expr if whole else ast.Name) and not isinstance(node, ast.Constant):
            names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
            if not names & local and (own := self.named(node, scope)):
                return parsed(own)
        if isinstance(node, ast.Name) and node.id not in local:
            if node.id in self.imports:
                return parsed(self.imports[node.id])
            made = [site for site in self.theirs if (site.function, site.target) == (scope, node.id)]
            if made and node.id not in self.suspect.evidence.owners:
                self.inlined.add(node.id)
                if len(made) > 1 or node.id in made[0].reads or len(self.inlined) > MOST_INLINED:
                    return None
                return self.rebuilt(parsed(made[0].text), scope, frozenset(), self.wholes)
        for name, value in ast.iter_fields(node):
            parts = value if isinstance(value, list) else [value]
            new = [self.rebuilt(p, scope, local, self.wholes) if isinstance(p, ast.AST) else p for p in parts]
            if any(part is not None and again is None for part, again in zip(parts, new, strict=True)):
                return None
            setattr(node, name, new if isinstance(value, list) else new[0])
        return node

    def named(self, node: ast.expr, scope: str) -> str | None:
        """What the student calls this value."""
        text, task = ast.unparse(node), self.suspect.task
        if own := next((put for name, put in self.matches(text, scope, self.least) if name != self.unset), None):
            return own
        parameters = dict(zip(task.parameters, self.suspect.parameters, strict=False))
        return parameters.get(text) if self.function in task.names else None

    def _matches(self, text: str, scope: str, least: float) -> list[tuple[str, str]]:
        """The student's names that hold this expression's values, the best first; each also in its container."""
        sites = [site for site in self.theirs if site.function == scope and text in (site.text, site.target)]
        values = set().union(*(self.theirs[site] for site in sites))
        cases, shares = {case for case, _ in values}, {}
        for name, (held, _) in self.own.items():
            if (shared := held & values) and {case for case, _ in shared} == cases:
                shares[name] = len(shared) / len(held | values)
        # A wrong run soon parts from the solution's, so little may be shared. But counts agree by chance.
        least = LEAST_SHARED if all(is_round(n) for _, value in values for n in value) else least
        ranked = sorted(shares, key=lambda name: (-shares[name], name != text, len(name)))
        return [(name, converted(name, self.own[name][1], sites[0].form)) for name in ranked if shares[name] > least]
