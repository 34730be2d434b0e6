"""Products of a few rows with one large matrix that is packed once.

BLAS repacks the matrix in every call, which costs more than the arithmetic on the few rows of a
forest's level. Here it is packed once a step into panels, and a tile of the result stays in vector
registers while a panel streams past.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]

# 6 × 16 sums fill twelve of AVX2's sixteen registers. LLVM maps them onto any other processor's.
TILE_ROWS = 6
PANEL_WIDTH = 16


def padded(columns: int) -> int:
    """Round a width up to whole panels, as the result of `multiply` needs."""
    return -(-columns // PANEL_WIDTH) * PANEL_WIDTH


@njit(nogil=True, cache=True)
def pack(matrix: Floats, panels: Floats) -> None:
    """Copy [depth, columns] into panels, [⌈columns / 16⌉, depth, 16], padding with zeros."""
    depth, columns = matrix.shape
    panels[-1] = 0
    for panel in range(len(panels)):
        first = panel * PANEL_WIDTH
        width = min(PANEL_WIDTH, columns - first)
        for k in range(depth):
            source, target = matrix[k, first:], panels[panel, k]
            for column in range(width):
                target[column] = source[column]


@intrinsic
def _tile(_typing: Any, rows: Any, panel: Any, depth: Any, results: Any) -> Any:
    """Store row @ panel at each result. Rows, panel and results are addresses."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        rows, panel, depth, results = arguments
        scalar, lane = ir.FloatType(), ir.IntType(32)
        vector = ir.VectorType(scalar, PANEL_WIDTH)
        first_lane = ir.Constant(ir.VectorType(lane, PANEL_WIDTH), None)
        multiply_add = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(vector, [vector] * 3), f"llvm.fmuladd.v{PANEL_WIDTH}f32"
        )

        def load(address: Any, kind: Any, index: Any) -> Any:
            start = builder.inttoptr(address, kind.as_pointer())
            return builder.load(builder.gep(start, [index]), align=4)

        sums = [cgutils.alloca_once_value(builder, vector(None)) for _ in range(TILE_ROWS)]
        with cgutils.for_range(builder, depth) as loop:
            weights = load(panel, vector, loop.index)
            for row, total in zip(cgutils.unpack_tuple(builder, rows), sums, strict=True):
                one = builder.insert_element(vector(None), load(row, scalar, loop.index), lane(0))
                spread = builder.shuffle_vector(one, one, first_lane)
                builder.store(
                    builder.call(multiply_add, [spread, weights, builder.load(total)]), total
                )
        for result, total in zip(cgutils.unpack_tuple(builder, results), sums, strict=True):
            target = builder.inttoptr(result, vector.as_pointer())
            builder.store(builder.load(total), target, align=4)

    return types.void(rows, panel, depth, results), generate


@njit(inline="always")
def _row_addresses(matrix: Floats, first: int, offset: int) -> tuple[int, ...]:
    """Return six rows' addresses. Past the end the last row repeats, and is computed again."""
    start, step, last = np.intp(matrix.ctypes.data) + offset, matrix.strides[0], len(matrix) - 1
    return (
        start + step * first,
        start + step * min(first + 1, last),
        start + step * min(first + 2, last),
        start + step * min(first + 3, last),
        start + step * min(first + 4, last),
        start + step * min(first + 5, last),
    )  # type: ignore[return-value]


@njit(nogil=True, cache=True)
def multiply(rows: Floats, panels: Floats, result: Floats) -> None:
    """Store rows @ the packed matrix in `result`.

    `rows` and `result` must be C-contiguous, and the width of `result` must be `padded`.
    """
    for panel in range(len(panels)):
        weights = np.intp(panels.ctypes.data) + panel * panels.strides[0]
        offset = panel * PANEL_WIDTH * result.itemsize
        for first in range(0, len(rows), TILE_ROWS):
            sources = _row_addresses(rows, first, 0)
            targets = _row_addresses(result, first, offset)
            _tile(sources, weights, panels.shape[1], targets)  # type: ignore[call-arg]
