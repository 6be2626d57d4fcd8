"""Infers the target of a conclusion from premises (Alshomary, Syed, Potthast and Wachsmuth, ACL 2020)."""
