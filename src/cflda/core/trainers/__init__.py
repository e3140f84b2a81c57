"""One class for each way to train, and the function that chooses among them."""
