class ModelError(Exception):
    """A model or corpus cannot be used. The message says why, and how to put it right."""
