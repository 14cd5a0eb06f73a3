"""The algorithms of the course, each as a trace whose cells explain themselves."""
