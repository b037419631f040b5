import pytest

from tests.support.web import Caller


@pytest.fixture
def api(archive):
    return Caller.owning(archive)
