"""The long soak test: ordinary traffic among every hard input, with kills and outages.

    python -m benchmarks.soak sqlite
    python -m benchmarks.soak postgres

PostgreSQL has three replicas. The provider is simulated.
"""

import argparse
import statistics
import sys
import tempfile
import time

from tests.support.soak import Findings, Soak
from tests.support.soak_traffic import Mix
from tests.support.stores import postgres_server

MIX = Mix(
    shop_runs=700,
    agents=2000,
    pods=400,
    endless_steps=4000,
    slow_steps=18,
    costly_steps=200,
    huge_bytes=80_000_000,
)
SETTINGS = {"tokens_per_hour": 2_000_000, "max_store_bytes": 64 * 2**20, "label_idle_hours": 60 / 3600}


def report(found: Findings) -> None:
    print(f"{found.acknowledged:,} steps acknowledged, with {dict(found.faults)}: {found.books}")
    print(f"Skips: {dict(+found.skips)}")
    print(f"Billed {found.billed:,} of {found.allowed:,.0f} tokens allowed")
    print(f"Flip rate {found.flip_rate:.4f}, from {found.shop_steps_scored:,} steps")
    print(f"True flip rate {found.true_flip_rate:.4f}")
    print(f"Store {found.store_bytes / 1e6:.0f} MB of {found.max_store_bytes / 1e6:.0f}")
    print(f"Peak memory of a replica {found.peak_memory / 1e6:.0f} MB")
    for path, seconds in found.seconds.items():
        print(
            f"{path}: median {statistics.median(seconds):.2f} s, most {max(seconds):.2f} s, of {len(seconds)}"
        )
    print(*found.tracebacks, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", choices=("sqlite", "postgres"))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kills", type=int, default=5)
    arguments, began = parser.parse_args(), time.monotonic()
    faults = {"kills": arguments.kills, "store_outages": 1, "provider_outages": 2}
    if arguments.store == "sqlite":
        with tempfile.TemporaryDirectory() as folder:
            found = Soak(MIX, seed=arguments.seed, data_dir=folder, **SETTINGS).run(**faults)
    else:
        with postgres_server() as postgres:
            store = {"postgres": postgres, "database_url": postgres.new_url(), "replicas": 3}
            found = Soak(MIX, seed=arguments.seed, **store, **SETTINGS).run(**faults)
            print(f"{(postgres.folder / 'log').read_text().count('deadlock detected')} deadlocks")
    report(found)
    print(f"{(time.monotonic() - began) / 60:.0f} minutes")
    sys.exit("Broken: " + "; ".join(found.broken_promises) if found.broken_promises else 0)


if __name__ == "__main__":
    main()
