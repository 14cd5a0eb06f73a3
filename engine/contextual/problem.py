"""The keys that BERT and GPT share."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import AfterValidator, Field

from engine.errors import InputError, listing, quoted
from engine.inputs import Whole, at_most
from engine.inputs.fields import Line
from engine.tiny.held import UsesModel
from engine.transformer.weights import Block

MOST_TOKENS = 256  # every head's scores and weights are kept, and they grow with the square of this
MOST_CHARACTERS = 20_000


def _bounded(text: str) -> str:
    at_most(MOST_CHARACTERS, len(text), "its characters")
    return text


ModelText = Annotated[Line, AfterValidator(_bounded)]


class ModelProblem(UsesModel):
    model: str = Field("tiny", max_length=1_000, description='"tiny", or a folder with a model of this architecture.')
    top_k: Whole = Field(5, ge=1, le=100, description="How many of the likeliest tokens to list.")
    layer: Whole = Field(1, ge=1, description="The block whose attention is shown, counted from 1.")
    head: Whole = Field(1, ge=1, description="The head whose attention is shown, counted from 1.")

    def check_fit(self, blocks: Sequence[Block], positions: int, tokens: int, what: str) -> None:
        for key, chosen, count in (("layer", self.layer, len(blocks)), ("head", self.head, blocks[0].attention.number)):
            if chosen > count:
                raise InputError(f"{key} is {chosen:,}, but this model has only {count}.")
        at_most(min(positions, MOST_TOKENS), tokens, what)


def strangers_note(words: Sequence[str], fate: str) -> list[str]:
    """For words that the tiny model's stories do not have."""
    listed = listing(map(quoted, dict.fromkeys(words)), 5)
    return [f"The tiny model never learned {listed}, and {fate}. Expect poor guesses."] if words else []
