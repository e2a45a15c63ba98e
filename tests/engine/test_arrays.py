"""Columns of ids pack into keys and come back the same, at the edge of every integer type."""

from itertools import permutations

import numpy as np
import pytest

from survsim.engine.core.lookup import Packing


@pytest.mark.parametrize("spare", [0, 8])
@pytest.mark.parametrize("total", [15, 16, 17, 30, 31, 32, 62, 63])
@pytest.mark.parametrize("dtype", [np.uint16, np.int32, np.int64])
def test_a_key_gives_back_its_columns_wherever_a_column_of_zeros_stands(spare, total, dtype):
    widest = min(total - spare - 1, np.iinfo(dtype).bits - 1)
    for bits in permutations([0, 1, widest]):
        columns = [np.array([[0, 2**width - 1]], dtype) for width in bits]
        packing = Packing([0, 0, 0], spare).holding(columns)
        assert packing.unpack(packing.pack(columns)[0]) == [[0, 2**width - 1] for width in bits]
