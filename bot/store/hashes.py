"""What stands for a person who must be recognised after their id has been erased."""

import hashlib


def of_user(user: int, guild: int | None) -> str:
    """Return the user's hash in that server or, with None, the one for every server."""
    return hashlib.sha256(f"respite:{guild}:{user}".encode()).hexdigest()[:24]
