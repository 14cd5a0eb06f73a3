"""How each shipped model is trained and scored."""
