"""Results as HTML and as JSON, for the command, the service and notebooks alike."""
