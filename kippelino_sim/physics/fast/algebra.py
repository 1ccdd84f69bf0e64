"""Vectors as tuples, which numba keeps in registers, and the decorator that compiles a function."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])
Vec = tuple[float, float, float]
Six = tuple[float, float, float, float, float, float]  # linear, then angular
Record = Any  # one row of an array of world.py
Stored = Any  # an array, or a field of a record that is one

# No fast maths, so that every processor rounds alike. Nothing is allocated, so nothing is reference-counted.
OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
KERNELS: list[Any] = []
ZERO = (0.0, 0.0, 0.0)
ZERO_6 = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
FAR = 1e9


def kernel(function: Function) -> Function:
    """Compile a function for other compiled code. Python cannot call it."""
    KERNELS.append(numba.njit(no_cpython_wrapper=True, **OPTIONS)(function))
    return KERNELS[-1]


@kernel
def vec(stored: Stored) -> Vec:
    return stored[0], stored[1], stored[2]


@kernel
def put(stored: Stored, a: Vec) -> None:
    stored[0], stored[1], stored[2] = a


@kernel
def add(a: Vec, b: Vec) -> Vec:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@kernel
def sub(a: Vec, b: Vec) -> Vec:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@kernel
def mul(a: Vec, s: float) -> Vec:
    return a[0] * s, a[1] * s, a[2] * s


@kernel
def add_mul(a: Vec, b: Vec, s: float) -> Vec:
    """a + b s"""
    return a[0] + b[0] * s, a[1] + b[1] * s, a[2] + b[2] * s


@kernel
def dot(a: Vec, b: Vec) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def cross(a: Vec, b: Vec) -> Vec:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@kernel
def length(a: Vec) -> float:
    return math.sqrt(a[0] * a[0] + a[1] * a[1] + a[2] * a[2])


@kernel
def tangential(a: Vec, normal: Vec) -> Vec:
    return add_mul(a, normal, -dot(a, normal))


@kernel
def sign(x: float) -> float:
    return 1.0 if x > 0 else -1.0


@kernel
def to_own(body: Record, a: Vec) -> Vec:
    """A direction, from the world's frame into a body's."""
    return dot(a, vec(body.x_axis)), dot(a, vec(body.y_axis)), dot(a, vec(body.z_axis))


@kernel
def to_world(body: Record, a: Vec) -> Vec:
    return add_mul(add_mul(mul(vec(body.x_axis), a[0]), vec(body.y_axis), a[1]), vec(body.z_axis), a[2])


@kernel
def six(stored: Stored) -> Six:
    return stored[0], stored[1], stored[2], stored[3], stored[4], stored[5]


@kernel
def put_6(stored: Stored, a: Six) -> None:
    stored[0], stored[1], stored[2], stored[3], stored[4], stored[5] = a


@kernel
def mul_6(a: Six, s: float) -> Six:
    return a[0] * s, a[1] * s, a[2] * s, a[3] * s, a[4] * s, a[5] * s


@kernel
def add_mul_6(a: Six, b: Six, s: float) -> Six:
    return (
        a[0] + b[0] * s,
        a[1] + b[1] * s,
        a[2] + b[2] * s,
        a[3] + b[3] * s,
        a[4] + b[4] * s,
        a[5] + b[5] * s,
    )


@kernel
def dot_6(a: Six, b: Six) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] + a[4] * b[4] + a[5] * b[5]


@kernel
def row(matrix: Stored, i: int) -> Six:
    return matrix[i, 0], matrix[i, 1], matrix[i, 2], matrix[i, 3], matrix[i, 4], matrix[i, 5]


@kernel
def column(matrix: Stored, i: int) -> Six:
    return matrix[0, i], matrix[1, i], matrix[2, i], matrix[3, i], matrix[4, i], matrix[5, i]


@kernel
def put_row(matrix: Stored, i: int, a: Six) -> None:
    matrix[i, 0], matrix[i, 1], matrix[i, 2], matrix[i, 3], matrix[i, 4], matrix[i, 5] = a


@kernel
def add_matrix(matrix: Stored, other: Stored, s: float) -> None:
    for i in range(6):
        put_row(matrix, i, add_mul_6(row(matrix, i), row(other, i), s))


@kernel
def clear(matrix: Stored) -> None:
    for i in range(6):
        put_row(matrix, i, ZERO_6)


@kernel
def relative(a: Stored, b: Stored) -> tuple[Vec, Vec]:
    """One twist less another, as its linear and its angular part."""
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2]), (a[3] - b[3], a[4] - b[4], a[5] - b[5])
