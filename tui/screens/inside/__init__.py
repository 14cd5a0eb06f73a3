"""Look inside BERT or GPT: guesses, attention, all heads at once, and one word in several sentences."""
