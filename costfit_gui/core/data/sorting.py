"""The order in which to show a table's rows. The table itself is never sorted."""

import heapq

import numpy as np

from costfit_gui.core.arrays import Indices, blocks
from costfit_gui.core.data.table import Column
from costfit_gui.core.pacing import Checkpoint, no_checkpoint

WORDS_AT_A_TIME = 4096


def sorted_rows(column: Column, descending: bool, checkpoint: Checkpoint = no_checkpoint) -> Indices:
    """Return the order of the rows: numbers, then words, then empty cells, in either direction.

    Equal cells keep their order.
    """
    sign = -1 if descending else 1
    order: Indices = np.argsort(sign * column.values, kind="stable")
    if column.codes is not None:
        # The last serves NO_WORD.
        ranks = np.append(sign * _ranks(column.words, checkpoint), len(column.words))
        others = order[np.count_nonzero(~np.isnan(column.values)) :]
        others[:] = others[np.argsort(ranks[column.codes[others]], kind="stable")]
    return order


def _ranks(words: tuple[str, ...], checkpoint: Checkpoint) -> Indices:
    """Return each word's alphabetical rank, by a merge sort of pieces.

    One sort of a million words would hold the GIL for a second.
    """

    def key(code: int) -> str:
        return words[code].casefold()

    pieces = [sorted(range(len(words))[part], key=key) for part in blocks(len(words), WORDS_AT_A_TIME)]
    ranks = np.empty(len(words), np.intp)
    for rank, code in enumerate(heapq.merge(*pieces, key=key)):
        if not rank % WORDS_AT_A_TIME:
            checkpoint()
        ranks[code] = rank
    return ranks
