"""Short names for contents."""

import hashlib


def digest_of(*parts: object) -> str:
    """Of whatever has a faithful `repr`."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]
