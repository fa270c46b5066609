"""A small suite with fixtures, parameters and rewritten assertions, for pytest to run."""

from decimal import Decimal
from fractions import Fraction

import pytest


@pytest.fixture
def prices():
    return [Decimal(cents) / 100 for cents in range(1, 100)]


@pytest.mark.parametrize("quantity", range(100))
def test_decimals_agree_with_fractions(prices, quantity):
    assert sum(price * quantity for price in prices) == sum(map(Fraction, prices)) * quantity


@pytest.mark.parametrize("text", ["", "one", "1,5"])
def test_a_bad_price_is_refused(text):
    with pytest.raises(ArithmeticError):
        Decimal(text)
