"""What is handed out: the students' kit, and the services that run it."""

from grader.core.kits import SUFFIX, kits_in, kits_near

__all__ = ["SUFFIX", "kits_in", "kits_near"]
