import contextlib
import functools

import pytest

from tests.runner.kernels.support import OPEN, SANDBOXED, launch


@pytest.fixture(scope="module")
def launchers():
    with contextlib.ExitStack() as stack:
        yield functools.cache(lambda mode: stack.enter_context(launch(mode)))


@pytest.fixture(params=[SANDBOXED, OPEN])
def forking(request, launchers):
    return launchers(request.param)


@pytest.fixture(params=[SANDBOXED, OPEN, "spawned"])
def any_launcher(request, launchers):
    return launchers(request.param)
