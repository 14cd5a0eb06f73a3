"""The Textual widgets: one for lines of text, and two that lie over it."""
