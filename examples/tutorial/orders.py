"""Sums a day's orders by product. Customers type the names, so some are misspelt."""

import csv
import difflib
import io
import random
import re
from collections import Counter
from decimal import Decimal

COLOURS = "red green blue black white silver amber violet".split()
THINGS = "kettle toaster blender lamp radio heater scale clock speaker charger".split()
CATALOGUE = [f"{colour} {thing}" for colour in COLOURS for thing in THINGS]


def download_orders() -> str:
    """Stands in for a download: 6,000 rows of CSV."""
    chance = random.Random(1)
    rows = ["product,price"]
    for _ in range(6000):
        name = chance.choice(CATALOGUE)
        if chance.random() < 0.5:
            name = name[:-2] + name[-1]
        rows.append(f"{name.title()} ,{chance.randrange(500, 9000) / 100}")
    return "\n".join(rows)


def tidy(name: str) -> str:
    return re.sub(r"\s+", " ", name).strip().lower()


def find_product(name: str) -> str:
    if name in CATALOGUE:
        return name
    return difflib.get_close_matches(name, CATALOGUE, n=1)[0]


def sum_orders(text: str) -> Counter[str]:
    cents: Counter[str] = Counter()
    for order in csv.DictReader(io.StringIO(text)):
        cents[find_product(tidy(order["product"]))] += int(Decimal(order["price"]) * 100)
    return cents


def main() -> None:
    for product, cents in sum_orders(download_orders()).most_common(3):
        print(f"{product:16} {cents / 100:10.2f}")


main()
