"""Finding, making, changing and benching characters."""
