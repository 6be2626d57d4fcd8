"""A frozen entailment model with a trained head, for warrants and for stance."""
