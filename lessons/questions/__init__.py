"""Questions: how they are made, read, marked and worked through."""
