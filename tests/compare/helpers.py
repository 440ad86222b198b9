import json

from otel_consistency_collector.compare import Comparer
from otel_consistency_collector.model import Decision, ToolCall
from otel_consistency_collector.settings import CompareSettings


def call(name, /, **arguments):
    return raw(name, json.dumps(arguments))


def raw(name, arguments, cut_off=False):
    return Decision(tool_calls=(ToolCall(name, arguments),), cut_off=cut_off)


def together(*decisions):
    return Decision(tool_calls=tuple(each for decision in decisions for each in decision.tool_calls))


def cut(text):
    return Decision(text, cut_off=True)


def decision(answer):
    return Decision(answer) if isinstance(answer, str) else answer


def compare(*answers, tools=None, live=None, **settings):
    comparer = Comparer(CompareSettings(**settings))
    return comparer.compare([decision(each) for each in answers], tools=tools, live=live and decision(live))


def same(*answers, **options):
    return set(compare(*answers, **options).groups) == {0}
