"""Edit a problem key by key. An error keeps both the text and the last run that worked."""

from functools import partial

from engine.errors import InputError
from engine.inputs.writing import as_text, key_as_text
from tui.activities.preview import Preview
from tui.activities.stepping import Stepping
from tui.frame import Editable, Frame, Handler, Inset
from tui.shell import Hint, Screen, Shell
from tui.text import Line, Span, beside, padded, shortened, window, wrap

KEYS_WIDTH = 32
FEWEST_ROWS = 6
LONGEST_EDITED = 20_000  # characters
PREVIEW_SECONDS = 0.05


class EditorScreen(Screen):
    title = "Edit the input"

    def __init__(self, shell: Shell, stepping: Stepping) -> None:
        self.shell, self._stepping, self._drafts = shell, stepping, stepping.drafts
        self._run = stepping.walk.run
        self._model = type(self._run.problem)
        self._keys = self._model.ordered_keys()
        self._texts = {key: self._text_of(key) for key in self._keys}
        cursor = stepping.board.cursor
        named = [*stepping.to_edit, *cursor.table.path_to(cursor)[:1]]
        self._at = next((self._keys.index(key) for key in named if isinstance(key, str) and key in self._keys), 0)
        self._is_typing, self._was_behind, self._error = False, False, ""
        self._refused: dict[str, str | None] | None = None
        is_small = sum(map(len, self._texts.values())) <= LONGEST_EDITED
        self._preview = Preview(self._run, stepping.board.front) if is_small else None

    @property
    def context(self) -> str:
        return "Editing" if self._is_typing else "Editor"

    @property
    def key(self) -> str:
        return self._keys[self._at]

    def _text_of(self, key: str) -> str:
        """As it was typed, except that an option goes by its proper name."""
        value = getattr(self._run.problem, key)
        given = value if self._model.choices(key) else self._run.data.get(key, value)
        return key_as_text(self._model, key, given).strip("\n")

    def _text(self, key: str) -> str:
        return self._drafts.get(key, self._texts[key])

    def _options(self) -> list[str]:
        return list(map(as_text, self._model.choices(self.key)))

    def _write(self, key: str, text: str) -> None:
        self._drafts[key] = text
        if text == self._texts[key]:
            del self._drafts[key]

    def _changes(self) -> dict[str, str | None]:
        return {key: text if text.strip("\n") else None for key, text in self._drafts.items()}

    def draw(self, width: int, height: int) -> Frame:
        below: list[Line] = []
        rows = min(max(height // 2 + 1, FEWEST_ROWS), height - 3)
        if self._refused == self._changes():
            below = wrap(f"{self._error} Your text is kept.", width, lead=[Span("✗ ", "wrong")])
        elif self._preview:
            self._preview.want(self._changes())
            self._was_behind = self._preview.is_behind  # read first, so that a run which ends now is still drawn later
            below = self._preview.draw(width, height - rows - 1)
        form = self._form(width, rows)
        return Frame([*form.lines, [Span("─" * width, "dim")], *below], form.inset)

    def _form(self, width: int, height: int) -> Frame:
        room, first = width - KEYS_WIDTH - 2, window(0, self._at + 1, height, len(self._keys))
        keys = [self._key_line(at) for at in range(first, min(first + height, len(self._keys)))]
        if first + height < len(self._keys):
            keys[-1] = [Span("  … more below", "dim")] if self._at < first + height - 1 else keys[-1]
        about = wrap(str(self._model.model_fields[self.key].description), room, "dim")[: height // 2]
        about.append([])
        text, inset = self._text(self.key), None
        if options := self._options():
            value: list[Line] = [[Span(f"({'x' if option == text else ' '}) {option}")] for option in options]
            top = window(0, options.index(text) if text in options else 0, height - len(about), len(options))
            value = value[top:]
        elif self._is_typing:
            editable = Editable(self.key, text, partial(self._write, self.key))
            value, inset = [], Inset(editable, len(about), KEYS_WIDTH + 2, room, height - len(about))
        else:
            value = [[Span(shortened(row, room), "code")] for row in text[:LONGEST_EDITED].split("\n")[:height]]
        side = (about + value + [[]] * height)[:height]
        return Frame(beside(keys, [[Span("│ ", "dim"), *line] for line in side], KEYS_WIDTH), inset)

    def interval(self) -> float | None:
        return PREVIEW_SECONDS if self._was_behind else None

    def _key_line(self, at: int) -> Line:
        key, select = self._keys[at], partial(self._select, at)
        name = padded(key + "*" * (key in self._drafts), 17)
        value = shortened(" ".join(self._text(key)[:80].split()) or "–", KEYS_WIDTH - 20)
        here = at == self._at
        return [Span("▸ " * here or "  ", "accent"), Span(name, "strong" if here else "", select), Span(value, "dim")]

    def _select(self, at: int) -> None:
        self._at, self._is_typing = at % len(self._keys), False

    def handlers(self) -> list[Handler]:
        return [self]

    def hints(self) -> list[Hint]:
        if self._is_typing:
            return [("tab", "apply"), ("esc", "choose another key")]
        change = "next option" if self._options() else "edit"
        return [("↑↓", "key"), ("enter", change), ("tab", "apply"), ("r", "original"), ("esc", "back")]

    def do_down(self) -> None:
        self._select(self._at + 1)

    def do_up(self) -> None:
        self._select(self._at - 1)

    def _cycle(self, by: int) -> None:
        if options := self._options():
            at = options.index(self._text(self.key)) if self._text(self.key) in options else -1
            self._write(self.key, options[(at + by) % len(options)])

    def do_change(self) -> None:
        if len(self._text(self.key)) > LONGEST_EDITED:
            raise InputError(f"{self.key} has over {LONGEST_EDITED:,} characters. Change it in its file instead.")
        self._cycle(1)
        self._is_typing = not self._options()

    def do_previous_option(self) -> None:
        self._cycle(-1)

    def do_keys(self) -> None:
        self._is_typing = False

    def do_apply(self) -> None:
        try:
            run = self._run.changed(self._changes()) if self._drafts else None
        except InputError as fault:
            self._error, self._refused, self._was_behind = str(fault), self._changes(), False
            return
        self._drafts.clear()
        self.shell.do_back()
        if run:
            self._stepping.change_to(run)

    def do_reset(self) -> None:
        self._drafts.clear()
        self.shell.do_back()
        self._stepping.change_to(self._stepping.original.run)
