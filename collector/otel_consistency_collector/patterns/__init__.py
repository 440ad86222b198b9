"""From a flipping site to what it is torn between, why, and what a person says of it.

`filing` files each score under its patterns, by the `splits` between its groups, and notes its prompt and
tools (`setups`). `listing` and `costs` rank the patterns. `causes` breaks a flip rate down, `rises` finds
the release to blame, and `diffs` shows what it changed. `feedback` keeps the rules and the right answers.

For other packages. Each takes a transaction first:

- `listed(tx, Scope(service=, agent=, site=, since=))`: `Pattern`s, the most steps first. Ids are stable.
- `get(tx, id)`, or `require(tx, id)`, which raises InputError: one of them.
- `step_ids(tx, id)`: its steps, the latest first. The content of old ones may have expired.
- `right_answer(tx, step_id)`: the `Decision` marked on the step or through its pattern, or None.
- `same_decisions(tx, service, agent, site)`: the rules in force, as `SameDecisions`. That has `to_json` and
  `from_json`, is false when empty, and its `correct` applies it to any comparison, with no store.

`serve` files a score as it stores it. Scores that were stored otherwise wait for `Filer.catch_up`.
"""

from .feedback import Rule, right_answer, rules
from .filing import Description, Filer, apply_rules, same_decisions
from .listing import Pattern, Scope, example, get, listed, require, step_ids
from .splits import SameDecisions

__all__ = [
    "Description",
    "Filer",
    "Pattern",
    "Rule",
    "SameDecisions",
    "Scope",
    "apply_rules",
    "example",
    "get",
    "listed",
    "require",
    "right_answer",
    "rules",
    "same_decisions",
    "step_ids",
]
