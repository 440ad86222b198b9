"""An analysis as `--json` prints it. Prompts stay out; the splits quote model output."""

from dataclasses import asdict

from ...model import Json
from .results import Findings, ScoreCard, StepResult


def analysis_json(analysis: Findings) -> Json:
    steps = analysis.steps
    return {
        "mode": analysis.mode.value,
        "k": analysis.settings.k,
        "summary": {
            "runs": len(analysis.runs),
            "steps": len(steps),
            "scored": analysis.scored_steps,
            "skipped": len(steps) - analysis.scored_steps,
            "flagged": sum(step.flagged for step in steps),
            "unsure": sum(bool(step.comparison and step.comparison.unsure_pairs) for step in steps),
        },
        "runs": [_run(card) for card in analysis.runs],
        "reliability": analysis.reliability.to_json(),
        "agents": [
            {"service": service or None, "agent": agent or None, "reliability": report.to_json()}
            for (service, agent), report in analysis.reliability_by_agent.items()
        ],
        "cost": {
            "expected": analysis.expected.to_json(),
            "spent": analysis.spent.to_json(),
            "resumed_replays": analysis.resumed,
        },
        "judging": list(analysis.judging),
        "files": [asdict(file) for file in analysis.recording.files],
        "problems": [asdict(problem) for problem in analysis.problems],
        "notices": list(analysis.recording.notices),
    }


def _run(card: ScoreCard) -> Json:
    run = card.run
    return {
        "id": run.id,
        "service": run.service or None,
        "agent": run.agent or None,
        "task_id": run.facts.task_id or None,
        "outcome": {True: "success", False: "failure", None: None}[run.facts.outcome],
        **_card(card),
        "last_request": card.last_request and _step(card.last_request),
        "stress": card.stress and _card(card.stress),
    }


def _card(card: ScoreCard) -> Json:
    return {
        "mode": card.mode.value,
        "score": card.score,
        "score_at_most": card.score_at_most,
        "weakest_step": card.weakest and card.weakest.number,
        "steps": [_step(step) for step in card.steps],
    }


def _step(step: StepResult) -> Json:
    comparison = step.comparison
    return {
        "step": step.number,
        "site": step.site or None,
        "model": (step.request and step.request.model) or None,
        "fidelity": step.fidelity and step.fidelity.value,
        "kind": comparison and comparison.kind.value,
        "stability": step.stability,
        "stability_range": step.stability_range and list(step.stability_range),
        "decided_by": comparison and comparison.decided_by.value,
        "judge": comparison and comparison.judge,
        "flagged": step.flagged,
        "diverged": step.diverged,
        "groups": list(comparison.groups) if comparison else [],
        "live_group": comparison and comparison.live_group,
        "differences": list(step.differences),
        "skip": step.skip and {"reason": step.skip.value, "advice": step.advice},
        "trace_id": step.trace_id or None,
        "span_id": step.span_id or None,
    }
