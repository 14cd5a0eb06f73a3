"""Runs, lessons and worksheets written out for a file, a pipe or a printer."""
