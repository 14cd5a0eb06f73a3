"""Draw tables, explanations and prose as lines of text. Nothing here knows Textual."""
