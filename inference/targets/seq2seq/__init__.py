"""The paper's b1 and b2: an LSTM writes a conclusion, and the tagger picks its target."""
