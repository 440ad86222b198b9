"""The comparison that the service and the commands call: the rules first, and a model where they are unsure.

`judge` chooses the model. `model_judge` has it sit the `exam`, whose grade is kept in `exam_results`, and
then sends it one `prompt` for a step. `outcome` names how that can end. `status` says who judges, and
`forecast` what it will cost.
"""

from .exam_results import ExamResultsInMemory, StoredExamResults
from .judge import Judge

__all__ = ["ExamResultsInMemory", "Judge", "StoredExamResults"]
