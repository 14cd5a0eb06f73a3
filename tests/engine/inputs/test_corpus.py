import pytest

from engine.errors import InputError
from engine.inputs import Corpus, TextProblem, limits
from engine.inputs.writing import key_as_text


class Text(TextProblem):
    corpus: Corpus


def sentences(corpus, **options):
    problem = Text.read({"corpus": corpus, **options})
    return ["|".join(tokens) for tokens in problem.sentences(problem.corpus)]


@pytest.mark.parametrize(
    "corpus",
    [
        "a café\n3 1",
        "a  café \r\n\r\n3\t1\r\n",
        "a cafe\u0301\r3 1",
        "<s> a café </s>\n<s> <s> 3 1 </s>",
        "<S>a café</S><S>3 1</S>",
        ["a café", "", "3 1"],
        [["a", "café"], [3, 1]],
        '["a café", "3 1"]',
    ],
)
def test_forms_of_one_corpus(corpus):
    assert sentences(corpus) == ["a|café", "3|1"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "Don't,|<UNK>!"),
        ({"lowercase": True}, "don't,|<UNK>!"),
        ({"tokens": "words"}, "Don't|,|<UNK>|!"),
        ({"tokens": "characters"}, "D|o|n|'|t|,|<UNK>|!"),
    ],
)
def test_tokens(options, expected):
    assert sentences("Don't, <UNK>!", **options) == [expected]


def test_running_prose():
    prose = "Title\n\nIt costs\n3.5 euros. “Why?” Because!"
    assert sentences(prose, split="sentences") == ["Title", "It|costs|3.5|euros.", "“Why?”", "Because!"]


def test_sentences_of_one_word_are_written_on_lines_of_their_own():
    assert key_as_text(Text, "corpus", ["yes", "no"]) == "yes\nno"


def test_refusals():
    with pytest.raises(InputError, match="corpus: it holds no text"):
        sentences(" \n")
    with pytest.raises(InputError, match=r"corpus: its characters .* the limit is 10,000,000"):
        sentences("a" * (limits.TEXT_CHARACTERS + 1))
    with pytest.raises(InputError, match=r"corpus: .* the limit is 500,000"):
        sentences("a\n" * limits.TEXT_LINES)
