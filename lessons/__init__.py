"""The course, its questions, marking and progress. Nothing here draws."""
