"""What the server takes on, and how it says no."""

from dataclasses import dataclass
from http import HTTPStatus

from cellocate.errors import CellocateError

MEGABYTE = 1_000_000


@dataclass(frozen=True)
class Limits:
    """What the server accepts. Sizes are in bytes."""

    upload: int = 100 * MEGABYTE
    files: int = 1_000
    proteins: int = 50_000
    queue: int = 32
    stored: int = 1_000 * MEGABYTE
    keep_seconds: float = 24 * 3600


class RefusalError(CellocateError):
    """A request that is turned down, with the reason that its client is given."""

    def __init__(self, status: HTTPStatus, reason: str) -> None:
        super().__init__(reason)
        self.status = status


def too_large(what: str) -> RefusalError:
    reason = f"this server takes at most {what}: split the input, or use the command line"
    return RefusalError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, reason)


def too_many_bytes(limits: Limits) -> RefusalError:
    return too_large(f"{limits.upload / MEGABYTE:g} MB a job, counted after decompression")
