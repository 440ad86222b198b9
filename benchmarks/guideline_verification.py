"""How often verification passes guidelines whose true effect is known. Every figure is simulated.

Each world is recorded, scored, written about and verified by the real service, over a loopback socket.
"""

import argparse
import asyncio
import tempfile
from collections import Counter, defaultdict
from dataclasses import replace
from statistics import median

from guideline_world import EFFECTS, WRITER, World, record, variant

from otel_consistency_collector.demo.provider import SimulatedProvider
from otel_consistency_collector.guidelines import Report, Verdict
from otel_consistency_collector.reports.terminal import aligned
from otel_consistency_collector.service.processor import running
from otel_consistency_collector.settings import Settings

_ANY_PORT = "127.0.0.1:0"


async def try_all(world: World) -> dict[str, Report]:
    with tempfile.TemporaryDirectory() as folder:
        async with SimulatedProvider(world.decide, record=False) as provider:
            settings = Settings.model_validate(
                dict.fromkeys(("otlp_http", "otlp_grpc", "http"), _ANY_PORT)
                | {"data_dir": folder, "replay_url": provider.url, "guideline_model": WRITER}
                | {"sample_rate": 1, "run_idle": 0, "tokens_per_hour": 1e9, "probe_interval": 0}
            )
            async with running(settings) as processor:
                components, reports = processor.components, {}
                await record(components, world)
                (written,) = await components.generator.generate(await components.generator.plan(most=1))
                assert written.guideline
                # Larger batches give the same candidates here, in fewer requests.
                components = replace(components, settings=settings.model_copy(update={"k": 60}))
                for kind in EFFECTS:
                    world.any_text_helps = "placebo" in kind
                    guideline = await components.store.writing(variant, written.guideline, kind)
                    plan = await components.verifier.plan(guideline.id)
                    reports[kind] = await components.verifier.verify(plan)
                return reports


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1000, help="of the first world")
    options = parser.parse_args()
    reports: dict[str, list[Report]] = defaultdict(list)
    for seed in range(options.seed, options.seed + options.worlds):
        for kind, report in asyncio.run(try_all(World(seed))).items():
            reports[kind].append(report)
    rows = [("A guideline that", *Verdict, "median candidates")]
    for kind, found in reports.items():
        verdicts = Counter(report.verdict for report in found)
        drawn = median(sum(sum(counts) for s in r.steps for counts in s.counts.values()) for r in found)
        rows.append((kind, *(str(verdicts[verdict]) for verdict in Verdict), f"{drawn:.0f}"))
    print(f"Simulated: verdicts in {options.worlds} worlds.", *aligned(rows), sep="\n")


if __name__ == "__main__":
    main()
