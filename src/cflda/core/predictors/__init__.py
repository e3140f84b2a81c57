"""What training gives: one class for each way to decide on labels."""
