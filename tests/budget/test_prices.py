import pytest

from otel_consistency_collector.budget import Cost, Prices
from otel_consistency_collector.model import Usage
from otel_consistency_collector.settings import Settings

OWN = {"mine": {"input": 2, "output": 10, "cache_read": 0.2}}
MILLION = Usage(1_000_000, requests=100)
SONNET = "claude-sonnet-4-5"


def price(model, usage, **options):
    return Prices(Settings(**options)).of(model, usage)


@pytest.mark.parametrize(
    ("model", "dollars"),
    [
        ("gpt-4o", 2.5),
        ("openai/gpt-4o", 2.5),
        (SONNET, 3),
        ("models/gemini-2.5-flash", 0.3),
        ("publishers/google/models/gemini-2.5-flash", 0.3),
        ("projects/p/locations/global/publishers/google/models/gemini-2.5-flash", 0.3),
        ("us.amazon.nova-pro-v1:0", 0.8),
        ("text-embedding-3-small", 0.02),
        ("my-gpt-4o-finetune", None),
        ("", None),
    ],
)
def test_the_table_knows_models_by_the_names_that_agents_use(model, dollars):
    assert price(model, MILLION) == pytest.approx(dollars)


def test_five_requests_with_a_cached_prompt_cost_1_65_prompts():
    first, later = Usage(60_000, cache_write_tokens=60_000), Usage(60_000, cache_read_tokens=60_000)
    five = sum([later] * 4, first)  # Together they pass the 200,000 tokens from which one prompt costs more.
    assert price(SONNET, five) / price(SONNET, Usage(60_000)) == pytest.approx(1.65)


def test_a_long_prompt_and_the_flex_tier_have_their_own_prices():
    assert price(SONNET, Usage(300_000)) == pytest.approx(1.8)
    assert price("gpt-5", Usage(1000, 1000, flex=True)) == pytest.approx(
        price("gpt-5", Usage(1000, 1000)) / 2
    )


def test_a_reservation_allows_for_writing_the_cache():
    prices = Prices(Settings())
    assert prices.at_most(SONNET, MILLION) == pytest.approx(3.75)
    assert prices.at_most(SONNET, Usage(10**6, hour_cache_write_tokens=10**6, requests=100)) == pytest.approx(
        6
    )


def test_own_prices_override_the_table():
    assert price("gpt-4o", MILLION, prices={"gpt-4o": {"input": 1, "output": 1}}) == 1
    assert price("mine", Usage(10**6, cache_read_tokens=500_000), prices=OWN) == pytest.approx(1.1)


@pytest.mark.parametrize(("currency", "dollars"), [("", None), ("EUR", None), ("USD", 2.5)])
def test_the_tables_dollars_stand_only_beside_prices_known_to_be_dollars(currency, dollars):
    assert price("gpt-4o", MILLION, prices=OWN, currency=currency) == pytest.approx(dollars)


def test_a_cost_names_its_currency_or_the_models_with_no_price():
    assert str(Cost.of([("gpt-4o", MILLION)], Settings())) == "1,000,000 tokens ($2.50)"
    assert str(Cost.of([("mine", MILLION)], Settings(prices=OWN, currency="EUR"))).endswith("(2.00 EUR)")
    assert str(Cost.of([("gpt-4o", MILLION), ("x", Usage(1))], Settings())).endswith("(no price for 'x')")
