"""Publishing a finished study, and verifying the published one."""
