import tomllib

import pytest

from engine.errors import InputError
from engine.inputs import Problem, TaggedCorpus
from engine.inputs.writing import as_toml, key_as_text


class Tagged(Problem):
    corpus: TaggedCorpus


def read(corpus):
    return Tagged.read({"corpus": corpus}).corpus


def conllu(number, form, upos="_", xpos="_"):
    return f"{number}\t{form}\t_\t{upos}\t{xpos}\t_\t_\t_\t_\t_\n"


@pytest.mark.parametrize(
    "corpus",
    [
        "add/V 1/2/NUM\n#/SYM café/N",
        "<s> add/V  1/2/NUM </s>\r\n\r\n#/SYM\tcafe\u0301/N\r\n",
        ["add/V 1/2/NUM", "#/SYM café/N"],
        [["add/V", "1/2/NUM"], [["#", "SYM"], ["café", "N"]]],
        '["add/V 1/2/NUM", "#/SYM café/N"]',
        "add\tV\n1/2\tNUM\n\t\n#\tSYM\ncafé\tN\n",
        "add   V\n1/2   NUM\n\n\n#     SYM\ncafé  N",
        "token,tag\nadd,V\n1/2,NUM\n,\n#,SYM\ncafé,N",
        "sep=,\nMy corpus,\ntoken,tag\nadd,V\n1/2,NUM\n\n#,SYM\ncafé,N",
        '"token"\t"tag"\n"add"\t"V"\n"1/2"\t"NUM"\n""\t""\n"#"\t"SYM"\n"café"\t"N"',
        "Tag;Word\nV;add\nNUM;1/2\n;\nSYM;#\nN;café",
        "-DOCSTART- -X- O\n\nadd VB V\n1/2 CD NUM\n\n# SYM SYM\ncafé NN N",
        "1\tadd\tV\n2\t1/2\tNUM\n\n1\t#\tSYM\n2\tcafé\tN",
        "# text = add 1/2\n"
        + conllu("1-2", "add1/2")
        + conllu(1, "add", "V", "VB")
        + conllu(2, "1/2", xpos="NUM")
        + conllu(2.1, "it", "N")
        + "\n"
        + conllu(1, "#", "SYM")
        + conllu(2, "café", "N"),
    ],
)
def test_forms_of_one_corpus(corpus):
    assert read(corpus) == [(("add", "1/2"), ("V", "NUM")), (("#", "café"), ("SYM", "N"))]


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        ("owls/N hoot", "line 1, 'hoot' has no tag"),
        ("owls/N\nhoot/V /N", "line 2, '/N' has no word"),
        ("owls hoot\nbats squeak", "'owls hoot' has no tags"),
        ("owls\tN\nhoot\nbats\tN", "line 2, 'hoot', needs 2 columns"),
        (conllu(1, "owls", "N") + "2\thoot\tV", "line 2.*not a CoNLL-U word"),
        (conllu(1, "owls"), "'owls' needs a form and a UPOS or XPOS tag"),
        ([[["owls", "N", "x"]]], "sentence 1.*not a word and its tag"),
        ([[["owls", "<s>"]]], "cannot be a tag"),
        (" \n", "no tagged words"),
        ([3], "sentence 1"),
        ({"owls": "N"}, "text or a list"),
    ],
)
def test_errors_name_the_place(corpus, message):
    with pytest.raises(InputError, match=f"^corpus: .*{message}"):
        read(corpus)


@pytest.mark.parametrize("corpus", ["a/X b/Y\nc/X", "a/X\nb/Y", "all\tD\n10 000\tNUM\nkm\tN/SYM", "a/1 b/2"])
def test_a_corpus_reads_back_as_it_is_written(corpus):
    dumped = Tagged.read({"corpus": corpus}).model_dump(mode="json")
    assert read(key_as_text(Tagged, "corpus", dumped["corpus"])) == read(corpus)
    assert read(tomllib.loads(as_toml(Tagged, dumped))["corpus"]) == read(corpus)
