"""What the service and the labelling page share: their guards, and how they listen."""
