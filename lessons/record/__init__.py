"""The learner's record, and what is planned from it."""
