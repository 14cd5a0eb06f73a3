import warnings

import pytest


@pytest.fixture(autouse=True)
def numpy_warnings_fail():
    """A warning would be printed across the learner's screen."""
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        yield
