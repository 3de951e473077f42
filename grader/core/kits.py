"""Finds kit files. Pytest loads this in every project, so it imports nothing heavy."""

from pathlib import Path

SUFFIX = ".thetacheck"


def kits_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob(f"*{SUFFIX}") if path.is_file())


def kits_near(folder: Path) -> list[Path]:
    """The kit files of this folder, or of the nearest one above it that has any."""
    return next(filter(None, map(kits_in, [folder, *folder.parents])), [])
