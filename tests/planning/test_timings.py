"""Timings as logs and spreadsheets hold them."""

import pytest

from opscan.matrix.timing_table import BadRow, read_table
from tests.planning.answers import jobs


def read(text):
    rows = read_table(text.split("\n"), lambda cell: cell in ("a", "b"))
    return [row.reason if isinstance(row, BadRow) else (row.name, row.seconds) for row in rows]


@pytest.mark.parametrize(
    "table",
    [
        "a,1400.5\nb,30",
        "op;seconds\na;1400,5\nb;30",
        "sep=;\na;1.400,5\nb;30",
        "a\t1 400,5\nb\t30",
        'a,"1,400.5"\nb,30',
        "seconds,op\n1400.5,a\n30,b",
        "Build times,\nnightly 2026,\n,\nop,seconds\na,1400.5\n,\nb,30",
        ",op,binaries,seconds\n0,a,7,1400.5\n1,b,2,30",
        "op,time (ms)\na,1400500\nb,30000",
        "a,0:23:20.5\nb,0.5 min",
        "a,1.4005E+03\nb,30s",
        "算子，耗时（秒）\na，1400.5\nb，３０",
        "a   1400.5\nb   30",
        "| op | seconds |\n|---|---|\n| a | 1400.5 |\n| b | 30 |",
        "op,seconds\na,1400.5\n\ufeffop,seconds\nb,30",
    ],
)
def test_every_form_gives_the_clean_result(table):
    assert read(table) == [("a", 1400.5), ("b", 30)]


@pytest.mark.parametrize(
    ("table", "seconds"),
    [("a;1.400\nb;2,5", 1400), ("a;1.400\nb;2.5", 1.4), ("a,1.400\nb,2", 1.4), ("a;0,400\nb;2", 0.4)],
)
def test_other_rows_tell_the_decimal_mark(table, seconds):
    assert read(table)[0] == ("a", seconds)


@pytest.mark.parametrize(
    ("row", "warning"),
    [
        ("a,1,400.5", "1,400.5 may be one number or two"),
        ("a;1.400", "the mark in 1.400 may mean decimals or thousands"),
        ('a,"1,400"', "the mark in 1,400 may"),
        ("a,1.2.3", "1.2.3 is no number of seconds"),
        ("a,n/a", "no operator and seconds"),
        ("a,", "no operator and seconds"),
        ("a", "no operator and seconds"),
        ("typo,5", "'typo' names no operator"),
    ],
)
@pytest.mark.parametrize("header", ["", "op,seconds"])
def test_a_doubtful_row_gives_one_warning(costly, header, row, warning):
    costly.write("timings", f"{header}\n{row}\nb,1\nc,2\n")
    (message,) = costly.error("matrix", "--timings", "timings", status=0).splitlines()
    assert message.startswith(f"timings:2: warning: {warning}")


@pytest.mark.parametrize(
    "timings",
    [
        b'\xef\xbb\xbfop,seconds\r\n\r\n# slow\r\na, 100\r\n"b",1.5\r\nc,1\r\nd,1\r\ne,1',
        b"A,50\nmath/a,50\nmath/b/,1\nc,1\nd,1\ne,1",
        b"op,soc,seconds\na,950,100\nb,910b,900\nb,950,1\nc,950,1\nd,950,1\ne,950,1",
        b"a\t100\tslow, as ever\nb\t1.5\nc\t1\nd\t1\ne\t1\n",
        b"\xb1\xe0\xd2\xeb\n"
        + b"opc --main_func=a --soc_version=Ascend950PR_9599 --exe_time=2\n" * 25
        + b"opc --exe_time=50 --main_func=a_apt --soc_version=Ascend950PR_9599\n"
        + b"opc --main_func=b --soc_version=Ascend910B1 --exe_time=900\n"
        + b"".join(b"opc --main_func=%c --soc_version=Ascend950DT_9591 --exe_time=20\n" % name for name in b"bcde"),
    ],
)
def test_balanced_by_timings(costly, timings):
    costly.write("timings", timings)
    assert [job[2] for job in jobs(costly, "--shards", "2", "--timings", "timings")] == ["a", "b,c,d,e"]


@pytest.mark.parametrize("timings", ["", "op,seconds\n", "a;1.400\n", "a,nan\nb,-1\n", "--main_func=a --exe_time=soon"])
def test_timings_without_a_usable_line(costly, timings):
    costly.write("timings", timings)
    assert "no usable line" in costly.error("matrix", "--timings", "timings")
