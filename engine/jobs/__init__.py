"""Slow work in a process of its own, which reports its progress and can be paused, stopped or cancelled."""
