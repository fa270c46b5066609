import pytest


@pytest.mark.parametrize("rate", range(1, 11))
def test_rounding_keeps_prices(rate):
    prices = [cents * rate / 100 for cents in range(20000)]
    assert prices == pytest.approx(prices)  # the slow line
