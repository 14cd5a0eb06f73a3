"""Every algorithm, given a damaged problem, works it or names the key at fault. DAMAGES=2000 looks deeper."""

import json
import os
import signal
from random import Random

import pytest

from engine import catalog
from engine.core.explain import explain
from engine.errors import InputError
from engine.inputs.files import parse_problem
from tests.damage import damaged, nested

DAMAGES = int(os.environ.get("DAMAGES", "30"))
HANG_SECONDS = 30  # of processor time


@pytest.fixture
def alarm():
    before = signal.signal(signal.SIGPROF, lambda *_: pytest.fail("It hangs."))
    yield lambda: signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
    signal.setitimer(signal.ITIMER_PROF, 0)
    signal.signal(signal.SIGPROF, before)


@pytest.mark.parametrize("name", catalog.TITLES)
def test_a_damaged_problem_is_worked_or_refused_by_name(name, alarm):
    for seed in range(DAMAGES):
        data = damaged(name, Random(f"{name} {seed}"))
        alarm()
        try:
            trace = catalog.run(name, data).trace
        except InputError as fault:
            assert any(key in str(fault) for key in catalog.load(name).problem.model_fields), (seed, str(fault))
        else:
            assert json.dumps(trace.result, allow_nan=False, ensure_ascii=False).encode(), seed
            assert str(explain(trace.steps[-1].focus)), seed


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (nested(5_000), "nested too deeply"),
        ("[" * 500 + "]" * 500, "nested too deeply"),
        ('["\\ud800"]', "broken character"),
        ([1 << 20_000], "over 1,000 digits"),
    ],
    ids=range(4),
)
def test_what_cannot_be_quoted_is_refused_by_its_key(value, reason):
    with pytest.raises(InputError, match=f"scores.*{reason}"):
        catalog.run("softmax", {"scores": value})


@pytest.mark.parametrize(
    "text",
    ["a." * 200_000 + "a = 1", "[" + "'a' . " * 200_000 + "a]", "x = " + "[" * 9_000, '{"x":' * 30 + "1" + "}" * 30],
    ids=range(4),
)
def test_deep_nesting_is_refused(text, alarm):
    alarm()
    with pytest.raises(InputError, match="nested too deeply; the limit is 20 levels"):
        parse_problem(text, "deep")


def test_dots_in_strings_and_comments_are_no_nesting():
    row = "1. 0. " * 40
    text = f'# it\'s {row}\na = "\\" {row}"\nb = \'\'\'it\'s\n{row}\'\'\'\nc = """\n"{row}""""\nd = \'{row}\''
    assert parse_problem(text, "flat") == {"a": f'" {row}', "b": f"it's\n{row}", "c": f'"{row}"', "d": row}


def test_an_endless_name_is_cut_in_a_message():
    assert str(InputError(f"{'g' * 5_000} is unknown.")) == f"{'g' * 300}… is unknown."
