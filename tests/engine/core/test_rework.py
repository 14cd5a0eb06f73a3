from decimal import Decimal

import pytest

from engine import catalog
from engine.core import rework
from engine.core.names import find
from engine.core.rework import Rework, TooMuchWork, ancestors, tied_values


@pytest.fixture
def trace():
    return catalog.run("viterbi").trace


def cell(trace, name):
    [found] = find(trace, name)
    return found


def test_a_slip_in_one_cell_differs_from_the_slip_carried_through(trace):
    [slip] = [slip.change for slip in trace.slips if slip.id == "sum-for-max"]
    target = cell(trace, "v(3, V)")
    # (0.056 × 0.6 + 0.0672 × 0.2) × 0.5, and what Forward has there
    assert Rework(rewrite=slip, redo=lambda other: other == target).value(target) == Decimal("0.02352")
    assert Rework(rewrite=slip).value(target) == cell(catalog.run("forward").trace, "α(3, V)").value


def test_a_changed_input_leads_down_other_branches(trace):
    changed = catalog.run("viterbi").changed({"start": "N = 0.01, V = 0.3", "check_sums": False}).trace
    again = Rework(given={cell(trace, "start(N)"): Decimal("0.01")})
    assert [again.value(step) for step in find(trace, "path")] == changed.result["path"] != trace.result["path"]


def test_rounding_along_the_way():
    product = cell(catalog.run("ngram").trace, "product(3)")
    assert Rework(digits=2).value(product) == Decimal("0.335")  # 0.5 × 0.67


def test_work_is_bounded(trace, monkeypatch):
    monkeypatch.setattr(rework, "MOST_CELLS", 5)
    with pytest.raises(TooMuchWork):
        Rework().value(cell(trace, "probability"))


def test_ancestors_come_nearest_first(trace):
    found = [each.name for each in ancestors([cell(trace, "v(2, N)")])]
    assert found[:5] == ["v(1, N)", "a(N, N)", "v(1, V)", "a(V, N)", "b(N, watch)"]
    assert found[5:] == ["start(N)", "b(N, fans)", "start(V)", "b(V, fans)"]


def test_either_side_of_a_tie_is_a_right_answer(trace):
    tied = catalog.run("viterbi").changed({"start": "N = 0.2, V = 0.8", "observations": "fans"}).trace
    assert tied_values(cell(tied, "path(1)")) == ["N", "V"]
    assert tied_values(cell(trace, "path(1)")) == ["N"]
