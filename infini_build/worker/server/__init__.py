"""The worker's main loop: it answers the requests of a build or of a running program."""
