"""What all the known mistakes of `fx-forecast` have in common."""

from functools import partial

from grader import authoring

# Every mistake is worked out under each mix of conventions, so pairs of them would make the key huge.
mistake = partial(authoring.mistake, group="one at a time")
