"""Starting a step as a job, and keeping its times."""
