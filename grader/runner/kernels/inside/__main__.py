"""Run as a script, with the name of a module of this folder and a plan in JSON."""

import sys

if __name__ == "__main__":
    if sys.path[0] == __file__[: -len("/__main__.py")]:
        del sys.path[0]  # or our modules would shadow a submission's

    import importlib
    import json
    import types
    from pathlib import Path

    package = sys.modules["_thetacheck_inside"] = types.ModuleType("_thetacheck_inside")
    package.__path__ = [str(Path(__file__).parent)]
    role, fields = sys.argv[1:]
    del sys.argv[1:]
    plan = importlib.import_module(".plan", package.__name__).Plan(**json.loads(fields))
    sys.path += [folder for folder in plan.libraries if folder not in sys.path]
    importlib.import_module(f".{role}", package.__name__).main(plan)
