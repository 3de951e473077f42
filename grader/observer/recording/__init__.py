"""Notes the arguments with which a teacher's solution calls its own functions. No submission's run imports it."""

from .estimators import watch_fits
from .notes import calls, runs
from .uncalled import try_out
from .watching import watch

__all__ = ["calls", "runs", "try_out", "watch", "watch_fits"]
