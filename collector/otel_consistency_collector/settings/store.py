"""Where data is kept, and for how long."""

from pathlib import Path

from pydantic import Field, SecretStr

from .section import Section


class StoreSettings(Section):
    data_dir: Path = Field(default=Path(".otel-consistency"), description="The folder of the SQLite store.")
    database_url: SecretStr | None = Field(
        default=None, description="A postgresql:// URL. Replicas that share it share store, queue and budget."
    )


class RetentionSettings(Section):
    content_days: float = Field(7, gt=0, description="How long prompts and answers are kept.")
    figure_days: float = Field(90, gt=0, description="How long runs, outcomes and scores are kept.")
    max_store_bytes: int = Field(
        10 * 2**30,
        ge=2**20,
        description="Past this size data is deleted: what took the most, then the oldest runs.",
    )
