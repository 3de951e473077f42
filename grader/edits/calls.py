"""Slips in a call, undone: the function, its arguments, and what is made of its result."""

import ast
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import cast

from grader.edits.source import Edit, Source, distinct
from grader.observer.syntax import called_name, read_names

LOOKALIKES = [
    ["argmin", "argmax"],
    ["idxmin", "idxmax"],
    ["argmax", "idxmax"],
    ["argmin", "idxmin"],
    ["min", "max"],
    ["sum", "mean"],
    ["mean", "median"],
    ["nunique", "count"],
    ["rand", "randn"],
    ["random", "randn"],
    ["any", "all"],
    ["floor", "ceil"],
    ["zeros", "ones"],
    ["zeros_like", "ones_like"],
    ["sort", "unique"],
    ["set", "list"],
    ["abs", "square"],
    ["sqrt", "square"],
    ["arange", "random.permutation"],
    ["append", "extend"],
    ["repeat", "tile"],
]
RARER_LOOKALIKES = [
    *([name, f"nan{name}"] for name in ("argmax", "argmin", "max", "min", "mean", "sum", "std")),
    ["min", "max", "sum", "mean", "median"],
    ["first", "last"],
    ["first", "min"],
    ["last", "max"],
    ["head", "tail"],
    ["count", "size"],
    ["gt", "ge"],
    ["lt", "le"],
    ["add", "sub"],
    ["mul", "div"],
    ["minimum", "maximum"],
    ["log", "log2", "log10", "log1p"],
    ["hstack", "vstack"],
    ["flip", "flipud", "fliplr"],
    ["sort", "argsort"],
    ["sum", "cumsum"],
    ["std", "var"],
    ["loc", "iloc"],
    ["dot", "multiply", "outer"],
    ["int", "float"],
    ["int", "round"],
    ["isalpha", "isalnum", "isdigit"],
    ["lower", "upper"],
    ["match", "search", "fullmatch"],
    ["cdf", "sf", "pdf"],
    ["ppf", "isf"],
    ["fft", "rfft"],
    ["fftfreq", "rfftfreq"],
    ["cummax", "cummin"],
    ["triu", "tril"],
    ["ffill", "bfill"],
    ["union", "intersection"],
]
ENDS = ["key=lambda each: each[0]", "key=lambda each: each[1]", "key=lambda each: each[-1]"]
# Options whose default is often not what was meant, by the functions that take them.
OPTIONS = {
    "min max": [*ENDS, "axis=0", "axis=1"],
    "sorted sort": [*ENDS, "reverse=True"],
    "sum mean std var argmin argmax cumsum diff concatenate concat norm": ["axis=0", "axis=1"],
    "array asarray full full_like zeros_like ones_like empty_like": ["dtype=float"],
    "sample": ["frac=1"],
    "choice": ["replace=False"],
    "groupby": ["sort=False", "dropna=False"],
    "reindex unstack pivot_table shift": ["fill_value=0"],
    "merge join": ["how='left'", "how='inner'", "how='outer'"],
    "drop_duplicates duplicated": ["keep='last'"],
    "reset_index": ["drop=True"],
    "cut": ["right=False", "include_lowest=True"],
    "enumerate": ["start=1"],
    "std var cov": ["ddof=0", "ddof=1"],
    "cov corrcoef": ["rowvar=False"],
    "sum mean max min norm": ["keepdims=True"],
    "argsort sort_values": ["kind='stable'"],
    "sort_values rank": ["ascending=False"],
    "ewm": ["adjust=False"],
    "rolling": ["min_periods=1", "center=True"],
    "convolve correlate": ["mode='valid'", "mode='same'"],
    "value_counts": ["normalize=True"],
    "train_test_split": ["shuffle=False"],
    "linspace": ["endpoint=False"],
    "searchsorted": ["side='right'"],
    "svd": ["full_matrices=False"],
    "ttest_ind ttest_ind_from_stats": ["equal_var=False"],
    "confusion_matrix": ["labels=[0, 1]"],
}
OPPOSITES = {"lower": "upper", "upper": "lower", "min": "max", "max": "min", "index": "columns", "columns": "index"}
SELECTIONS = ("combinations", "permutations", "combinations_with_replacement")
MODULES = ("np", "numpy", "pd", "math")
POSITIONS = ("argmax", "argmin", "argsort", "flatnonzero")
PROPERTIES = ("size", "shape", "ndim", "T", "values", "index", "columns", "loc", "iloc", "coef_", "intercept_")
TAKE_A_SEQUENCE = (
    "concatenate",
    "concat",
    "hstack",
    "vstack",
    "stack",
    "column_stack",
    "array",
    "zeros",
    "ones",
    "empty",
)
COPIERS = ("copy", "deepcopy", "dict", "list", "array", "astype")
COPY = "__import__('copy').deepcopy({})"
SHUFFLED = "__import__('random').sample({0}, len({0}))"


@lru_cache(maxsize=1)
def unread(source: Source) -> list[str]:
    """A function's variables and parameters that nothing reads, and so were likely meant for somewhere."""
    names = [node for node in source.nodes if isinstance(node, ast.Name)]
    read = {node.id for node in names if isinstance(node.ctx, ast.Load)} | {"_"}
    return [name for name in distinct([*source.parameters, *(node.id for node in names)]) if name not in read]


def call_edits(source: Source, node: ast.Call) -> Iterator[Edit]:
    yield from _callee(source, node)
    yield from _arguments(source, node)
    yield from _like_its_twin(source, node)
    yield from _result(source, node)


def _callee(source: Source, node: ast.Call) -> Iterator[Edit]:
    callee = source.text(node.func)
    owner, dot, name = callee.rpartition(".")
    if owner.rpartition(".")[2][:1].isupper() and len(owner) > 3:  # a class, of which no object was made
        yield from source.put("missing-call", 1, node.func, f"{owner}().{name}")
    for tier, groups in enumerate((LOOKALIKES, RARER_LOOKALIKES)):
        twins = [other for group in groups if name in group for other in group if other != name]
        yield from source.put("function", tier, node.func, *(owner + dot + twin for twin in twins))
    if owner == "math" or callee in ("max", "min") and len(node.args) == 2:
        by_entry = f"__import__('numpy').{name if owner else f'{name}imum'}"
        yield from source.put("one-number", 2 - bool(owner), node.func, by_entry)
    if dot and name in PROPERTIES and not node.args:
        yield from source.put("not-callable", 0, node, callee, part=node.func)
    elif node.args and not node.keywords and (name in PROPERTIES or callee in source.variables):
        indexed = f"{callee}[{', '.join(map(source.text, node.args))}]"
        yield from source.put("not-callable", 0, node, indexed, part=node.func)
    if name == "fit_transform":
        yield from source.put("function", 1, node.func, f"{owner}.transform")
    if name == "transform":  # to fit again would hide a wrong fit above
        yield from source.put("function", 3, node.func, f"{owner}.fit_transform")
    if name in ("randint", "integers", "randrange") and node.args:  # libraries differ on whether the end is drawn
        for end in node.args[:2][-1:]:
            yield from source.put("off-by-one", 0, end, *(f"{source.term(end)} {sign} 1" for sign in "+-"))
    if callee == "zip":
        yield from source.put("function", 2, node.func, "__import__('itertools').product")
    if name in SELECTIONS:
        yield from source.put("function", 1, node.func, *(f"__import__('itertools').{each}" for each in SELECTIONS))
    if not dot:
        yield from source.put("function", 3, node.func, *source.functions)
        yield from source.put("function", 2, node.func, *["__import__('numpy').square"] * (name == "abs"))
    match node:
        case ast.Call(args=[ast.BinOp(left=base, op=op, right=last), *others]) if name not in ("range", "len"):
            outside = ast.BinOp(ast.Call(node.func, [base, *others], node.keywords), op, last)
            yield from source.put_grouped("brackets", 1 if isinstance(op, ast.Pow) else 2, node, ast.unparse(outside))
        case ast.Call(args=[ast.GeneratorExp(elt=power) | ast.ListComp(elt=power)]) if isinstance(power, ast.BinOp):
            plain = source.text(node).replace(source.text(power), source.text(power.left), 1)
            yield from source.put("brackets", 1, node, f"{plain} ** {source.term(power.right)}")
        case ast.Call(args=[ast.Call(func=inner, args=[base])]):
            yield from source.put("brackets", 1, node, f"{source.text(inner)}({callee}({source.text(base)}))")
    match node:  # a function and a method, the other way round
        case ast.Call(args=[ast.Call(func=ast.Attribute(value=base, attr=name)) as inner]):
            method = ast.unparse(ast.Call(ast.Name(name), inner.args, inner.keywords))
            yield from source.put("brackets", 1, node, f"{callee}({source.text(base)}).{method}")
        case ast.Call(func=ast.Attribute(value=ast.Call(func=outer, args=[base]), attr=name)):
            method = ast.unparse(ast.Call(ast.Name(name), node.args, node.keywords))
            yield from source.put("brackets", 1, node, f"{source.text(outer)}({source.term(base)}.{method})")
    yield from _weighted_mean(source, node)
    yield from _last_of_its_chain(source, node)
    if name == "sign" and node.args:  # it gives 0, which is no class
        sides = (f"__import__('numpy').where({source.term(node.args[0])} {s} 0, 1, -1)" for s in (">=", ">"))
        yield from source.put("function", 2, node, *sides, part=node.func)
    if name == "mean" and dot:  # over some of the rows, where all count
        total = f"{owner}.sum{source.text(node)[len(callee) :]}"
        yield from source.put_grouped("formula", 2, node, *(f"{total} / {n}" for n in [*unread(source), *source.sizes]))
    match node.func:
        case ast.Attribute(value=ast.BinOp(left=left, op=op, right=right), attr=name):  # it was meant for one side
            on_one_side = ast.Call(ast.Attribute(right, name), node.args, node.keywords)
            yield from source.put_grouped("brackets", 1, node, ast.unparse(ast.BinOp(left, op, on_one_side)))
        case ast.Attribute(value=ast.Call(func=ast.Attribute(value=start)) as before):
            # Two methods of a chain, the other way round.
            head, first, both = source.text(start), source.text(before), source.text(node)
            yield from source.put("order", 2, node, head + both[len(first) :] + first[len(head) :])


def _last_of_its_chain(source: Source, node: ast.Call) -> Iterator[Edit]:
    """A method that comes too early in a chain of them."""
    whole = node
    while isinstance(link := source.parents.get(whole), ast.Attribute) and isinstance(source.parents[link], ast.Call):
        whole = cast(ast.Call, source.parents[link])
        if isinstance(node.func, ast.Attribute) and link.value is not node:
            head, own, chain = source.text(node.func.value), source.text(node), source.text(whole)
            yield source.replaced("order", 2, (whole, f"({head}{chain[len(own) :]}{own[len(head) :]})"), part=node)


def _weighted_mean(source: Source, node: ast.Call) -> Iterator[Edit]:
    """A mean that leaves its weights unused; or that of a product with weights, whose sum should divide."""
    product = next(iter(node.args), getattr(node.func, "value", None))
    if called_name(node) == "mean" and product and not node.keywords:
        loops = getattr(product, "generators", [])[:1]  # a mean over groups, which should count by their sizes
        choices = [*unread(source), *(f"[*map(len, {source.text(loop.iter)})]" for loop in loops)]
        weighted = (f"__import__('numpy').average({source.text(product)}, weights={each})" for each in choices)
        yield from source.put("formula", 2, node, *weighted)
    if called_name(node) == "mean" and isinstance(product, ast.BinOp) and isinstance(product.op, ast.Mult):
        options = "".join(f", {source.text(each)}" for each in node.keywords)
        for weights in product.left, product.right:
            divided = f"{source.text(node)} / __import__('numpy').mean({source.text(weights)}{options})"
            yield from source.put_grouped("formula", 2, node, divided)


def _passes_a_variable(argument: ast.expr | ast.keyword) -> bool:
    """As an option. It is then likelier to be the wrong variable than an option or a call that is not wanted."""
    return isinstance(argument, ast.keyword) and bool(read_names(argument.value) - {*MODULES, "int", "float"})


def _arguments(source: Source, node: ast.Call) -> Iterator[Edit]:
    given: list[ast.expr | ast.keyword] = [*node.args, *node.keywords]
    callee, name, args = source.text(node.func), called_name(node), [source.text(each) for each in given]

    def calls(kind: str, tier: int, *lists: list[str], part: ast.expr | ast.keyword = node) -> Iterator[Edit]:
        return source.put(kind, tier, node, *(f"{callee}({', '.join(each)})" for each in lists), part=part)

    if callee.endswith(".append") and len(node.args) == 1:
        yield from source.put("copy", 0, node.args[0], COPY.format(args[0]))
    count = len(node.args)
    if name in TAKE_A_SEQUENCE and count > 1:
        yield from calls("packed", 0, [f"({', '.join(args[:count])})", *args[count:]], part=node.func)
    if name in ("rand", "randn") and count == 1 and isinstance(node.args[0], ast.Tuple | ast.List | ast.Attribute):
        yield from calls("unpacked", 0, [f"*{args[0]}"], part=node.func)
    yield from (source.exchanged(1, *pair) for pair in pairwise(node.args))
    for pair in pairwise(each for each in node.args if isinstance(each, ast.Name)):
        for index in [*source.indices, *unread(source)]:
            yield source.replaced("index", 3, *((each, f"{each.id}[{index}]") for each in pair), part=node)
    for only in node.args if len(node.args) == 1 and name in ("exp", "tanh", "sqrt", "log") else []:
        yield from source.put("factor", 3, only, f"{source.term(only)} / 2", f"2 * {source.term(only)}")
    for only in node.args if name == "exp" else []:  # so that it cannot overflow
        peak = f"__import__('numpy').max({source.text(only)}, axis=-1, keepdims=True)"
        yield from source.put("term", 2, only, f"{source.term(only)} - {peak}")
    for at, each in enumerate(given):
        kind = "range" if name in ("range", "arange") else "extra-argument"
        tier = 2 + _passes_a_variable(each)
        yield from calls(kind, tier, args[:at] + args[at + 1 :], part=node if kind == "range" else each)
    for each in (each for each in node.keywords if each.arg in OPPOSITES):
        yield from source.put("function", 1, each, f"{OPPOSITES[each.arg or '']}={source.text(each.value)}")
    if len(given) == 1 and isinstance(given[0], ast.Name):  # several arguments, passed as one
        yield from calls("formula", 3 - name[:1].isupper(), [f"**{args[0]}"], [f"*{args[0]}"])
    if name == "mean" and len(node.args) == 1:
        weighted = (f"__import__('numpy').average({args[0]}, weights={each})" for each in source.names)
        yield from source.put("function", 3, node, *weighted, part=node.func)
    if name == "sum" and isinstance(node.func, ast.Attribute):  # of the values, where those that are there should count
        summed = node.func.value if source.text(node.func.value) not in MODULES else [*node.args, node][0]
        yield from source.put("formula", 2, summed, f"({source.term(summed)} > 0)")
    if len(node.args) > 2:
        yield from calls("order", 2, [*args[1:], args[0]], [args[-1], *args[:-1]])
    options = [option for names, each in OPTIONS.items() if name in names.split() for option in each]
    options += [f"key={each}.get" for each in args[:1] if name in ("min", "max") and each.isidentifier()]
    options += [f"subset=[{word!r}]" for word in source.words if name in ("dropna", "drop_duplicates", "duplicated")]
    options += [f"index={each}.index" for each in source.parameters if name in ("Series", "DataFrame")]
    for option in options:
        # An array that is made for results is likelier to need floats than one that is only converted.
        kind, tier = ("integers", 1 + ("array" in name)) if option == "dtype=float" else ("argument", 2)
        yield from calls(kind, tier, [*args, option])
    parameters = source.parameters
    further = [*parameters, *(f"{each}={each}{more}" for more in ("", " + 1") for each in parameters)]
    yield from calls("argument", 3, *([*args, each] for each in further))
    if name in source.functions:
        settings = (each for each in source.names if each in parameters or each.startswith("self."))
        passed_on = (f"{each.removeprefix('self.')}={each}" for each in settings if each not in args)
        yield from calls("argument", 1, *([*args, each] for each in passed_on))
        yield from calls("argument", 3, *([*args, *pair] for pair in pairwise(parameters)))
        yield from calls("argument", 3, *([*args, str(each)] for each in source.constants))
        yield from calls("argument", 3, *([*args, each] for each in source.names))
    if len(node.args) == 1 and name not in ("len", "range"):
        instead = (f"{function}({args[0]}, {each})" for function in source.functions for each in parameters)
        yield from source.put("function", 4, node, *instead, part=node.func)
    if name == "range" and len(args) in (1, 2) and node.args:
        bounds = ["0", *args][-2:]
        if not isinstance(node.args[-1], ast.Constant):
            yield from calls("range", 1, *([*args[:-1], f"({args[-1]}) {shift}"] for shift in ("+ 1", "- 1")))
        yield from calls("range", 3, *([*bounds, step] for step in source.names))
        yield from calls("range", 2, *([f"({bound}) {shift}" for bound in bounds] for shift in ("+ 1", "- 1")))


def _like_its_twin(source: Source, node: ast.Call) -> Iterator[Edit]:
    """An argument that another call of the same function, as for the other half of the data, works on further."""
    if len(node.args) < 2:
        return
    alike = (each for each in source.nodes if isinstance(each, ast.Call) and len(each.args) == len(node.args))
    for twin in (each for each in alike if source.text(each.func) == source.text(node.func)):
        for own, other in zip(node.args, twin.args, strict=True):
            if isinstance(other, ast.BinOp) and source.text(other.left) == source.text(own):
                yield from source.put("name", 1, own, source.text(other))


def _result(source: Source, node: ast.Call) -> Iterator[Edit]:
    text, name = source.text(node), called_name(node)
    late = 3 * (name in COPIERS and "int" not in text)  # to do without a copy mends only by accident
    optional = 2 * any(map(_passes_a_variable, node.keywords))
    for argument in node.args[:2]:
        tier = 1 + (late or optional or len(node.args) > 1)
        yield from source.put("extra-call", tier, node, source.term(argument), part=node.func)
    if isinstance(node.func, ast.Attribute) and source.text(node.func.value) not in MODULES:
        without = source.put("extra-call", 1 + late, node, source.term(node.func.value), part=node.func)
        yield from (each.about(f".{node.func.attr}") for each in without)
    if name in ("sorted", "sort", "list") and node.args:
        yield from source.put("function", 2, node, f"sorted(set({source.text(node.args[0])}))", part=node.func)
    if name in ("min", "max") and len(node.args) == 1:  # the first or the last of some that tie
        yield from source.put(
            "function", 3, node, *(f"{source.term(node.args[0])}[{at}]" for at in (0, -1)), part=node.func
        )
    if name in ("min", "max") and isinstance(node.func, ast.Attribute) and not node.args:  # of each column apart
        table = source.term(node.func.value)
        yield from source.put("formula", 2, node, *(f"{table}.loc[{table}[{w!r}].idx{name}()]" for w in source.words))
    match node:
        case ast.Call(func=ast.Attribute(value=ast.Call(func=ast.Name(id="dict"), args=[pairs]), attr="items")):
            yield from source.put("formula", 2, node, source.term(pairs))  # a dict keeps one pair for each key
        case ast.Call(args=[ast.Name(id=values), other]):  # items that are spread out, where they should be looked up
            yield from source.put("formula", 3, node, *(f"{values}[{each}]" for each in sorted(read_names(other))))
    if isinstance(source.parents.get(node), ast.Assign) and source.parameters:
        yield from source.put("name", 1, node, *unread(source))
    if name in POSITIONS:  # among some of the rows, where they should be among all
        yield from source.put("index", 2, node, *(f"{each}[{text}]" for each in source.names))
    if name in ("nunique", "count"):  # of what is there, where all count
        yield from source.put("name", 2, node, *source.sizes)
    if name == "split" and isinstance(node.func, ast.Attribute) and source.text(node.func.value) not in MODULES:
        yield from source.put("step", 2, node.func.value, f"{source.term(node.func.value)}.lower()")
    if name == "copy":
        yield from source.put("integers", 2, node, f"({text} * 1.0)")
    if name == "len" and node.args:
        counted = source.term(node.args[0])
        yield from source.put("function", 2, node, f"{counted}.size", f"{counted}.shape[1]")
        yield from source.put("step", 2, node.args[0], f"set({source.text(node.args[0])})")
    if name in ("range", "arange") and len(node.args) == 2:
        yield from source.put("range", 2, node, f"[{', '.join(map(source.text, node.args))}]")
    if name == "range":
        yield from source.put("name", 2, node, *source.names * isinstance(source.parents.get(node), ast.comprehension))
        yield from source.put("unshuffled", 3, node, SHUFFLED.format(text))
    yield from source.put("shape", 3, node, f"{text}.reshape(-1, 1)", f"{text}.ravel()")
    yield from source.put("unsorted", 3, node, f"sorted({text})")
    if name == "value_counts":
        yield from source.put("unsorted", 2, node, f"{text}.sort_index()")
    yield from source.put("order", 3, node, f"list({text})[::-1]")
    yield from source.put(
        "name", 3, node, *source.names, *([*source.sizes, "1"] if name == "len" else map(str, source.constants))
    )
    # One of two arrays that go together is left in its order.
    if isinstance(source.parents.get(node), ast.Assign) or name in ("array", "asarray"):
        yield from source.put("index", 1, node, *(f"{text}[{order}]" for order in source.orders))
    yield from source.put("index", 3, node, *(f"{text}[{index}]" for index in source.indices))
    for only in node.args if len(node.args) == 1 and isinstance(node.args[0], ast.Name) else []:
        yield from source.put("formula", 3, node, *(f"{source.text(only)}[{index}]" for index in source.indices))
    yield from source.put_grouped("formula", 3, node, f"1 - {text}")
    yield from source.put_grouped("off-by-one", 3, node, f"{text} + 1", f"{text} - 1")
    yield from source.put_grouped("factor", 3, node, f"{text} ** 2")
    yield from source.put_grouped("term", 4, node, *(f"{text} + {each}" for each in source.names))
    yield from source.put_grouped("factor", 4, node, *(f"{text} * {each}" for each in source.parameters))
