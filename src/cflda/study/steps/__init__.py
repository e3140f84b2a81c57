"""One module for each rule of the workflow. `jobs.job` calls its function for the rule."""
