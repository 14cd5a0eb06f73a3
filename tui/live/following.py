"""A student's side: the screens follow the teacher until the student moves, and again once they rejoin."""

from collections.abc import Callable

from engine.errors import InputError
from lessons.classroom.live import Json
from lessons.classroom.roster import Member
from tui.live.position import Followable, placed, position_of
from tui.live.voting import VoteScreen
from tui.screens.exam import ExamScreen
from tui.shell import Screen, Shell


class Following:
    context = "Following"

    def __init__(self, shell: Shell, member: Member, send: Callable[[Json], None]) -> None:
        self.shell, self.member, self.send = shell, member, send
        self.state: Json = {"teacher": "", "is_leading": False, "position": None, "poll": None, "answer": None}
        self._mirror: Followable | None = None
        self._shown: Json | None = None  # the teacher's position that the mirror was last put at
        self._left_at: Json | None = None  # the same as the mirror reports it; any difference is the student's doing
        self._voting: VoteScreen | None = None
        self._is_called = False  # to the teacher, wherever the student is

    def hear(self, state: Json) -> None:
        before, self.state = self.state, state
        is_new_poll = state["poll"] and state["poll"]["id"] != (before["poll"] or {}).get("id")
        if is_new_poll or state["teacher"] not in ("", before["teacher"]):
            self._is_called = not isinstance(self.shell.screen, ExamScreen)
        if before["teacher"] and not state["teacher"]:
            self._mirror, self._is_called = None, False
            self.shell.notice = "The live lesson is over. You can go on from here by yourself."

    @property
    def _is_with_teacher(self) -> bool:
        top, mirror = self.shell.screen, self._mirror
        if self._is_called or top is self._voting:
            return True
        return not self._voting and mirror is not None and top is mirror and position_of(mirror) == self._left_at

    def keep_up(self) -> None:
        state, is_with_teacher = self.state, self._is_with_teacher
        poll, position = state["poll"], state["position"]
        if self._voting and self._voting.poll["id"] != (poll or {}).get("id"):
            self.drop(self._voting)
            self._voting, self._is_called = None, self._is_called or is_with_teacher
        if not (state["teacher"] and is_with_teacher):
            return
        is_called, self._is_called = self._is_called, self._is_called and not (poll or position)
        if poll:
            self._voting = self._voting or VoteScreen(self.shell, poll, self.member.id, self.send)
            self._voting.update(poll, state["answer"])
            self.bring_forward(self._voting)
        elif position and (is_called or position != self._shown):
            mirror, self._shown, self._left_at = self._mirror, position, None
            try:
                self._mirror = placed(self.shell, mirror, position)
            except InputError as fault:  # such as a published model that must wait its turn
                self.shell.notice = f"Cannot follow the teacher here. {fault}"
                return
            self._left_at = position_of(self._mirror)
            self.drop(mirror)
            self.bring_forward(self._mirror)

    def drop(self, screen: Screen | None) -> None:
        if screen in self.shell.screens:
            self.shell.screens.remove(screen)

    def bring_forward(self, screen: Screen) -> None:
        """Whatever the student had open stays beneath."""
        if self.shell.screen is not screen:
            self.drop(screen)
            self.shell.push(screen)

    def status(self) -> str:
        if not self.state["teacher"]:
            return ""
        return "● live" if self._is_with_teacher else "○ ctrl+f rejoins" if self.shell.screen.entry() else "○ F rejoins"

    def do_follow(self) -> None:
        if not self.state["teacher"]:
            raise InputError("Nobody is leading a lesson just now.")
        self._is_called = True
