"""Real servers and HTTP clients on loopback, for the speed benchmark and the fault run."""
