import functools

import pytest

from support import simulation


@pytest.fixture(params=simulation.SIDES)
def run(request):
    """`simulation.run`, once on each side."""
    return functools.partial(simulation.run, side=request.param)
