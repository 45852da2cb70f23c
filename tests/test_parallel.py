import os
import select

import pytest

from opscan.parallel import Runner, usable_cores


@pytest.mark.parametrize("count", [0, 5, 96, 257, 1000])
def test_results_keep_their_order(count):
    assert Runner(4).map(str, range(count), "") == [str(number) for number in range(count)]


def shared_with_a_child(in_child):
    """A job whose parent waits until a child has taken an item, so that it cannot do all the work alone."""
    parent = os.getpid()
    taken, taking = os.pipe()

    def job(number):
        if os.getpid() != parent:
            os.write(taking, b".")
            return in_child(number)
        assert select.select([taken], [], [], 30)[0], "no child took an item"
        return number

    return job


def test_children_deliver_their_share():
    results = Runner(2).map(shared_with_a_child(str), range(500), "")
    assert {type(result) for result in results} == {int, str}
    assert [int(result) for result in results] == list(range(500))


@pytest.mark.parametrize("processes", [1, 2])
def test_the_work_beside_a_job_is_done_once_and_in_this_process(processes):
    done = []
    runner = Runner(processes)
    assert runner.map(abs, range(200), "", meanwhile=lambda: done.append("map")) == list(range(200))
    assert runner.beside(lambda _: "result", lambda: done.append("beside")) == "result"
    assert done == ["map", "beside"]


def test_what_a_child_loses_is_done_again():
    assert Runner(4).map(shared_with_a_child(os._exit), range(200), "") == list(range(200))


def test_no_child_outlives_an_error():
    parent = os.getpid()
    told, telling = os.pipe()
    children = []

    def job(_):
        if os.getpid() != parent:
            os.write(telling, str(os.getpid()).encode())
            select.select([], [], [], 60)
        assert select.select([told], [], [], 30)[0], "no child took an item"
        children.append(int(os.read(told, 20)))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Runner(2).map(job, range(200), "")
    with pytest.raises(ProcessLookupError):
        os.kill(children[0], 0)


def test_cores_are_counted_where_only_linux_has_a_call_for_it(monkeypatch):
    monkeypatch.delattr(os, "sched_getaffinity", raising=False)
    assert usable_cores() == os.cpu_count()


@pytest.mark.parametrize("processes", [1, 2])
def test_a_job_beside_other_work_gives_its_result(processes):
    assert Runner(processes).beside(lambda runner: runner.map(str, [1, 2], ""), list) == ["1", "2"]
