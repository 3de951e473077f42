"""The code of the processes that a launcher starts.

    grader ── supervisor ── server ── kernel, kernel, ...

It is loaded by path under a private name, so it uses relative imports and nothing else of the `grader` package.
"""
