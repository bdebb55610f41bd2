"""The games that Respite plays. None imports another."""
