"""Records as each released format wrote them. These files never change; a new format adds its own."""

import json
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest

from lessons.record import exam, schedule
from lessons.record.progress import Progress
from lessons.record.rows import FINISHED, imported
from lessons.record.store import Store

RELEASED = sorted((Path(__file__).parent / "released").iterdir())


@pytest.mark.parametrize("file", RELEASED, ids=lambda file: file.name)
def test_a_released_record_opens_whole(file, tmp_path):
    path = tmp_path / "progress.sqlite"
    if file.suffix == ".sql":
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(file.read_text("utf-8"))
    with closing(Store(path)) as store:
        if file.suffix == ".json":
            store.put(imported(json.loads(file.read_text("utf-8"))))
        progress = Progress(store)
        assert not store.trouble
        assert (progress.places()["lstm"].standing, progress.places()["viterbi-decoding"].page) == (
            FINISHED,
            "trace-back",
        )
        assert (progress.exam_date, progress.with_background) == (date(2027, 1, 31), False)
        assert schedule.standings(progress)["viterbi.cell"].habits == {"sum-for-max": 1}
        unfinished = exam.reopened(progress, exam.latest(progress, "mock"))
        assert (unfinished.seconds_left, unfinished.paper.position) == (780, 3)
        assert [marked.score for marked in unfinished.marked] == [1, 1, 1, 0, 1]
