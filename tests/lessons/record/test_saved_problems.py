"""The files in released_problems never change; a new format adds its own."""

import shutil
from pathlib import Path

import pytest

from engine import catalog
from engine.errors import InputError
from lessons.record import problems
from lessons.record.problems import Shelf

RELEASED = sorted((Path(__file__).parent / "released_problems").iterdir())


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path / "learner" / "progress.sqlite")


@pytest.mark.parametrize("file", RELEASED, ids=lambda file: file.name)
def test_a_released_problem_opens_and_is_found_by_its_name(shelf, file):
    shelf.folder.mkdir(parents=True)
    shutil.copy(file, shelf.folder / "8fab95dec95e95d874a918dc341cee4a.json")
    [saved], faults = shelf.listed()
    assert not faults and saved.name == "Sheet 3: <s> & café" and shelf.has(saved.name)
    result = catalog.run(saved.algorithm, saved.input).trace.result
    assert (result["path"], result["probability"]) == (["H", "C"], pytest.approx(0.5 * 0.8 * 0.25 * 0.9))


def test_no_name_becomes_a_path(shelf, tmp_path):
    names = ["../up", str(tmp_path)[:40], "~", "a/b", "CON", ".", "nul\0", "\ud800"]
    for name in names:
        shelf.save(name, "porter", {"words": "cats"})
    assert {each.name for each in shelf.listed()[0]} == set(names)
    assert {file.parent for file in tmp_path.rglob("*") if file.is_file()} == {shelf.folder}


@pytest.mark.parametrize(
    ("content", "said"),
    [('{"nlptutor_problem": 2}', "newer"), ('{"nlptutor_problem": 1', "damaged"), ("[]", "damaged")],
)
def test_a_file_that_cannot_be_read_is_reported_and_kept(shelf, content, said):
    shelf.save("mine", "porter", {})
    [file] = shelf.folder.iterdir()
    file.write_text(content)
    assert said in shelf.listed()[1][0]
    with pytest.raises(InputError, match=said):
        shelf.save("Mine", "porter", {})
    assert file.read_text() == content


def test_limits(shelf, monkeypatch):
    monkeypatch.setattr(problems, "MOST_PROBLEMS", 1)
    shelf.save("one", "porter", {})
    shelf.save("one", "porter", {"words": "cats"})
    for name, given, said in [("two", {}, "Delete one"), ("n" * 61, {}, "60"), ("one", {"w": "a" * 250_000}, "bytes")]:
        with pytest.raises(InputError, match=said):
            shelf.save(name, "porter", given)
    assert [each.input for each in shelf.listed()[0]] == [{"words": "cats"}]


def test_a_folder_that_cannot_be_made_is_an_error_with_a_reason(shelf):
    shelf.folder.parent.write_text("in the way")
    with pytest.raises(InputError, match="Not saved"):
        shelf.save("mine", "porter", {})
