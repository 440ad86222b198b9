"""Operations"""

from .metric import Metric

SPANS_RECEIVED = Metric("spans_received_total", "counter", "Spans in accepted batches, steps or not.")
SPANS_REJECTED = Metric(
    "spans_rejected_total", "counter", "Spans and log records refused out of an accepted batch.", ("reason",)
)
BATCHES_REJECTED = Metric("batches_rejected_total", "counter", "OTLP requests refused whole.", ("reason",))
OUTCOMES = Metric(
    "outcomes_total",
    "counter",
    "Outcomes that were posted, or read by the outcome settings. Source is reported, evaluation, attribute, "
    "run_span or root_span. Result is matched, unmatched, ambiguous or unreadable.",
    ("source", "result"),
)
EXPORTS = Metric(
    "otlp_exports_total",
    "counter",
    "Batches sent on over OTLP. Signal is traces, results or metrics; result is ok or dropped.",
    ("signal", "result"),
)
REPLAY_REQUESTS = Metric(
    "replay_requests_total",
    "counter",
    "Requests to a replay endpoint. Any result but ok is a failure.",
    ("endpoint", "result"),
)
REPLAY_TOKENS = Metric(
    "replay_tokens_total",
    "counter",
    "Tokens spent, input and output. Purpose is steps, judge, probes, guidelines, compare, suites or doctor.",
    ("model", "purpose"),
)
REPLAY_COST = Metric(
    "replay_cost_total",
    "counter",
    "Tokens spent, as money: in the currency of the prices setting, else in US dollars. "
    "Only for models with a price.",
    ("model", "purpose"),
)
JUDGE_STEPS = Metric(
    "judge_steps_total",
    "counter",
    "Steps that were due to be judged. Result is judged, manipulative, failed_control, unreadable, "
    "unqualified, too_long, refused, budget or unavailable.",
    ("endpoint", "result"),
)
IMPLAUSIBLE_USAGE = Metric(
    "replay_implausible_usage_total",
    "counter",
    "Replies that reported far more tokens than their request could use, and were charged less.",
    ("endpoint",),
)
BUDGET_RATE = Metric(
    "budget_tokens_per_hour",
    "gauge",
    "The rate at which the budget fills. A budget in money is given at the average price of late.",
)
BUDGET_LEVEL = Metric(
    "budget_available_tokens", "gauge", "Tokens that can be spent now, the watch's included."
)
SPEND_LIMIT = Metric(
    "budget_spend_per_day", "gauge", "The most money to spend in any 24 hours, if that is set."
)
SPEND_LEFT = Metric("budget_available_spend", "gauge", "The money that can be spent now, if it has a limit.")
SAMPLING = Metric("sampling_ratio", "gauge", "The chance that a run starting now is replayed.")
SERVICE_SAMPLING = Metric(
    "service_sampling_ratio",
    "gauge",
    "The same for one service, from its share of the budget.",
    ("service_name",),
)
QUEUE_DEPTH = Metric("queue_depth", "gauge", "Steps that were seen and are not yet scored or skipped.")
QUEUE_OLDEST = Metric(
    "queue_oldest_timestamp_seconds", "gauge", "When the step that has waited longest arrived."
)
OPEN_RUNS = Metric("open_runs", "gauge", "Runs that have not yet gone quiet.")
AGENTS = Metric(
    "agents",
    "gauge",
    "Agents with a run in the window. Series is own, or shared for those past max_label_values, "
    "which are counted as other and have no gauges.",
    ("series",),
)
ESTIMATED_AT = Metric(
    "estimates_timestamp_seconds", "gauge", "When the oldest of the agents' reliability figures was made."
)
STORE_SIZE = Metric("store_size_bytes", "gauge", "Space that the store's data takes.")
ENDPOINTS = Metric("replay_endpoints", "gauge", "Replay endpoints that are set. At 0, nothing is scored.")
