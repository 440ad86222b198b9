"""The scores of an Inspect AI log."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from .....model import InputError, Json
from .....providers.shapes import string, table
from ..format import Result, Results, Stated
from ..shapes import at, items, number, objects

WORDS = {"C": "1", "P": "0.5", "I": "0", "N": "0"}  # Correct, partial, incorrect and no answer.

_RULE = "A sample that has no score, as after an error, is left out, as in Inspect AI's metrics."
_TELLING_SAMPLES = 200


def is_sample(record: Json) -> bool:
    return {"id", "epoch", "input", "target"} <= record.keys() and not record.keys() & {"success", "reward"}


def samples_of(log: Json) -> Sequence[Any]:
    if not (samples := [log] if is_sample(log) else items(log.get("samples"))):
        raise InputError("the log holds no samples. Run the evaluation without --no-log-samples.")
    return samples


def damage(sample: Any) -> InputError:
    return sample if isinstance(sample, InputError) else InputError("one of its samples is not an object.")


def scores_of(sample: Json) -> Json:
    """Each score by its scorer's name. A scorer that gives several has a `scorer.name` for each."""
    scores = table(sample.get("scores")) or ({"score": sample["score"]} if sample.get("score") else {})
    found: Json = {}
    for scorer, score in scores.items():
        value = at(score, "value")
        found |= (
            {f"{scorer}.{n}": v for n, v in value.items()} if isinstance(value, dict) else {scorer: value}
        )
    return found


def score_names(log: Json) -> list[str]:
    """The names of the scores, with the log's headline first."""
    scored = filter(None, map(scores_of, objects(samples_of(log))))
    present = dict.fromkeys(name for scores in islice(scored, _TELLING_SAMPLES) for name in scores)
    headline = table(at(log, "results", "headline"))
    ranked = [(headline.get("scorer"), headline.get("score"))]
    ranked += [(each.get("scorer"), each.get("name")) for each in objects(at(log, "results", "scores"))]
    wanted = [name for scorer, score in ranked for name in (f"{scorer}.{score}", string(scorer))]
    return list(dict.fromkeys([name for name in wanted if name in present] + list(present)))


def results(log: Json) -> Results:
    first, *others = score_names(log) or ["score"]
    notes = []
    if others:
        notes.append(f"The log has other scores, for --outcome-column: {', '.join(others[:12])}.")
    if log.get("status") not in (None, "success"):
        notes.append(f"The evaluation did not finish: its status is {string(log['status'])[:20]!r}.")
    about = {"model": at(log, "eval", "model"), "dataset": at(log, "eval", "task")}
    return Results(
        runs=(
            _result(sample, first, about) if isinstance(sample, dict) else damage(sample)
            for sample in samples_of(log)
        ),
        task="id",
        outcome=first,
        rule=_RULE,
        words=WORDS,
        suite=string(about["dataset"]),
        stated=_stated(log, first),
        notes=notes,
    )


def _result(sample: Json, outcome: str, about: Json) -> Result:
    scores = {outcome: None} | scores_of(sample)
    # A list is shown whole, so that it is refused as no outcome and not taken for a missing one.
    columns = {name: str(value) if isinstance(value, list) else value for name, value in scores.items()}
    own = {name: sample.get(name) for name in ("id", "epoch", "scores", "metadata", "input", "target")}
    unscored = scores[outcome] is None or scores[outcome] != scores[outcome]  # Inspect AI writes NaN.
    return Result(
        about | columns | own | {"error": bool(sample.get("error"))},
        [chat_like(message) for message in objects(sample.get("messages"))],
        "Left out {} with no score." if unscored else "",
    )


def chat_like(message: Json) -> Json:
    """A message with its calls and its error where Chat Completions has them."""
    calls = [
        {"id": call.get("id"), "function": {"name": call.get("function"), "arguments": call.get("arguments")}}
        for call in objects(message.get("tool_calls"))
    ]
    if error := at(message, "error", "message"):
        return message | {"content": f"Error: {error}", "is_error": True}
    return message | {"tool_calls": calls} if calls else message


def _stated(log: Json, outcome: str) -> Stated | None:
    for score in objects(at(log, "results", "scores")):
        names = score.get("name"), f"{score.get('scorer')}.{score.get('name')}"
        if outcome in names and score.get("reducer") in (None, "mean"):
            for metric in ("accuracy", "mean"):
                if (value := number(at(score, "metrics", metric, "value"))) is not None:
                    return Stated(metric, value, by_task=True)
    return None
