"""Translating sentences, scored by BLEU."""
