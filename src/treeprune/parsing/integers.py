"""A linear layer in 16-bit integers, which AVX2 multiplies twice as fast as floats.

Each row of the inputs and of the matrix is scaled to a length of 32,000 and rounded. By Cauchy
and Schwarz no sum overflows 32 bits, and a result is off by about 1e-5 of the two rows' lengths.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np
import torch
from llvmlite import binding, ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray
from torch import Tensor

Floats = NDArray[np.float32]
Shorts = NDArray[np.int16]

TILE_ROWS, PANEL_WIDTH = 4, 16
_LANES = 8
_LENGTH = 32_000
_BLOCK_ROWS = 64
"""So many rows stay in the cache while all the panels pass."""


def suits(weight: Tensor) -> bool:
    """With AVX-512, oneDNN's floats are as fast."""
    features = binding.get_host_cpu_features()
    is_shaped = weight.shape[0] % PANEL_WIDTH == 0 and weight.shape[1] % 2 == 0
    return is_shaped and bool(features.get("avx2")) and not features.get("avx512f")


class IntegerLinear:
    """Takes [rows, inputs], where the rows are a multiple of TILE_ROWS."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        rounded, self.scales = _rounded(weight.contiguous().numpy())
        pairs = rounded.reshape(len(weight) // PANEL_WIDTH, PANEL_WIDTH, -1, 2)
        self.panels = np.ascontiguousarray(pairs.transpose(0, 2, 1, 3))
        self.bias = bias.numpy()

    def __call__(self, inputs: Tensor) -> Tensor:
        outputs = torch.empty(len(inputs), len(self.bias))
        rows, results, threads = (
            inputs.contiguous().numpy(),
            outputs.numpy(),
            torch.get_num_threads(),
        )
        share = TILE_ROWS * -(-len(rows) // (TILE_ROWS * threads))

        def multiply(start: int) -> None:
            part = slice(start, start + share)
            _multiply(*_rounded(rows[part]), self.panels, self.scales, self.bias, results[part])

        helpers = _helpers(os.getpid())
        others = [helpers.submit(multiply, start) for start in range(share, len(rows), share)]
        multiply(0)
        for other in others:
            other.result()
        return outputs


@cache
def _helpers(process: int) -> ThreadPoolExecutor:
    """A forked process has none of its parent's threads, so it needs its own."""
    return ThreadPoolExecutor()


@njit(nogil=True, cache=True, fastmath=True)
def _rounded(rows: Floats) -> tuple[Shorts, Floats]:
    """The integers, and what each row of them must be multiplied by."""
    rounded, scales = np.empty(rows.shape, np.int16), np.empty(len(rows), np.float32)
    for n in range(len(rows)):
        row, target, squares = rows[n], rounded[n], np.float32(1e-30)
        for k in range(len(row)):
            squares += row[k] * row[k]
        scales[n] = np.sqrt(squares) / _LENGTH
        factor = np.float32(1) / scales[n]
        for k in range(len(row)):
            target[k] = np.int32(np.rint(row[k] * factor))
    return rounded, scales


@intrinsic
def _tile(_typing: Any, rows: Any, panel: Any, pairs: Any, finish: Any, results: Any) -> Any:
    """Multiply a tile of rows by a panel. All but `pairs`, half a row's length, are addresses.

    `finish` has the rows' scales, the columns' scales and the bias; `results` one for each row.
    """

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        rows, panel, pairs, finish, results = arguments
        number, lane, real = pairs.type, ir.IntType(32), ir.FloatType()
        ints, floats = ir.VectorType(lane, _LANES), ir.VectorType(real, _LANES)
        shorts, parts = ir.VectorType(ir.IntType(16), 2 * _LANES), range(PANEL_WIDTH // _LANES)
        multiply_pairs = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(ints, [shorts] * 2), "llvm.x86.avx2.pmadd.wd"
        )

        def at(address: Any, kind: Any, *indices: Any) -> Any:
            pointer = builder.inttoptr(address, kind.as_pointer())
            for index in indices:
                pointer = builder.gep(pointer, [number(index) if type(index) is int else index])
            return pointer

        def load(*place: Any) -> Any:
            return builder.load(at(*place), align=2)

        def spread(value: Any) -> Any:
            one = builder.insert_element(floats(None), value, lane(0))
            return builder.shuffle_vector(one, one, ints(None))

        totals = [
            [cgutils.alloca_once_value(builder, ints(None)) for _ in parts]
            for _ in range(TILE_ROWS)
        ]
        with cgutils.for_range(builder, pairs) as loop:
            first = builder.mul(loop.index, number(len(parts)))
            weights = [load(panel, shorts, first, part) for part in parts]
            for row, sums in enumerate(totals):
                pair = spread(load(rows, real, builder.mul(pairs, number(row)), loop.index))
                for part, total in zip(weights, sums, strict=True):
                    product = builder.call(multiply_pairs, [builder.bitcast(pair, shorts), part])
                    builder.store(builder.add(builder.load(total), product), total)
        row_scales, scales, bias = cgutils.unpack_tuple(builder, finish)
        for row, result in enumerate(cgutils.unpack_tuple(builder, results)):
            for part in parts:
                scale = builder.fmul(
                    spread(load(row_scales, real, row)), load(scales, floats, part)
                )
                value = builder.fmul(builder.sitofp(builder.load(totals[row][part]), floats), scale)
                value = builder.fadd(value, load(bias, floats, part))
                builder.store(value, at(result, floats, part), align=4)

    return types.void(rows, panel, pairs, finish, results), generate


@njit(nogil=True, cache=True, inline="always")
def _address(array: NDArray[Any], index: int) -> int:
    return np.intp(array.ctypes.data) + index * array.strides[0]  # type: ignore[return-value]


@njit(nogil=True, cache=True)
def _multiply(
    rows: Shorts, row_scales: Floats, panels: Shorts, scales: Floats, bias: Floats, results: Floats
) -> None:
    step = results.strides[0]
    for block in range(0, len(rows), _BLOCK_ROWS):
        for panel in range(len(panels)):
            first = panel * PANEL_WIDTH
            for top in range(block, min(block + _BLOCK_ROWS, len(rows)), TILE_ROWS):
                finish = _address(row_scales, top), _address(scales, first), _address(bias, first)
                corner = _address(results, top) + first * results.itemsize
                targets = corner, corner + step, corner + 2 * step, corner + 3 * step
                _tile(  # type: ignore[call-arg]
                    _address(rows, top), _address(panels, panel), panels.shape[1], finish, targets
                )
