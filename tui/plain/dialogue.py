"""Tell what is new, read a line, obey it."""

from collections.abc import Callable

from engine.errors import InputError
from tui.activities.asking import Asking
from tui.activities.stepping import Stepping
from tui.plain.course import CourseVoice
from tui.plain.questions import QuestionVoice
from tui.plain.steps import StepsVoice
from tui.plain.voice import Voice
from tui.screens.course_map import CourseMap
from tui.shell import Part, Shell
from tui.text import as_shown

GREETING = "Line-by-line mode. An empty line goes on, help lists the commands, and quit ends."


def converse(shell: Shell, read: Callable[[str], str] = input, write: Callable[[str], None] = print) -> None:
    def say(*parts: str) -> None:
        write("\n".join(map(as_shown, "\n".join(["", *filter(None, parts)]).split("\n"))))

    say(GREETING)
    voice, told, reply = None, list[str](), ""
    while shell.screens:
        notice, parts = shell.notice, told
        with shell.reporting():
            if voice is None or voice.part is not _front(shell) or not voice.fits():
                voice, told = _voice_for(shell), []
            parts = voice.tell()
        if voice is None:
            raise InputError(shell.notice)
        news = [part for part in parts if part not in told]
        say(*(news if news or reply or notice else parts), reply, notice, shell.notice, shell.progress.store.trouble)
        told, reply = parts, ""
        try:
            line = read(f"{shell.prompt.label}: " if shell.prompt else "> ")
        except (EOFError, KeyboardInterrupt):
            return shell.do_quit()
        with shell.reporting():
            reply = voice.obey(line.strip()) or ""
    return None


def _front(shell: Shell) -> Part:
    front: Part = getattr(shell.screen, "activity", shell.screen)
    return front


def _voice_for(shell: Shell) -> Voice:
    match _front(shell):
        case CourseMap() as course_map:
            return CourseVoice(shell, course_map)
        case Asking() as asking:
            return QuestionVoice(shell, asking)
        case Stepping() as stepping if not stepping.is_hidden:
            return StepsVoice(shell, stepping)
        case other:
            return Voice(shell, other)
