"""A stored study's report. `jobs` asks a worker for one; the others import pandas, and compute it."""
