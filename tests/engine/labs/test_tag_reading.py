"""The files that the tagging lab reads, and the words of a typed sentence."""

import gzip

import pytest

from engine.errors import InputError
from engine.labs.sources import opened, pasted
from engine.labs.tag.reading import TagSettings, typed_words
from engine.labs.tag.task import read

SENTENCES = [(("We", "do", "n't"), ("PRON", "AUX", "PART")), (("#", "1/2"), ("SYM", "NUM"))]
CONLLU = """\
# sent_id = 1
1\tWe\twe\tPRON\tPRP\t_\t2\tnsubj\t_\t_
2-3\tdon't\t_\t_\t_\t_\t_\t_\t_\t_
2\tdo\tdo\tAUX\tVBP\t_\t0\troot\t_\t_
3\tn't\tnot\tPART\tRB\t_\t2\tadvmod\t_\t_
3.1\tgo\tgo\tVERB\tVB\t_\t_\t_\t_\t_

1\t#\t#\tSYM\tNN\t_\t0\troot\t_\t_
2\t1/2\t1/2\tNUM\tCD\t_\t1\tnummod\t_\t_
"""
COLUMNS = "We\tPRON\ndo\tAUX\nn't\tPART\n\t\n#\tSYM\n1/2\tNUM\n"
THREE = "We PRON O\ndo AUX B-V\nn't PART I-V\n\n# SYM O\n1/2 NUM O\n"


def data(text, **settings):
    return read([pasted(text, "a.txt")], [pasted(text, "b.txt")], TagSettings.read(settings))


@pytest.mark.parametrize(
    ("text", "settings", "guess"),
    [
        (CONLLU, {}, "CoNLL-U"),
        (COLUMNS, {}, "words in column 1 and tags in column 2"),
        ("We/PRON do/AUX n't/PART\n\n#/SYM 1/2/NUM", {}, "word/TAG"),
        (THREE, {"tag_column": 2}, "tags in column 2"),
        ("-DOCSTART- -X- O\n\n" + THREE, {"tag_column": "2"}, "tags in column 2"),
        ("word pos chunk\n" + THREE, {"tag_column": "POS"}, "tags in column 2"),
        ("PRON\tWe\nAUX\tdo\nPART\tn't\n\nSYM\t#\nNUM\t1/2", {"word_column": 2, "tag_column": 1}, "words in column 2"),
    ],
)
def test_every_form_gives_the_same_sentences_and_says_what_it_was_taken_for(text, settings, guess):
    found = data(text, **settings)
    assert found.train == SENTENCES and guess in found.notes[0]


def test_other_columns_give_other_tags():
    assert data(CONLLU, tag_column="xpos").train[0].tags == ("PRP", "VBP", "RB")
    assert data(THREE).train[0].tags == ("O", "B-V", "I-V")


def test_a_quotation_mark_is_a_token_also_as_a_spreadsheet_writes_it():
    assert data('"\tP\nHi\tI\n""""\tP').train[0].words == ('"', "Hi", '"')


def test_swapped_columns_are_pointed_out():
    assert "swapped" in data("N\tA\nN\tB\nV\tC").notes[1]


def test_a_gzipped_file_with_windows_line_ends(tmp_path):
    (path := tmp_path / "a.conllu.gz").write_bytes(gzip.compress(CONLLU.replace("\n", "\r\n").encode("utf-8-sig")))
    assert read(opened([str(path)]), opened([str(path)]), TagSettings.read({})).train == SENTENCES


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        (CONLLU.replace("\tVBP", ""), {}, "a.txt: line 4"),
        (COLUMNS.replace("\tSYM", ""), {}, "a.txt: line 5"),
        ("a/D dog/N\nthe/D cat", {}, "a.txt: .*line 2"),
        ("Only plain words here.\nAnd some more.", {}, "has no tags"),
        (COLUMNS, {"tag_column": 3}, "the columns are 1 to 2"),
        (COLUMNS, {"tag_column": 1}, "both words and tags"),
        (CONLLU, {"tag_column": "ner"}, "upos"),
        ("a/X " * 1_500_001, {}, "limit is 3,000,000"),
        ("a\tX\nb\tX", {}, "two or more"),
        ("a\tX\nb\tY\n" * 2_501, {}, "a blank line ends each sentence"),
        ("".join(f"w\tT{n}\n" for n in range(201)), {}, "Check word_column"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_is_named(text, settings, message):
    with pytest.raises(InputError, match=message):
        data(text, **settings)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I can't see Ann's 3.5%.", "I ca n't see Ann 's 3.5 % ."),
        ("Mr. O'Brien, hi!", "Mr. O'Brien , hi !"),
        ("नमस्ते दुनिया।", "नमस्ते दुनिया ।"),
    ],
)
def test_a_typed_sentence_is_split_as_treebanks_are(text, words):
    assert typed_words(text, {"Mr."}.__contains__) == words.split()
