"""Decides what guidelines change in a request. Only used when the user turns injection on."""

from dataclasses import replace
from http import HTTPStatus

from .. import _scope
from .._apis import Api, Json
from .._faults import suppress_and_log
from . import thinking
from .cache import GuidelineCache, run_of
from .lookup import UNASSIGNED, Assignment, Lookup
from .thinking import Origin

_injecting = suppress_and_log("add guidelines to a request")


class Injector:
    def __init__(self, cache: GuidelineCache) -> None:
        self._cache = cache

    def plan(self, api: Api, body: Json) -> "Injection | None":
        """None where the request has no place for the text, and so belongs to neither arm of the trial."""
        if not api.with_system_text(body, "."):
            return None
        tags = _scope.current().tags
        if signatures := thinking.signatures(api.history(body)):
            # The conversation keeps the text that it began with, even where it has outlasted that run.
            origin = thinking.origin_of(signatures) or Origin(run_of(tags), UNASSIGNED)
            is_same_run = origin.run == run_of(tags)
            assignment = origin.assignment if is_same_run else Assignment(origin.assignment.text, {})
            return Injection(api, body, Lookup.settled(assignment), is_manual=False)
        if known := self._cache.for_request(api, body, tags):
            return Injection(api, body, known.lookup, known.is_manual)
        return Injection(api, body, Lookup.settled(UNASSIGNED), is_manual=False)


class Injection:
    """The guidelines of one request. Wait for `lookup`, and pass its result to the methods."""

    def __init__(self, api: Api, body: Json, lookup: Lookup, is_manual: bool) -> None:
        self._api, self.body, self.lookup, self._is_manual = api, body, lookup, is_manual
        self._foreign: list[int] = []

    def changes(self, assignment: Assignment) -> Json:
        """The fields of the request that change."""
        with _injecting:
            changed = thinking.without(self.body, thinking.refused(self._api.history(self.body)))
            if assignment.text and not self._is_manual:
                changed |= self._api.with_system_text(self.body | changed, assignment.text)
            return {name: value for name, value in changed.items() if self.body.get(name) != value}
        return {}

    def changes_after(self, status: object, assignment: Assignment) -> Json | None:
        """After a 400, the changes for one more try, if thinking from another process may be the cause."""
        if status != HTTPStatus.BAD_REQUEST:
            return None
        with _injecting:
            self._foreign = thinking.foreign(self._api.history(self.body))
            if self._foreign:
                changed = self.changes(assignment)
                return changed | thinking.without(self.body | changed, self._foreign)
        return None

    def scope(self, assignment: Assignment) -> _scope.within:
        """A scope that tags the step with its arm, and notes what its thinking was signed under."""
        scope = _scope.current()
        given = Assignment("", assignment.tags) if self._is_manual else assignment
        origin, foreign = Origin(run_of(scope.tags), given), self._foreign

        def on_reply(api: Api, response: Json) -> None:
            thinking.remember(thinking.signatures(api.as_history(response)), origin)
            thinking.remember(foreign, None)

        return _scope.within(replace(scope, tags=scope.tags | assignment.tags, on_reply=on_reply))
