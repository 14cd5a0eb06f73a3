"""A class on a server: who is in it, what they know, and the lesson that a teacher leads."""
