"""Bounded heaps of the most probable moves. A heap keeps its worst move first."""

import numpy as np

from readlab.parser.model.compiled import inner

MOVE = np.dtype(
    [("weight", np.float64), ("state", np.int32), ("transition", np.int16), ("label", np.int16)]
)


@inner
def offer(
    heap: np.ndarray, count: int, weight: float, state: int, transition: int, label: int
) -> int:
    """Keep a move if it is among the heap's best, and return the new count. Ties keep the older."""
    if count < len(heap):
        slot, count = count, count + 1
        while slot and heap[(slot - 1) // 2].weight > weight:
            heap[slot] = heap[(slot - 1) // 2]
            slot = (slot - 1) // 2
    elif weight > heap[0].weight:
        slot, child = 0, 1
        while child < count:
            child += child + 1 < count and heap[child + 1].weight < heap[child].weight
            if heap[child].weight >= weight:
                break
            heap[slot] = heap[child]
            slot, child = child, 2 * child + 1
    else:
        return count
    move = heap[slot]
    move.weight, move.state, move.transition, move.label = weight, state, transition, label
    return count


@inner
def floor(finished: np.ndarray, count: int) -> float:
    """Probabilities only fall, so a state at or below the k-th finished one can be dropped."""
    return finished[0].weight if count == len(finished) else -np.inf
