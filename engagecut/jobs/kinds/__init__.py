"""One module for each kind of job: `run(job)`, and `due(connection, settings)` where it is periodic."""
