"""Why a request is refused whole, with the statuses that the specification gives each cause."""

from contextlib import suppress
from enum import Enum
from typing import cast

from google.protobuf.message import DecodeError, Message
from google.rpc.error_details_pb2 import RetryInfo  # type: ignore[import-untyped]
from google.rpc.status_pb2 import Status  # type: ignore[import-untyped]
from grpc import StatusCode

STATUS_METADATA = "grpc-status-details-bin"  # Where gRPC carries a `google.rpc.Status`.
RETRY_SECONDS = 1  # Python's exporter gives up at once if this is more than what is left of its timeout.


class Cause(Enum):
    UNAUTHENTICATED = 401, StatusCode.UNAUTHENTICATED
    BROWSER = 403, StatusCode.PERMISSION_DENIED
    UNDECODABLE = 400, StatusCode.INVALID_ARGUMENT
    TOO_LARGE = 413, StatusCode.RESOURCE_EXHAUSTED
    UNSUPPORTED_MEDIA = 415, StatusCode.INVALID_ARGUMENT
    UNAVAILABLE = 503, StatusCode.UNAVAILABLE  # The only one that senders retry.

    def __init__(self, http_status: int, grpc_status: StatusCode) -> None:
        self.http_status = http_status
        self.grpc_status = grpc_status

    @property
    def label(self) -> str:
        return self.name.lower()


class Refusal(Exception):
    def __init__(self, cause: Cause, message: str) -> None:
        super().__init__(message)
        self.cause = cause

    def status(self) -> Message:
        return status_of(self.cause.grpc_status, str(self))


def status_of(code: StatusCode, message: str) -> Message:
    """A `google.rpc.Status`, which is the body of every error over HTTP too."""
    status = Status(code=code.value[0], message=message)
    if code is StatusCode.UNAVAILABLE:
        status.details.add().Pack(RetryInfo(retry_delay={"seconds": RETRY_SECONDS}))
    return cast(Message, status)


def retry_delay(status: bytes) -> float | None:
    """The seconds in a `google.rpc.Status`'s RetryInfo. None if it has none."""
    info = RetryInfo()
    with suppress(DecodeError):
        if any(detail.Unpack(info) for detail in Status.FromString(status).details):
            return float(info.retry_delay.seconds + info.retry_delay.nanos / 1e9)
    return None
