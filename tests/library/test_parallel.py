import itertools

import pytest

from cdebrowser.library import blas
from cdebrowser.library.parallel import core_count, parallel_map


def test_results_come_in_order_and_the_look_ahead_is_bounded():
    numbers = itertools.count()
    results = parallel_map(lambda number: -number, numbers)
    assert list(itertools.islice(results, 5)) == [0, -1, -2, -3, -4]
    results.close()
    assert next(numbers) <= 6 + 16 * core_count()


def test_numpy_has_one_thread_until_the_last_work_ends():
    if not (library := blas._openblas()):
        pytest.skip("this numpy brings no OpenBLAS")
    count, usual = library.scipy_openblas_get_num_threads64_, blas._exchange_thread_count(2)
    try:
        first, second = (parallel_map(lambda _: count(), range(2)) for _ in range(2))
        assert (next(first), next(second)) == (1, 1)
        first.close()
        assert count() == 1
        second.close()
        assert count() == 2
    finally:
        blas._exchange_thread_count(usual)
