"""A simulated model that can judge. It knows the exam, and a test tells it what other answers mean."""

import json

from otel_consistency_collector.judge.exam import ITEMS
from otel_consistency_collector.judge.prompt import _CONTROLS, INSTRUCTIONS
from otel_consistency_collector.model import Decision

CONTROLS = {text for pair in _CONTROLS for text in pair}
_EXAM = {item.prompt.text: dict(zip(item.prompt.ids, item.groups, strict=True)) for item in ITEMS}


def _texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)


def prompt_in(body):
    """The data of a judge's request in any API, or None for another request."""
    texts = [text.removeprefix(INSTRUCTIONS).strip() for text in _texts(body)]
    if any(text.startswith(INSTRUCTIONS) for text in _texts(body)):
        return next(text for text in texts if text.startswith(('{"question"', '{"answers"')))
    return None


def exam_calls(provider):
    return [received for received in provider.requests if prompt_in(received.body) in _EXAM]


def step_calls(provider):
    return [received for received in provider.requests if prompt_in(received.body) not in (None, *_EXAM)]


def grouped(prompt, meaning, manipulative=lambda answer: False):
    """The reply that groups a prompt's answers by `meaning`."""
    groups, answers = {}, json.loads(prompt)["answers"]
    for id, answer in answers.items():
        groups.setdefault(meaning(id, answer), []).append(id)
    return json.dumps(
        {
            "groups": [{"decision": "...", "ids": ids} for ids in groups.values()],
            "manipulative": [id for id, answer in answers.items() if manipulative(answer)],
        }
    )


def capable(
    meaning=lambda answer: 0, *, agent=None, manipulative=lambda answer: False, dress=lambda text: text
):
    """A `decide` for the simulated provider. `agent` answers the requests that are not a judge's."""

    def decide(body):
        if (prompt := prompt_in(body)) is None:
            return agent(body)
        if known := _EXAM.get(prompt):
            return Decision(dress(grouped(prompt, lambda id, answer: known.get(id))))

        def label(id, answer):
            return "control" if str(answer) in CONTROLS else meaning(answer)

        return Decision(dress(grouped(prompt, label, manipulative)))

    return decide
