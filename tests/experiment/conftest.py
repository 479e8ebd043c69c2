import numpy as np
import pytest

from tests.experiment.simulated import latin_square


@pytest.fixture
def readings():
    return latin_square(np.random.default_rng(1), effect=0.25)
