"""Each lab beside its peer, in one run. A task's row is the module of its name, with a function `run(folder)`."""
