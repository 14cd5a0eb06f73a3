import re
from io import BytesIO
from random import Random

import pytest

from engine.errors import InputError
from engine.inputs import limits
from engine.inputs.files import parse_problem, read_stream, read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_as_editors_save_them(tmp_path, encoding, newline):
    (tmp_path / "a.txt").write_text("café “au lait”\n2 × 3\n", encoding=encoding, newline=newline)
    assert read_text(tmp_path / "a.txt") == "café “au lait”\n2 × 3\n"


def test_utf_8_is_never_taken_for_another_encoding():
    rng = Random(0)
    noise = ["".join(rng.choices("a1,.\n −é×λЖ中😀", k=rng.randint(0, 30))) for _ in range(300)]
    for text in ["x1,x2\n2.5,1\n0,−2.25\n", "# coding: cp1252\né", *noise]:
        assert read_stream(BytesIO(text.encode()), "a") == text


@pytest.mark.parametrize("content", [b"PK\x03\x04\x14\x00\x06\x00", b"\x81\x8d\x90", "abc".encode("utf-16-le")])
def test_what_is_not_text_is_refused(content):
    with pytest.raises(InputError, match="a is not a text file"):
        read_stream(BytesIO(content), "a")


def test_missing_and_huge_files(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*none\.toml"):
        read_text(tmp_path / "none.toml")
    with pytest.raises(InputError, match="larger than the limit of 20 MB"):
        read_stream(BytesIO(b"a" * (limits.FILE_BYTES + 1)), "a")


@pytest.mark.parametrize("text", ["# a\nk = [1]", ' {"k": [1]}', "```toml\nk = [1]\n```", '```json\n{"k": [1]}\n```\n'])
def test_problems(text):
    assert parse_problem(text, "a") == {"k": [1]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "a is empty."),
        ("a = 1\nk = 3/4", "The line is 'k = 3/4'."),
        ("k = “x”", "It has a left double quotation mark there."),
        ("k =\u00a01", "It has a no-break space there."),
        ('{"k": 1,\n', "a is not valid JSON"),
        ('// note\n{"k": 1}', "a is not valid JSON"),
        ('{"k": 1, "k": 2}', "the key 'k' stands there twice"),
        ('{"line 9 column 9": 1, "line 9 column 9": 2}', "stands there twice"),
        pytest.param("k = " + "[" * 100_000, "a is nested too deeply", id="deep TOML"),
        pytest.param('{"k": ' + "[" * 100_000, "a is nested too deeply", id="deep JSON"),
    ],
)
def test_a_broken_problem_says_where(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_problem(text, "a")
