import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

from engine import access
from engine.bundles import pack, unpack
from engine.errors import InputError
from engine.jobs import slots
from engine.jobs.job import Job
from engine.jobs.watch import MOST_POINTS, Watch

WORK = """
import time
from engine.errors import InputError

def count(request, watch):
    print("noise from a library")
    for step in watch.steps(request["steps"]):
        watch.plot("loss", "step", step, {"training": 1 / (step + 1)})
        time.sleep(0.002)
    return {"steps": step + 1, "twice": request.get("array", 0) * 2}

def fail(request, watch):
    raise InputError("That will not do.") if request else KeyError("bug")
"""


@pytest.fixture(autouse=True)
def work(tmp_path, monkeypatch):
    (tmp_path / "work.py").write_text(WORK)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]), prepend=":")


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_arrays_go_both_ways_and_the_current_folder_is_not_imported_from(tmp_path, monkeypatch):
    (folder := tmp_path / "homework").mkdir()
    (folder / "numpy.py").write_text("raise SystemExit")
    monkeypatch.chdir(folder)
    outcome = Job("work:count", {"steps": 3, "array": np.arange(6).reshape(2, 3).T}).outcome()
    assert outcome["steps"] == 3
    assert outcome["twice"].tolist() == [[0, 6], [2, 8], [4, 10]]


def test_a_paused_job_stands_still_and_a_stopped_one_keeps_its_work():
    job = Job("work:count", {"steps": 10**6})
    until(lambda: job.progress.curves)
    job.pause()

    def is_still():
        before = job.progress.share
        time.sleep(0.3)
        return job.progress.share == before

    until(is_still)
    job.stop()
    assert job.outcome()["steps"] == round(job.progress.share * 10**6) < 10**6


def test_cancel_ends_the_process():
    job = Job("work:count", {"steps": 10**6})
    job.cancel()
    assert job.is_over and not psutil.pid_exists(job.pid)
    with pytest.raises(InputError, match="Cancelled"):
        job.outcome()


@pytest.mark.parametrize(("given", "message"), [(True, "^That will not do"), (False, "broke down: KeyError")])
def test_failures_come_back_as_messages(given, message):
    with pytest.raises(InputError, match=message):
        Job("work:fail", given).outcome()


def test_a_paused_worker_does_not_outlive_a_killed_parent():
    script = """
import time
from engine.jobs import slots
from engine.jobs.job import Job
job = Job("work:count", {"steps": 10**6})
while not job.progress.curves: time.sleep(0.01)
job.pause()
print(job.pid, flush=True)
time.sleep(100)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()

    def has_ended():
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    until(has_ended)


def test_a_confined_learner_needs_the_right(monkeypatch):
    monkeypatch.setattr("os.environ", {})
    access.confine(["models"])
    with pytest.raises(InputError, match="Labs are switched off"):
        Job("work:count", {"steps": 1})


def test_workers_that_share_one_slot_take_turns(monkeypatch, tmp_path):
    monkeypatch.setenv("NLPTUTOR_SLOTS", "")
    slots.share(str(tmp_path), 1)
    first = Job("work:count", {"steps": 10**6})
    until(lambda: first.progress.curves)
    second = Job("work:count", {"steps": 1})
    until(lambda: "Waiting" in second.progress.stage)
    first.cancel()
    assert second.outcome()["steps"] == 1


def test_time_runs_out_after_one_step_and_a_long_curve_is_thinned():
    watch = Watch()
    watch.allow(1e-12)
    assert list(watch.steps(5)) == [0] and watch.was_cut_short
    for at in watch.each(range(5_000), "Scoring"):
        watch.plot("loss", "step", at, {"training": at})
    points = watch.progress.curves[0].series["training"]
    assert len(points) <= MOST_POINTS and (points[0], points[-1]) == ((0, 0), (4_999, 4_999))
    assert max(np.diff([x for x, _ in points])) < 50


def test_a_bundle_holds_only_data():
    assert unpack(pack({"a": (1, np.float32(0.5), "é\ud800")})) == {"a": [1, 0.5, "é\ud800"]}
    with pytest.raises(TypeError):
        pack({"a": print})
    with pytest.raises(ValueError, match="not a bundle"):
        unpack(pack([np.zeros(9)])[:-3])
