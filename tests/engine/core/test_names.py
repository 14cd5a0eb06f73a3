import pytest

from engine import catalog
from engine.core.names import find
from engine.errors import InputError


def names(trace, name):
    return [cell.name for cell in find(trace, name)]


@pytest.mark.parametrize(
    "name", ["v(2, N)", " v ( 2,N ) ", "v[2, N]", "v(watch, N)", "trellis[1][N]", "trellis[1]['N']", 'trellis[1]["N"]']
)
def test_the_screen_counts_from_one_and_json_from_zero(name):
    assert names(catalog.run("viterbi").trace, name) == ["v(2, N)"]


def test_several_cells():
    trace = catalog.run("viterbi").trace
    assert names(trace, "v(3, *)") == names(trace, "trellis[2]") == ["v(3, N)", "v(3, V)"]
    assert names(trace, "path") == ["path(1)", "path(2)", "path(3)"]


def test_labels_may_hold_the_signs_that_names_are_made_of():
    trace = catalog.run("ngram", {"corpus": "[CLS] , ) | * x", "queries": "[CLS] ,"}).trace
    for name in ["P(, | [CLS])", "P() | ,)", "P(| | ))", "P(* | |)", "c(* x)"]:
        assert [(cell.name, cell.value) for cell in find(trace, name)] == [(name, 1)]
    assert names(trace, "probabilities[[CLS] ,]") == ["P(, | [CLS])"]


def test_a_plain_result_is_a_cell_too():
    assert [cell.value for cell in find(catalog.run("ngram-generate").trace, "text")] == ["you like tea"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("v(0, N)", r"In v\(time, state\), time is one of 1, 2, 3; state is one of N, V"),
        ("trellis[3]", r"trellis has no entry '\[3\]'. It has \[0\], \[1\], \[2\]"),
        ("trelis", "Did you mean 'trellis'"),
        ("", "Unknown result or table"),
        ("v" * 201, "longer than 200"),
    ],
)
def test_a_wrong_name_says_what_would_be_right(name, message):
    with pytest.raises(InputError, match=message):
        find(catalog.run("viterbi").trace, name)
