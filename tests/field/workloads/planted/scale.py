"""Compiles a function anew for each factor."""

import numba
import numpy


def scale(values, factor):
    def kernel(items):
        return (items * factor).sum()

    return numba.njit(kernel)(values)  # the slow line


print([scale(numpy.arange(1000.0), factor) for factor in range(6)])
