"""Pre-training on plain text: ELMo and BERT."""
