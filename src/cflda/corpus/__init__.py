"""The first release's import paths. The code is in `formats` and `features`."""
