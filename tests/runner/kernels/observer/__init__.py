"""A stand-in for the observer: runs the payload, and answers with its last expression or its exception's name."""

import ast


def serve(payload, namespace):
    try:
        module = ast.parse(payload)
        last = module.body.pop() if module.body and isinstance(module.body[-1], ast.Expr) else None
        exec(compile(module, "cell", "exec"), namespace)
        return str(eval(compile(ast.Expression(last.value), "cell", "eval"), namespace)) if last else ""
    except Exception as error:
        return type(error).__name__
