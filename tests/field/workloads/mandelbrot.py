"""Has numba compile two functions, and then spends its time in them."""

from numba import njit


@njit
def escape_time(point):
    z = 0j
    for step in range(400):
        z = z * z + point
        if z.real * z.real + z.imag * z.imag > 4:
            return step
    return 400


@njit
def row_sum(y, size):
    total = 0
    for x in range(size):
        total += escape_time(complex(3 * x / size - 2, 2 * y / size - 1))
    return total


def render(size):
    return sum(row_sum(y, size) for y in range(size))


print(render(1000))
