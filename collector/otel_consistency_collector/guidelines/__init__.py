"""Flagged steps become guidelines, which are verified by replay, reviewed, and handed to the agent.

A job that spends tokens has two halves: a plan, whose text says the cost, and the job itself.
"""

from ..estimate.guideline_report import Report
from ..estimate.guideline_verdict import Verdict
from ..store.guidelines import Guideline, Status
from .gauges import readings, trial_readings
from .generation import Generated, GenerationPlan, generate, plan_generation
from .retrieval import routes
from .review import Details, approve, listed, reject, retire, show
from .verification import VerificationPlan, plan_verification, verify

__all__ = [
    "Details",
    "Generated",
    "GenerationPlan",
    "Guideline",
    "Report",
    "Status",
    "Verdict",
    "VerificationPlan",
    "approve",
    "generate",
    "listed",
    "plan_generation",
    "plan_verification",
    "readings",
    "reject",
    "retire",
    "routes",
    "show",
    "trial_readings",
    "verify",
]
