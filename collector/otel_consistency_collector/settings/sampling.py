"""Which runs are replayed, and how much may wait."""

from pydantic import Field

from .section import Section


class SamplingSettings(Section):
    sample_rate: float = Field(
        1, ge=0, le=1, description="The largest share of runs to replay. The budget lowers it when it binds."
    )
    run_idle: float = Field(30, ge=0, description="Seconds after which a quiet run counts as ended.")
    stress: bool = Field(False, description="Also replay in stress mode, which doubles the bill.")
    max_open_runs: int = Field(500_000, ge=1, description="Past this many open runs, senders must retry.")
    max_queue: int = Field(200_000, ge=1, description="Past this many waiting steps, senders must retry.")
    max_label_values: int = Field(
        200,
        ge=1,
        description="Distinct values of each metric label. The rest are counted as `other`. "
        "This many of the busiest agents always have series of their own.",
    )
    label_idle_hours: float = Field(
        24, gt=0, description="Hours after which an unused name gives up its place, where a label is full."
    )
    replica_name: str = Field(
        "",
        description="Whose counters this process carries on, with PostgreSQL. Default: host name and port.",
    )
