"""What each question asks for, read off its words and its solution: functions, classes and variables."""

import ast
import re
from dataclasses import dataclass, field

from grader.dialects.asserts import checks
from grader.dialects.markers import YOUR_CODE, split
from grader.dialects.model import NotebookCell, Question, SolutionNotebook
from grader.dialects.prose import SIGNATURE, as_read, mentions, names_in
from grader.dialects.vocabulary import DRAWING, EXPLAINING, STORED
from grader.exercise.derived.attributes import attributes_read, attributes_said
from grader.observer.syntax import DEFINITIONS, IMPORTS, bound_names, changed_names, in_scope, read_names
from grader.submission.units import Unit, first_line_of

BLOCKS = (ast.For, ast.While, ast.With)
COMMENTS = re.compile(r'"""(.*?)"""|#([^\n]*)', re.S)
REST = ""  # the part of a question that is no definition
FIGURE = "<figure>"


@dataclass
class Piece:
    """A run of a cell's statements that serve one part of one question; or, with no `question`, given code."""

    cell: NotebookCell
    first_line: int
    text: str
    question: int | None = None
    part: str = REST  # the name of a definition

    @property
    def unit(self) -> Unit:
        return Unit(f"<cell {self.cell.number}>", self.first_line, self.text)


@dataclass
class Asked:
    """One question's answers. `public` is every name that students can know of: from its words, tests and starter."""

    question: Question
    prose: str
    public: set[str]
    attributes: set[str]  # of those, the ones that are said or tested, and not just there in the starter
    definitions: dict[str, tuple[NotebookCell, ast.stmt]] = field(default_factory=dict)
    variables: list[str] = field(default_factory=list)
    free_names: bool = False  # those are only words of the question, which does not say to use them as names


def _words_of_code(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]\w*", COMMENTS.sub("", text)))


def asked_in(notebook: SolutionNotebook) -> list[Asked]:
    """Text above the first question is taken to be about them all."""
    first = min((cell.number for q in notebook.questions for cell in [*q.prompts, *q.answers]), default=0)
    preface = "\n\n".join(c.starter or "" for c in notebook.cells if c.kind == "markdown" and c.number < first)
    libraries = {n for c in notebook.cells for s in c.statements if isinstance(s, IMPORTS) for n in bound_names(s)}
    return [_asked(notebook, question, preface, libraries) for question in notebook.questions]


def _asked(notebook: SolutionNotebook, question: Question, preface: str, libraries: set[str]) -> Asked:
    answers = [cell for cell in question.answers if cell.kind == "code"]
    starter = "\n".join(cell.starter or "" for cell in answers)
    docstrings = COMMENTS.findall(starter.replace(YOUR_CODE, ""))
    words = "\n\n".join([*(cell.starter or "" for cell in question.prompts), *map("".join, docstrings)])
    tests = [statement for test in question.tests for statement in ast.parse(test.source).body]
    given = [s for cell in notebook.cells if cell.role == "given" for s in cell.statements]
    dotted = {node.attr for each in [*tests, *given] for node in ast.walk(each) if isinstance(node, ast.Attribute)}
    used = _read_before_set(tests) | _read_by_given_code(notebook, question)
    asked = Asked(
        question,
        as_read(f"{preface}\n\n{words}"),
        names_in(words) | used | dotted | _words_of_code(starter),
        attributes_said(words, answers, libraries) | attributes_read([*tests, *given], notebook.cells, libraries),
    )
    if question.manual:
        return asked
    own = [(cell, statement) for cell in answers for statement in cell.statements if cell.withholds(statement)]
    for cell, statement in own:
        name = statement.name if isinstance(statement, DEFINITIONS) else "_"
        if not name.startswith("_") and (name in asked.public or (len(name) > 2 and mentions(words, name))):
            asked.definitions[name] = cell, statement
    made = _made([statement for _, statement in own if not isinstance(statement, DEFINITIONS + IMPORTS)], words)
    made = [name for name in made if name not in libraries and name not in asked.definitions]
    shown = used | _words_of_code(starter)
    may_be_names = "`" not in words and (STORED.search(words) or not DRAWING.search(words))
    plain = {name for name in made if len(name) > 2 and mentions(words, name) and may_be_names}
    for said in _asked_for(words), *([] if asked.definitions else [names_in(SIGNATURE.sub("()", words)) | plain]):
        asked.variables = asked.variables or [name for name in made if name in said | shown]
    unsaid = plain - shown - names_in(words)
    asked.free_names = set() < {*asked.variables} <= unsaid and not STORED.search(words)
    return asked


def _asked_for(words: str) -> set[str]:
    """The names that stand alone, and not only in a formula or where a symbol is explained."""
    names = set()
    for before, span in re.findall(r"(\w*)\W*?`+([^`]+)`+", words):
        if before.lower() not in EXPLAINING and (alone := re.match(r"[\w, ()]+(?:$|=(?!=))|\w+(?=\[[\"'])", span)):
            names.update(re.findall(r"\w+", SIGNATURE.sub("", alone[0])))
    return names | names_in(re.sub(r"`+[^`]+`+", "", words))


def _read_before_set(statements: list[ast.stmt]) -> set[str]:
    read: set[str] = set()
    own: set[str] = set()
    for statement in statements:
        loops = [node.target for node in ast.walk(statement) if isinstance(node, ast.For | ast.comprehension)]
        read |= read_names(statement) - own.union(*map(bound_names, loops))
        own |= bound_names(statement)
    return read


def _read_by_given_code(notebook: SolutionNotebook, question: Question) -> set[str]:
    """What later given cells read before they set it themselves."""
    read: set[str] = set()
    own: set[str] = set()
    for cell in notebook.cells:
        if question.answers and cell.number > question.answers[-1].number:
            for statement in cell.statements:
                if cell.role == "given":
                    read |= _read_before_set([statement]) - own
                own |= bound_names(statement)
    return read


def _made(statements: list[ast.stmt], words: str) -> list[str]:
    """The names that these statements set or change, without a loop's own and without settings that the words give."""
    names: list[str] = []
    for statement in statements:
        changed = {name for name in changed_names(statement) if name and name.isidentifier()}
        if isinstance(statement, BLOCKS):
            changed -= bound_names(statement) - set(names) if not isinstance(statement, ast.With) else set()
        elif isinstance(statement, ast.Expr) and not _changes_its_object(statement):
            changed = set()
        elif isinstance(statement, ast.Assign) and (column := _column_of(statement)):
            changed = changed if mentions(words, column) else set()  # else the column only serves the solution
        elif isinstance(statement, ast.Assign) and not read_names(statement) - {"np", "range"}:
            changed = {name for name in changed if not re.search(rf"\b{name}`? ?= ?[^= ]", words)}
        names += sorted(changed - set(names), key=lambda name: ast.unparse(statement).find(name))
    return names


def _column_of(statement: ast.Assign) -> str | None:
    match statement.targets[0]:
        case ast.Subscript(slice=ast.Constant(value=str(column))):
            return column
    return None


def _changes_its_object(statement: ast.Expr) -> bool:
    methods = {node.attr for node in in_scope(statement) if isinstance(node, ast.Attribute)}
    return bool(methods & {"fit", "append", "extend", "update", "sort"}) or "inplace=True" in ast.unparse(statement)


def pieces_of(notebook: SolutionNotebook, asked: list[Asked]) -> list[Piece]:
    """The solution without its tests, in order."""
    pieces: list[Piece] = []
    needed = _needed_later(notebook)
    owners = {id(cell): number for number, each in enumerate(asked) for cell in each.question.answers}
    tests = {test.cell: test for each in asked for test in each.question.tests}
    for cell in (cell for cell in notebook.cells if "raises-exception" not in cell.metadata.get("tags", [])):
        lines, hidden = cell.code.split("\n"), split(cell.text).hidden if cell.statements else set()
        for statement in cell.statements:
            first, last = first_line_of(statement), statement.end_lineno or 0
            tested = cell.number in tests and statement.lineno > max(cell.withheld, default=0)
            if first in hidden or (tested and statement not in needed):
                continue
            number = None if isinstance(statement, IMPORTS) and not cell.withholds(statement) else owners.get(id(cell))
            name = getattr(statement, "name", REST)
            part = name if number is not None and name in asked[number].definitions else REST
            above = pieces[-1] if pieces and pieces[-1].cell is cell else None
            end = above.first_line + above.text.count("\n") if above else 0
            if above and (end >= first or (above.question, above.part, tested) == (number, part, False)):
                above.text = "\n".join(lines[above.first_line - 1 : last])
            else:
                pieces.append(Piece(cell, first, "\n".join(lines[first - 1 : last]), number, part))
    return pieces


def _needed_later(notebook: SolutionNotebook) -> set[ast.stmt]:
    """A test cell may also set what the work goes on with."""
    needed, wanted = set(), set[str]()
    tested = {test.cell for question in notebook.questions for test in question.tests}
    for cell in reversed(notebook.cells):
        for statement in reversed(cell.statements):
            tests = cell.role == "test" or (cell.number in tested and statement.lineno > max(cell.withheld, default=0))
            if not tests or (cell.starter is not None and not checks(statement) and changed_names(statement) & wanted):
                needed.add(statement)
                wanted = wanted - bound_names(statement) | read_names(statement)
    return needed
