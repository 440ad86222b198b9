"""The frozen types that the stages hand to each other. Dialects and provider APIs translate into these."""

from .blindness import Blindness
from .comparison import Comparison, DecidedBy, Kind
from .decision import Decision, ToolCall, repeats_failed_call
from .divergence import can_diverge, diverged
from .errors import InputError, Unavailable
from .observation import Batch, Call, Content, Fragment, Observation, Tags
from .outcome import OutcomeReport, OutcomeSource, PassMark
from .request import UNKNOWN_UPSTREAM, Api, Fidelity, IncompleteRequestError, Json, Mode, Request, Upstream
from .run import RunRecord, StepRecord
from .skip import Skip
from .usage import Usage

__all__ = [
    "UNKNOWN_UPSTREAM",
    "Api",
    "Batch",
    "Blindness",
    "Call",
    "Comparison",
    "Content",
    "DecidedBy",
    "Decision",
    "Fidelity",
    "Fragment",
    "IncompleteRequestError",
    "InputError",
    "Json",
    "Kind",
    "Mode",
    "Observation",
    "OutcomeReport",
    "OutcomeSource",
    "PassMark",
    "Request",
    "RunRecord",
    "Skip",
    "StepRecord",
    "Tags",
    "ToolCall",
    "Unavailable",
    "Upstream",
    "Usage",
    "can_diverge",
    "diverged",
    "repeats_failed_call",
]
