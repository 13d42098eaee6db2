import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from numeric import Normal, convolution_power


@pytest.mark.parametrize("n", [0, 1, 2, 13, 1500])
def test_the_binomial_law_is_right_down_to_its_tails(n):
    want = [math.comb(n, k) * 2**k / 3**n for k in range(n + 1)]
    assert_allclose(convolution_power([1, 2], n), want, rtol=2e-13, atol=1e-315)


def test_counts_of_any_size_and_empty_cells():
    for size in (1e-320, 0.5, 1e308):
        assert_array_equal(convolution_power([0, size, 0, size, 0], 2), [0, 0, 0.25, 0, 0.5, 0, 0.25, 0, 0])


def test_many_dice_tend_to_the_normal():
    pmf = convolution_power([1] * 6, 2000)
    assert_allclose(pmf, Normal(5000, 2000 * 35 / 12).pdf(np.arange(len(pmf))), atol=1e-6)
