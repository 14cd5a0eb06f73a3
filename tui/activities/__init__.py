"""What a learner does on a page: read, step through tables, answer. Screens are built from these."""
