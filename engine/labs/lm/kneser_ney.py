"""Interpolated Kneser-Ney with one discount."""

from pydantic import Field

from engine.inputs import Probability
from engine.labs.lab import Model, Parameters
from engine.labs.lm.counted import OPENS_AT, Ngrams, NgramSettings, train


class KneserNeySettings(NgramSettings):
    discount: Probability = Field(0.75, gt=0, description="d: what comes off every count.")


def restore(parameters: Parameters, settings: KneserNeySettings) -> Ngrams:
    return Ngrams(parameters, settings, smoothing="kneser-ney", discount=settings.discount)


MODEL = Model(
    KneserNeySettings,
    train,
    restore,
    about="Takes d off each count, and shares that out by how many different words each word follows.",
    opens_at=OPENS_AT,
)
