"""The input tokens of a request: the live call's count where that fits, else an estimate from its content."""

import random
from dataclasses import replace

import pytest

from otel_consistency_collector.model import Api
from otel_consistency_collector.providers.media import Attachment, attachments_within
from otel_consistency_collector.replay import media
from otel_consistency_collector.replay.prompt_size import expected_input, input_bound
from tests.support.media import jpeg, pdf, png, wav
from tests.support.replay import step

MEGABYTE = 2**20
SCREENSHOT = png(1280, 800, 400_000)
PROSE = "The parcel left the depot on Monday, and should be with you soon. " * 330  # About 5,000 tokens.


def showing(data, mime_type="image/png", model="claude-sonnet-4-5"):
    source = {"type": "base64", "media_type": mime_type, "data": data}
    block = {"type": "image" if "image" in mime_type else "document", "source": source}
    return step(Api.MESSAGES, [{"type": "tool_result", "content": [block]}], model=model)


def counted(request, tokens):
    return replace(request, input_tokens=tokens)


@pytest.mark.parametrize(
    ("part", "kind", "data"),
    [
        ({"type": "image_url", "image_url": {"url": "data:image/png;base64,AA"}}, "image", "AA"),
        ({"type": "input_image", "image_url": "https://example.invalid/a"}, "image", ""),
        ({"type": "computer_screenshot", "image_url": "data:image/png;base64,AA"}, "image", "AA"),
        ({"type": "file", "file": {"file_data": "data:application/pdf;base64,AA"}}, "file", "AA"),
        ({"type": "input_file", "file_url": "https://example.invalid/a"}, "file", ""),
        ({"type": "input_audio", "input_audio": {"data": "AA", "format": "wav"}}, "audio", "AA"),
        ({"type": "document", "source": {"type": "url", "url": "https://example.invalid/a"}}, "file", ""),
        ({"inlineData": {"mimeType": "video/mp4", "data": "AA"}}, "video", "AA"),
        ({"image": {"format": "png", "source": {"bytes": "AA"}}}, "image", "AA"),
        ({"role": "user", "images": ["AA"]}, "image", "AA"),
    ],
)
def test_attachments_are_found_in_every_apis_shape(part, kind, data):
    assert list(attachments_within([{"content": [part]}])) == [Attachment(kind, data)]


@pytest.mark.parametrize(
    "part",
    [
        {"type": "tool_use", "input": {"url": "https://example.invalid", "data": SCREENSHOT}},
        {"type": "text", "text": SCREENSHOT},
        {"type": "document", "source": {"type": "text", "data": PROSE}},
        {"type": "redacted_thinking", "data": "AA"},
    ],
)
def test_what_the_model_reads_as_text_is_no_attachment(part):
    assert list(attachments_within([{"content": [part]}])) == []


@pytest.mark.parametrize(
    ("request_", "billed"),
    [
        (showing(SCREENSHOT), 46 * 29),  # A token for each 28 px patch.
        (showing(jpeg(4000, 3000, 3 * MEGABYTE), "image/jpeg", "gpt-5.6"), 125 * 94),  # 32 px, never scaled.
        (showing(pdf(3, MEGABYTE), "application/pdf"), 3 * 2500),
        (showing(pdf(40, 50_000, compressed=True), "application/pdf"), 40 * 2500),
        (step(text=[{"type": "input_audio", "input_audio": {"data": wav(30), "format": "wav"}}]), 30 * 25),
    ],
    ids=["screenshot", "photo", "few large pages", "many small pages", "sound"],
)
def test_without_a_live_count_media_are_sized_by_pixels_pages_and_seconds(request_, billed):
    assert billed / 1.5 < expected_input(request_) < billed * 1.5
    assert billed < input_bound(request_).first < billed * 5


@pytest.mark.parametrize(
    ("request_", "live"),
    [
        (step(text=PROSE), 5_000),
        (showing(SCREENSHOT), 1_400),
        (showing(pdf(0, MEGABYTE), "application/pdf"), 3_000),
        (step(Api.RESPONSES, previous_response_id="resp_1"), 70_000),
    ],
    ids=["text", "screenshot", "pdf", "held history"],
)
def test_the_live_count_is_the_forecast_and_with_a_margin_the_bound(request_, live):
    bound = input_bound(counted(request_, live))
    assert expected_input(counted(request_, live)) == live
    assert live < bound.later < 1.2 * live
    assert bound.later <= bound.first < 3 * live


@pytest.mark.parametrize("request_", [step(text=PROSE), showing(SCREENSHOT)], ids=["text", "screenshot"])
@pytest.mark.parametrize("live", [3, 900_000, 10**9])
def test_a_count_that_the_request_could_not_have_made_is_ignored(request_, live):
    assert expected_input(counted(request_, live)) == expected_input(request_)
    assert input_bound(counted(request_, live)) == input_bound(request_)


def test_the_first_request_of_text_is_bounded_whatever_the_span_says():
    digits = step(text="1234567890" * 1000)
    assert input_bound(counted(digits, 2_000)).first > 10_000


def test_damaged_files_get_a_size_and_raise_nothing():
    chance = random.Random(1)
    files = png(9, 9, 90), jpeg(9, 9)[:300], pdf(2, compressed=True), wav(1)[:90], "R0lGOD", "UklGR", "é"
    for _ in range(500):
        data = list(chance.choice(files))
        data[chance.randrange(len(data))] = chance.choice("A/+=é\ud800")
        damaged = "".join(data[: chance.randint(1, len(data))])
        size = media.tokens(Attachment(chance.choice(["image", "audio", "video", "file"]), damaged), "m")
        assert 0 <= size.typical <= size.most
