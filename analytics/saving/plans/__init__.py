"""What a study can detect and what it costs, from assumptions or from a pilot."""
