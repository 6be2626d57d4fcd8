"""Planning a study, stopping it early, and checking a model as judge."""
