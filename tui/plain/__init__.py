"""The line-by-line mode: the same screens, told in sentences and led by typed commands."""
