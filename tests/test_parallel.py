import os

import pytest

from opscan.parallel import Runner


@pytest.mark.parametrize("count", [0, 5, 96, 257, 1000])
def test_results_keep_their_order(count):
    assert Runner(4).map(str, range(count), "") == [str(each) for each in range(count)]


def test_what_a_child_loses_is_done_again():
    parent = os.getpid()

    def job(number):
        return number if os.getpid() == parent else os._exit(1)

    assert Runner(4).map(job, range(5000), "") == list(range(5000))
