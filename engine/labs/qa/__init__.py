"""The lab that answers questions from a collection of passages."""
