"""Represent every pruning that obeys the rules as a path through a lattice, and find the best.

The dynamic program sweeps the units from left to right. Its state is what the rules of the open
constituents have seen, and whether the last unit kept wants a space after it. Spaces are thus known
on each edge, so a path's size is exactly that of the text that it spells.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from treeprune.decoding.rules.rule import Rule
from treeprune.decoding.units import Role

DROPPED, FIRST, SPACED, JOINED = range(4)
"""An edge drops its unit, or keeps it as the first unit, after a space, or after no space."""
MOST_STATES = 4000


class Lattice(NamedTuple):
    edges: NDArray[np.int32]
    """Each row of this [edges, 3] array holds the state before, the state after, and the action."""
    edge_starts: NDArray[np.int64]
    """Unit n has the edges from edge_starts[n] up to edge_starts[n + 1]."""
    state_starts: NDArray[np.int64]
    """The states after unit n are those from state_starts[n] up to state_starts[n + 1]."""


def action_for(role: Role, previous: Role | None) -> int:
    if previous is None:
        return FIRST
    return JOINED if role is Role.SUFFIX or previous is Role.PREFIX else SPACED


_ACTIONS = {role: {before: action_for(role, before) for before in [None, *Role]} for role in Role}


def build_lattice(roles: Sequence[Role], rules: Sequence[Rule]) -> Lattice | None:
    """Build the lattice of the rules, or return None if a step has more than MOST_STATES states."""
    # Each rule is one bit in these masks. They mark the units that each part of a rule contains,
    # and the unit at which each part ends.
    given, also, needs, given_ends, also_ends, needs_end, ends = (
        [0] * len(roles) for _ in range(7)
    )
    for index, rule in enumerate(rules):
        bit, parts = 1 << index, (rule.given, rule.also_given or rule.given, rule.needs)
        for part, touched, ending in zip(
            parts, (given, also, needs), (given_ends, also_ends, needs_end), strict=True
        ):
            for unit in part:
                touched[unit] |= bit
            ending[max(part)] |= bit
        ends[max(map(max, parts))] |= bit

    states: dict[tuple[int, int, int, Role | None], int] = {(0, 0, 0, None): 0}
    edges: list[int] = []
    edge_starts, state_starts, unmeetable = [0], [0], 0
    for n, role in enumerate(roles):
        unmeetable |= needs_end[n]
        # The loop below is most of decoding's time, so its constants are looked up here.
        live, is_last = ~ends[n], n == len(roles) - 1
        adds, adds_also, meets, ends_here, also_ends_here = (
            masks[n] for masks in (given, also, needs, given_ends, also_ends)
        )
        kept_role = role if role is Role.PREFIX else Role.WORD
        actions = _ACTIONS[role]
        following: dict[tuple[int, int, int, Role | None], int] = {}
        for (seen, seen_also, settled, previous), state in states.items():
            for action, a, b, done, last in (
                (DROPPED, seen, seen_also, settled, previous),
                (actions[previous], seen | adds, seen_also | adds_also, settled | meets, kept_role),
            ):
                done |= (ends_here & ~a) | (also_ends_here & ~b)
                undecided = ~done
                if not a & b & undecided & unmeetable:
                    undecided &= live
                    key = (a & undecided, b & undecided, done & live, None if is_last else last)
                    edges += (state, following.setdefault(key, len(following)), action)
        states = following
        if len(states) > MOST_STATES:
            return None
        edge_starts.append(len(edges) // 3)
        state_starts.append(state_starts[-1] + len(states))
    return Lattice(
        np.array(edges, np.int32).reshape(-1, 3), np.array(edge_starts), np.array(state_starts)
    )


@njit(cache=True)
def best_paths(
    lattice: Lattice, gains: NDArray[np.float64], costs: NDArray[np.int64], largest: int
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Return the best gain and the units kept for each size up to `largest`.

    The gain is -inf for a size that no path has. `gains` and `costs` are [units, actions], and a
    gain of -inf forbids an action.
    """
    edges, edge_starts, state_starts = lattice
    units, sizes = len(gains), largest + 1
    came_by = np.empty((state_starts[-1], sizes), np.uint16)
    best = np.full((1, sizes), -np.inf)
    best[0, 0] = reach = 0
    for unit in range(units):
        following = np.full((state_starts[unit + 1] - state_starts[unit], sizes), -np.inf)
        for edge in range(edge_starts[unit], edge_starts[unit + 1]):
            before, after, action = edges[edge, 0], edges[edge, 1], edges[edge, 2]
            gain, cost = gains[unit, action], costs[unit, action]
            for size in range(min(reach + 1, sizes - cost)):
                if best[before, size] + gain > following[after, size + cost]:
                    following[after, size + cost] = best[before, size] + gain
                    came_by[state_starts[unit] + after, size + cost] = edge - edge_starts[unit]
        best, reach = following, reach + costs[unit].max()

    kept = np.zeros((sizes, units), np.bool_)
    for total in range(sizes):
        state, size = 0, total
        for unit in range(units - 1 if best[0, total] > -np.inf else -1, -1, -1):
            edge = edge_starts[unit] + came_by[state_starts[unit] + state, size]
            kept[total, unit] = edges[edge, 2] != DROPPED
            state, size = edges[edge, 0], size - costs[unit, edges[edge, 2]]
    return best[0], kept
