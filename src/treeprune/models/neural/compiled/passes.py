"""One seed's forward and backward pass over a forest, with the gate arithmetic fused."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.polynomial import Polynomial

from treeprune.models.neural.compiled.product import Floats, Indices, multiply

# These flags allow fused multiply-adds but don't assume finite values: a NaN must reach the loss.
_compile = njit(nogil=True, cache=True, error_model="numpy", fastmath={"contract", "nsz"})
ZERO, HALF, ONE = np.float32(0), np.float32(0.5), np.float32(1)


def _lambert_fraction(terms: int) -> tuple[tuple[np.float32, ...], ...]:
    """Return p and q such that x p(x²) / q(x²) truncates tanh x = x / (1 + x² / (3 + x² / …))."""
    p, q = Polynomial([0]), Polynomial([1])
    for odd in range(2 * terms - 1, 0, -2):
        p, q = q, odd * q + Polynomial([0, 1]) * p
    return tuple(tuple((part.coef[::-1] / q.coef[0]).astype(np.float32)) for part in (p, q))


_NUMERATOR, _DENOMINATOR = _lambert_fraction(14)
_SATURATION = np.float32(8.5)


@njit(inline="always")
def tanh(x: np.float32) -> np.float32:
    """Approximate tanh to within 1e-6. Unlike the C library's tanh, this one vectorises."""
    x = _SATURATION if x > _SATURATION else x
    x = -_SATURATION if x < -_SATURATION else x
    square = x * x
    p, q = ZERO, ZERO
    for coefficient in _NUMERATOR:
        p = p * square + coefficient
    for coefficient in _DENOMINATOR:
        q = q * square + coefficient
    return x * p / q


class Shape(NamedTuple):
    """A shape holds the structure of a `Forest` as arrays that numba can read."""

    labels: Indices
    parents: Indices
    branches: Indices
    outputs: Indices
    node_starts: Indices
    branch_starts: Indices


class Trace(NamedTuple):
    """A trace holds the values that the forward pass saves for the backward pass."""

    gates: Floats
    """These are i, f, r and o after their activations, [nodes, 4 * memory]."""
    states: Floats
    """These are h and then c, [nodes, 2 * memory]."""
    branch_hidden: Floats
    """This is h of each node that has children, [branches, memory]."""


@_compile
def _activate(from_label: Floats, from_parent: Floats, gates: Floats, scale: Floats) -> None:
    """Apply the activations of all four gates in one loop.

    σ(x) = ½ + ½ tanh(½ x), so `scale` is ½ for i, f and o, and 1 for r.
    """
    for k in range(len(gates)):
        gates[k] = ONE - scale[k] + scale[k] * tanh(scale[k] * (from_label[k] + from_parent[k]))


@_compile
def _cell_forward(gates: Floats, parent_c: Floats, state: Floats) -> None:
    m = len(parent_c)
    i, f, r, o, h, c = gates[:m], gates[m:], gates[2 * m :], gates[3 * m :], state[:m], state[m:]
    for k in range(m):
        c[k] = i[k] * r[k] + f[k] * parent_c[k]
    for k in range(m):
        h[k] = o[k] * tanh(c[k])


@_compile
def _copy(source: Floats, target: Floats) -> None:
    # Loops like this one are several times as fast as numba's slice assignment.
    for k in range(len(target)):
        target[k] = source[k]


@_compile
def _add(source: Floats, target: Floats) -> None:
    for k in range(len(target)):
        target[k] += source[k]


@_compile
def forward(
    shape: Shape, label_gates: Floats, u: Floats, trace: Trace, recurrent: Floats, result: Floats
) -> None:
    """Run the forward pass, filling `trace` and writing each word's [h; c] to `result`.

    `u` is packed into panels, and `recurrent` is scratch space.
    """
    m = trace.branch_hidden.shape[1]
    nothing = np.zeros(4 * m, np.float32)
    scale = np.full(4 * m, HALF)
    scale[2 * m : 3 * m] = ONE
    first = 0
    for level in range(len(shape.node_starts) - 1):
        for node in range(shape.node_starts[level], shape.node_starts[level + 1]):
            parent = shape.parents[node]
            from_parent = recurrent[parent - first] if level else nothing
            parent_c = trace.states[shape.branches[parent], m:] if level else nothing[:m]
            _activate(label_gates[shape.labels[node]], from_parent, trace.gates[node], scale)
            _cell_forward(trace.gates[node], parent_c, trace.states[node])
        first, stop = shape.branch_starts[level], shape.branch_starts[level + 1]
        for branch in range(first, stop):
            _copy(trace.states[shape.branches[branch]], trace.branch_hidden[branch])
        multiply(trace.branch_hidden[first:stop], u, recurrent[: stop - first])
    for word in range(len(result)):
        _copy(trace.states[shape.outputs[word]], result[word])


@_compile
def _cell_backward(
    gates: Floats, c: Floats, parent_c: Floats, d_state: Floats, d_gates: Floats, d_parent_c: Floats
) -> None:
    """Turn a node's ∂h and ∂c into ∂gates, before their activations, and its parent's ∂c.

    Each loop writes few arrays, or the compiler would give up proving that they don't overlap.
    """
    m = len(c)
    i, f, r, o = gates[:m], gates[m:], gates[2 * m :], gates[3 * m :]
    d_i, d_f, d_r, d_o = d_gates[:m], d_gates[m:], d_gates[2 * m :], d_gates[3 * m :]
    d_h, d_c = d_state[:m], d_state[m:]
    for k in range(m):
        squashed = tanh(c[k])
        through_o = d_h[k] * o[k]
        d_o[k] = through_o * squashed * (ONE - o[k])
        d_c[k] += through_o * (ONE - squashed * squashed)
    for k in range(m):
        through_i, candidate = d_c[k] * i[k], r[k]
        d_i[k] = through_i * candidate * (ONE - i[k])
        d_r[k] = through_i * (ONE - candidate * candidate)
    for k in range(m):
        through_f = d_c[k] * f[k]
        d_f[k] = through_f * parent_c[k] * (ONE - f[k])
        d_parent_c[k] += through_f


@_compile
def backward(
    shape: Shape,
    u_transposed: Floats,
    trace: Trace,
    d_result: Floats,
    d_states: Floats,
    d_hidden: Floats,
    d_label_gates: Floats,
    d_recurrent: Floats,
) -> None:
    """Sum ∂gates by label into d_label_gates and by parent into d_recurrent, from the leaves up.

    `u_transposed` is packed into panels; `d_states` and `d_hidden` are scratch space.
    """
    m = trace.branch_hidden.shape[1]
    d_gates = np.empty(4 * m, np.float32)
    nothing, discarded = np.zeros(m, np.float32), np.zeros(m, np.float32)
    for word in range(len(d_result)):
        _add(d_result[word], d_states[shape.outputs[word]])
    for level in range(len(shape.node_starts) - 2, -1, -1):
        first, stop = shape.branch_starts[level], shape.branch_starts[level + 1]
        multiply(d_recurrent[first:stop], u_transposed, d_hidden[: stop - first])
        for branch in range(first, stop):
            _add(d_hidden[branch - first], d_states[shape.branches[branch], :m])
        for node in range(shape.node_starts[level], shape.node_starts[level + 1]):
            parent = shape.parents[node]
            parent_c = trace.states[shape.branches[parent], m:] if level else nothing
            d_parent_c = d_states[shape.branches[parent], m:] if level else discarded
            c = trace.states[node, m:]
            _cell_backward(trace.gates[node], c, parent_c, d_states[node], d_gates, d_parent_c)
            _add(d_gates, d_label_gates[shape.labels[node]])
            if level:
                _add(d_gates, d_recurrent[parent])
