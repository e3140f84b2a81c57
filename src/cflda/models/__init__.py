"""The estimators, and the parts that stacks are made of."""
