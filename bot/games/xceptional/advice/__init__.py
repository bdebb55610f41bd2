"""Who should tend whom, and the exact chances."""
