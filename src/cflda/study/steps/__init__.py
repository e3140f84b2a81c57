"""One module for each rule of the workflow. A rule runs it with `python -m`."""
