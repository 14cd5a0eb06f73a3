import math
from random import Random

import pytest

from engine.core.arithmetic import readings
from engine.errors import InputError


@pytest.mark.parametrize(
    ("text", "values"),
    [
        *((text, [0.75]) for text in ("3/4", ".75", "75%", "0,75", " +0.75 ", "¾", "7.5E-1", "３/４")),
        ("−3", [-3]),
        ("1½", [1.5]),
        ("0,125", [0.125]),
        ("1,442", [1442, 1.442]),
        ("1,234,567.5", [1234567.5]),
        ("1 + 2 × 3", [7]),
        ("8 / 4 / 2", [1]),
        ("8 - 4 - 2", [2]),
        ("-2^2", [-4]),
        ("2**3**2", [512]),
        ("2 x 10⁻³", [0.002]),
        ("2(3 + 1)", [8]),
        ("(1/8)^(-1/3)", [2]),
        ("max(1,250)", [250]),
        ("√16 + log2(8) + log(e)", [8]),
        ("σ(0)", [0.5]),
        ("-inf", [-math.inf]),
        ("0/0", [math.nan]),
    ],
)
def test_readings(text, values):
    assert list(map(float, readings(text))) == pytest.approx(values, nan_ok=True)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("9**9**9**9", "too large"),
        ("exp(exp(exp(9)))", "too large"),
        ("1e999999999999", "too large"),
        pytest.param("(" * 10_000 + "1" + ")" * 10_000, "longer than 2,000", id="10,000 brackets"),
        pytest.param("(" * 900 + "1" + ")" * 900, "nested more than 40", id="900 brackets"),
        pytest.param("√" * 900 + "1", "nested more than 40", id="900 roots"),
        pytest.param("1+" * 900 + "1", "more than 200 operations", id="900 sums"),
        pytest.param("(1)" * 600, "more than 200 operations", id="600 implied products"),
        pytest.param("1**1*" * 300 + "1", "more than 200 operations", id="300 powers"),
        ("__import__('os')", "stands where a number should"),
        ("", "it ends where a number should follow"),
        ("(1 + 2", "a bracket is not closed"),
        ("1 2", "'2' was not expected"),
        ("1.2.3", "'.3' was not expected"),
    ],
)
def test_refusals(text, reason):
    with pytest.raises(InputError, match=f"Cannot read .* as a number: .*{reason}"):
        readings(text)


def test_the_longest_sum_that_is_allowed_is_computed():
    assert readings("1+" * 200 + "1") == [201]


def test_any_jumble_is_a_number_or_a_refusal():
    rng, read = Random(0), 0
    pieces = [*"0129.,+-*/^()%e²∞ ", "ln", "sqrt", "sin", "tanh", "max(", "nan", "sigmoid", "1e9999"]
    for _ in range(3_000):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 6)))
        try:
            read += bool(readings(text))
        except InputError as error:
            assert str(error).startswith("Cannot read")
    assert 100 < read < 2_900
