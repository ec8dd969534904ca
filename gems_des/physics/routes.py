"""Best next hops toward one destination."""

import numpy as np

from gems_des.physics.compiled import INSTANT_S, Codes, Flags, Floats, Ints, kernel


@kernel
def incoming(states: Codes, least_state: int, sites: Ints) -> tuple[Ints, Ints]:
    """Who can pass a message to unit `r`: `senders[starts[r] : starts[r + 1]]`.

    Units with the same non-negative number in `sites` always can.
    """
    count = len(sites)
    starts = np.zeros(count + 1, np.int64)
    for s in range(count):
        for r in range(count):
            starts[r + 1] += (states[s, r] >= least_state) | (sites[s] == sites[r] >= 0)
    starts = np.cumsum(starts)
    senders, filled = np.empty(starts[count], np.int64), starts.copy()
    for s in range(count):
        for r in range(count):
            if states[s, r] >= least_state or sites[s] == sites[r] >= 0:
                senders[filled[r]] = s
                filled[r] += 1
    return starts, senders


_HOP, _COST_BITS = 1 << 20, 40
"""A tally holds three counts: costly transmissions, then hops, then hand-overs."""


@kernel
def next_hops(
    starts: Ints, senders: Ints, sites: Ints, delays_s: Floats, costly: Flags, destination: int
) -> Ints:
    """Each unit's next step, or -1.

    The best route has the fewest transmissions by `costly` units; then the least time, the fewest
    hops, the fewest hand-overs within sites, and the next unit of the lowest index.
    """
    count = len(sites)
    toward, tallies, times_s = np.full(count, -1), np.full(count, 1 << 60), np.zeros(count)
    tallies[destination] = 0
    # A plain queue does as well as a heap here, where most hops take the same time.
    queue, is_queued, done = [destination], np.full(count, 0), 0
    while done < len(queue):
        receiver = queue[done]
        is_queued[receiver], done = 0, done + 1
        for edge in range(starts[receiver], starts[receiver + 1]):
            sender = senders[edge]
            tally, time_s = tallies[receiver] + 1, times_s[receiver]
            if not sites[sender] == sites[receiver] >= 0:
                tally += _HOP - 1 + (costly[sender] << _COST_BITS)
                time_s += delays_s[sender]
            order = _order(tally, time_s, tallies[sender], times_s[sender])
            if order < 0 or (order == 0 and receiver < toward[sender]):
                toward[sender], tallies[sender], times_s[sender] = receiver, tally, time_s
            if order < 0 and not is_queued[sender]:
                is_queued[sender] = 1
                queue.append(sender)
    return toward


@kernel
def _order(tally: int, time_s: float, best_tally: int, best_s: float) -> int:
    """Negative if the first route is the better, 0 if they tie."""
    if tally >> _COST_BITS == best_tally >> _COST_BITS and abs(time_s - best_s) > INSTANT_S:
        return -1 if time_s < best_s else 1
    return tally - best_tally
