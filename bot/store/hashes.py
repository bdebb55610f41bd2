"""What stands for a person who must be recognised after their id has been erased."""

import hashlib


def of_user(user: int, guild: int | None) -> str:
    """It differs from server to server. None stands for all of them."""
    return hashlib.sha256(f"respite:{guild}:{user}".encode()).hexdigest()[:24]
