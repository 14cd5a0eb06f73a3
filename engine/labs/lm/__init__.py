"""Language models, scored by their perplexity on held-out sentences."""
