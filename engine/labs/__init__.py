"""The course's models, trained and scored on real corpora."""
