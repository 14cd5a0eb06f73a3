"""Torch networks and their training. Only this package imports torch, and no lesson imports this package."""
