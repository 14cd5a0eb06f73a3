"""The stepper on a problem of its own."""

from engine import catalog
from lessons.walkthrough import Walkthrough
from tui.activities.stepping import Stepping
from tui.screens.hosting import ActivityScreen
from tui.shell import Shell


class ExploreScreen(ActivityScreen):
    def __init__(self, shell: Shell, walk: Walkthrough) -> None:
        self.title = catalog.TITLES[walk.run.algorithm]
        self.activity = self.stepping = Stepping(shell, walk)
        shell.notice = " ".join(walk.run.trace.notes)
