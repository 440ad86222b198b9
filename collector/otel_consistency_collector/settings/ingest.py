"""What is accepted, what is removed from it, and where traces go next."""

import re
from typing import Literal

from pydantic import Field, SecretStr, field_validator

from .outcome import OutcomeSettings
from .section import check_otlp_url

OtlpProtocol = Literal["http/protobuf", "grpc"]


class IngestSettings(OutcomeSettings):
    max_batch_bytes: int = Field(
        64 * 2**20, ge=1024, lt=2**31, description="The largest OTLP request, before and after decompression."
    )
    redact_patterns: tuple[str, ...] = Field(
        (),
        description="Regular expressions whose matches are removed from content before it is stored. "
        "Write a JSON list where one holds a comma.",
    )
    forward_endpoint: str | None = Field(
        None, description="An OTLP address to which traces are passed on, with captured content removed."
    )
    forward_protocol: OtlpProtocol = Field("http/protobuf", description="What forward_endpoint speaks.")
    forward_headers: dict[str, SecretStr] = Field({}, description="Headers sent to forward_endpoint.")

    @field_validator("redact_patterns")
    @classmethod
    def _compile(cls, patterns: tuple[str, ...]) -> tuple[str, ...]:
        for number, pattern in enumerate(patterns, 1):
            # A list is split at commas, which would turn \d{13,16} into two patterns that match nothing.
            if re.search(r"(?<!\\)\{\d*$", pattern):
                raise ValueError(f'pattern {number} was cut at a comma; write a JSON list, as ["a{{2,3}}"]')
            try:
                if re.compile(pattern).fullmatch(""):
                    raise ValueError(f"pattern {number} matches empty text; make it need a character")
            except (re.error, OverflowError) as error:
                raise ValueError(f"pattern {number} is not a regular expression: {error}") from None
        return patterns

    @field_validator("forward_endpoint")
    @classmethod
    def _is_url(cls, endpoint: str | None) -> str | None:
        return check_otlp_url(endpoint, "forward_headers")
