"""What the neural models share: the base encoder, a fast way to run it, and weight files."""
