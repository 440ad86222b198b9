"""`kill -9` at random moments under load: on SQLite, and on PostgreSQL with three replicas.

    python -m benchmarks.kills

The provider is simulated.
"""

import argparse
import sys
import tempfile

from tests.support.chaos import STEPS_PER_RUN, kill_at_random
from tests.support.stores import postgres_server


def report(
    name: str, options: dict[str, str], kills: int, replicas: int, tokens_per_hour: float, in_money: bool
) -> bool:
    wait = 9 / replicas  # A replica takes seconds to load the provider's client and begin replays.
    after = kill_at_random(
        options, kills, replicas, tokens_per_hour, drain=False, longest_wait=wait, in_money=in_money
    )
    whole = after.books.balance and after.books.seen == after.acknowledged == after.runs * STEPS_PER_RUN
    print(f"{name}: {kills} kills, {after.acknowledged} steps acknowledged, {after.books}")
    print(f"  billed {after.billed:,} of {after.allowed:,.0f} tokens allowed", flush=True)
    return bool(whole and after.billed <= after.allowed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--tokens-per-hour", type=float, default=20_000)
    parser.add_argument("--in-money", action="store_true", help="set the same budget as --spend-per-day")
    arguments = parser.parse_args()
    kills, budget = arguments.kills, (arguments.tokens_per_hour, arguments.in_money)
    with tempfile.TemporaryDirectory() as folder:
        held = report("SQLite", {"data_dir": folder}, kills, 1, *budget)
    with postgres_server() as postgres:
        held &= report("PostgreSQL, three replicas", {"database_url": postgres.new_url()}, kills, 3, *budget)
    sys.exit(0 if held else "A step was lost or doubled, or the budget was passed.")


if __name__ == "__main__":
    main()
