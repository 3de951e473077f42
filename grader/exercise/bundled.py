"""Where the bundled exercises are installed."""

from importlib.util import find_spec
from pathlib import Path


def package_folder(name: str) -> Path | None:
    spec = find_spec(name)
    return Path(spec.origin).parent if spec and spec.origin else None


def bundled_exercises() -> dict[str, tuple[Path, Path]]:
    """By name: the public folder, and the folder of the solution and checks."""
    public, private = package_folder("thetacheck_exercises"), package_folder("reference_solutions")
    if not public or not private:
        return {}
    folders = sorted(checks.parent for checks in private.glob("*/checks.py"))
    return {folder.name.replace("_", "-"): (public / folder.name, folder) for folder in folders}
