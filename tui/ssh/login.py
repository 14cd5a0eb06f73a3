"""Who gets in: by an enrolled key, by a passphrase, or once by a code."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import asyncssh

from engine.errors import InputError
from lessons.classroom import codes
from lessons.classroom.roster import Member, Roster, checked_name, folded
from tui.ssh.keys import spelling
from tui.ssh.throttle import Throttle

Challenge = tuple[str, str, str, list[tuple[str, bool]]]  # a title, a text, its language, and prompts with their echo
Dialogue = AsyncGenerator[Challenge, Sequence[str]]
Result = TypeVar("Result")

TRIES = 3

log = logging.getLogger("nlptutor")
_hashing = ThreadPoolExecutor(1)  # scrypt takes 16 MB and a tenth of a second, and must leave a core to the class


def _asking(text: str, *prompts: str, is_shown: bool = False) -> Challenge:
    return "", text, "", [(prompt, is_shown) for prompt in prompts]


async def _hashed(function: Callable[..., Result], *arguments: str) -> Result:
    return await asyncio.get_running_loop().run_in_executor(_hashing, function, *arguments)


class Login(asyncssh.SSHServer):
    """One for each connection. It overrides nothing on forwarding, all of which asyncssh then refuses."""

    def __init__(self, roster: Roster, throttle: Throttle, admit: Callable[["Login"], None]) -> None:
        self._roster, self._throttle, self._admit = roster, throttle, admit
        self.member: Member | None = None  # it counts only once asyncssh has called auth_completed
        self._offered: asyncssh.SSHKey | None = None
        self._dialogue: Dialogue | None = None
        self._has_given_up = False

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        self.connection, self.address = conn, str((conn.get_extra_info("peername") or ["?"])[0])

    def begin_auth(self, username: str) -> bool:
        """A client may change its name halfway, and then nothing that it has shown counts."""
        self.member = self._offered = self._dialogue = None
        return True

    def auth_completed(self) -> None:
        if self.member and folded(self.member.name) == folded(self.connection.get_extra_info("username")):
            self._admit(self)
        else:
            self.connection.abort()

    def public_key_auth_supported(self) -> bool:
        return True

    def validate_public_key(self, username: str, key: asyncssh.SSHKey) -> bool:
        self._offered = self._offered or key
        self.member = self._roster.find(username)
        return self.member is not None and spelling(key) in self.member.keys

    def kbdint_auth_supported(self) -> bool:
        return not self._has_given_up

    async def get_kbdint_challenge(self, username: str, lang: str, submethods: str) -> Any:
        self._dialogue = self._talk(username)
        return await anext(self._dialogue)

    async def validate_kbdint_response(self, username: str, responses: Sequence[str]) -> Any:
        """The dialogue's end is a success only if it got as far as saying so."""
        dialogue, self._dialogue = self._dialogue, None  # an answer sent out of turn finds none
        if dialogue is None:
            return False
        try:
            challenge = await dialogue.asend([*responses, "", ""])
        except _Admitted as admitted:
            self.member = admitted.member
            return True
        except StopAsyncIteration:
            self._has_given_up = True
            return False
        self._dialogue = dialogue
        return challenge

    async def _talk(self, name: str) -> Dialogue:
        try:
            known, code = self._roster.find(checked_name(name)), self._roster.code
            text, prompt = _opening(name, known, code)
            for _ in range(TRIES):
                typed = (yield _asking(text, prompt, is_shown=not (known and known.passphrase)))[0]
                if await self._is_right(name, known, typed):
                    break
                text = "That is not it."
            else:
                return
            if known and known.passphrase:
                raise _Admitted(known)
            if self._offered:
                text = f"Your ssh offered the key {self._offered.get_fingerprint()}."
                reply = yield _asking(text, "Sign in with it from now on? [Y/n] ", is_shown=True)
                if not reply[0].strip().lower().startswith("n"):
                    raise _Admitted(self._roster.join(name, known, key=spelling(self._offered)))
            text = f"Choose a passphrase of {codes.SHORTEST_PASSPHRASE} characters or more."
            for _ in range(TRIES):
                first, second, *_ = yield _asking(text, "New passphrase: ", "Once more: ")
                if first == second and len(first) >= codes.SHORTEST_PASSPHRASE:
                    raise _Admitted(self._roster.join(name, known, passphrase=await _hashed(codes.hashed, first)))
                text = "Those differ." if first != second else f"It needs {codes.SHORTEST_PASSPHRASE} characters."
        except InputError as fault:
            log.info("refused %r from %s: %s", name[:80], self.address, fault)
            yield _asking(str(fault))

    async def _is_right(self, name: str, known: Member | None, typed: str) -> bool:
        """The class code opens only a name that nobody has."""
        async with self._throttle.turn(self.address, folded(name)):
            if known and known.passphrase:
                is_right = await _hashed(codes.matches, typed, known.passphrase)
            else:
                is_right = codes.is_code(typed, known.invitation if known else self._roster.code)
            if not is_right:
                self._throttle.failed(self.address, folded(name))
                log.info("failed login as %r from %s", name, self.address)
        return is_right


class _Admitted(Exception):
    def __init__(self, member: Member) -> None:
        self.member = member


def _opening(name: str, known: Member | None, code: str) -> tuple[str, str]:
    taken = "If the name is someone else's, connect with another."
    if known is None:
        if not code:
            raise InputError("This class takes no newcomers. Check your name, or ask your teacher.")
        return f"Welcome. The name {name} is new here.", "Class code: "
    if known.passphrase:
        return f"Welcome back, {known.name}. {taken}", "Passphrase: "
    if known.invitation:
        return f"Your teacher has a code for {known.name}. {taken}", "Your own code: "
    raise InputError(f"{known.name} has a key that your ssh did not offer. Your teacher can reset it. {taken}")
