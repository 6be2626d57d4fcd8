"""The automatic evaluation of Alshomary et al. (2020)."""
