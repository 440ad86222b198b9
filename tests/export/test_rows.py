"""`otel-consistency export`"""

import csv
import io
import json
import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otel_consistency_collector.export import rows
from otel_consistency_collector.reports.spreadsheet import as_text, write_csv
from tests.support import spans
from tests.support.pipeline import Pipeline, chat
from tests.support.processes import clean_environment
from tests.support.provider import cycle, simulated
from tests.support.recordings import invoke
from tests.support.service import COMMAND, cli, flags, serving


def exported(store_options, *arguments):
    result = invoke("export", *arguments, "--format=jsonl", *flags(store_options))
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.parametrize(
    "text",
    [
        *("=1+1", "+1", "-2+3", "@SUM(A1)", " \n=A1", "＝1", '"=1', "#N/A", "'quoted"),
        *("007", "1e5", "12345678901234567890", "1.10", "1-2", "3/4", "$5", "(5)", "50%", "９", "TRUE"),
        *("MARCH1", "2 Sep", "1:30 pm", "2026-03-01T09:30:00Z"),
    ],
)
def test_what_a_spreadsheet_would_interpret_is_marked_as_text(text):
    assert as_text(text) == "'" + text.replace("\n=", "\n'=")


@pytest.mark.parametrize(
    "text", ["refund-42", "4bf92f3577b34da6", "may", "a = b", "gpt-4o", "日本語 1", "v1.2"]
)
def test_other_text_is_left_alone(text):
    assert as_text(text) == text


@given(st.text(st.sampled_from("=+-@a1 ,;\t\r\n\"'\x00\ud83d")), st.sampled_from(",;\t"))
def test_no_cell_is_a_formula_whichever_separator_the_reader_assumes(text, separator):
    file = io.StringIO(newline="")
    write_csv(file, ["n", "text"], [{"n": 1, "text": text}])
    read = csv.reader(
        io.StringIO(file.getvalue().encode().decode("utf-8-sig"), newline=""), delimiter=separator
    )
    assert not [cell for row in read for cell in row if re.match(r" *[=+\-@]", cell)]


def test_a_cell_is_cut_before_a_spreadsheet_would_spill_it():
    cut = as_text("a" + "😀" * 20_000)
    assert len(cut.encode("utf-16-le")) < 2 * 32_767 and cut.endswith("😀… [cut]")


def test_every_page_is_written_once_and_filters_apply(store, store_options, monkeypatch):
    monkeypatch.setattr(rows, "_PAGE", 2)
    pipeline = Pipeline(store, sample_rate=1)
    for day in range(1, 8):
        options = {"run_id": f"r{day}", "agent": "ab"[day % 2], "started": day * 86_400}
        pipeline.send(*chat(str(day), 2, **options), service="shop" if day < 7 else "bank")
    pipeline.send(spans.span(conversation_id="no-agent-here"))

    def days(what, *filters):
        return "".join(row["run_id"][1] for row in exported(store_options, what, *filters))

    assert days("runs") == "1234567" and days("steps") == "11223344556677"
    assert days("runs", "--agent=b", "--service=shop") == "135"
    assert days("steps", "--since=1970-01-03", "--until=1970-01-05T01:00+01:00") == "2233"
    nothing = invoke("export", "runs", "--agent=c", *flags(store_options))
    assert nothing.stdout.count("\n") == 1 and nothing.stderr == "No stored runs match.\n"


def test_rows_are_read_as_they_are_written_and_later_runs_are_left_out(store, monkeypatch):
    monkeypatch.setattr(rows, "_PAGE", 1)
    pipeline = Pipeline(store)
    pipeline.send(*chat("a", 1, run_id="a", started=1), *chat("b", 1, run_id="b", started=2))
    found = rows.run_rows(store, rows.Scope()).rows
    assert next(found)["run_id"] == "a"
    pipeline.send(spans.span(run_id="b", outcome=False), *chat("c", 1, run_id="c"))
    assert [(row["run_id"], row["outcome"]) for row in found] == [("b", "failure")]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["runs", "--content"], "Only steps"),
        (["runs", "--since=yesterday"], "write it as"),
        (["runs", "--since=2026-02-01", "--until=2026-01-01"], "before --until"),
        (["runs"], "store"),
    ],
)
def test_a_bad_request_prints_no_rows(tmp_path, arguments, said):
    result = invoke("export", *arguments, f"--data-dir={tmp_path}")
    assert (result.exit_code, result.stdout) == (2, "") and said in result.stderr


@pytest.mark.slow
def test_what_serve_scored_comes_out_and_passk_reads_it_back(store_options, tmp_path):
    asked = '=HYPERLINK("x")\r\n café, \ud83d' + " word" * 20_000
    body = {"model": "m", "temperature": 0, "messages": [{"role": "user", "content": asked}]}
    with (
        simulated(cycle(*["yes"] * 3, *["no"] * 2)) as provider,
        serving(replay_url=provider.url, sample_rate=1, stress=True, **store_options) as served,
    ):
        served.send(
            spans.step(body, spans.reply("yes"), run_id="r", task_id="007", outcome=True), version="1.10"
        )
        for task, outcome in (("007", True), ("7", True), ("7", False), ("8", None)):
            served.send(spans.step(body, captured=False, task_id=task, outcome=outcome))
        served.until(lambda now: now.finished == 5 and now.sum("steps_scored_total") == 2)
        runs, steps = exported(store_options, "runs"), exported(store_options, "steps", "--content")
    wanted = {"version": "1.10", "outcome_source": "reported", "sampled": True, "scored_steps": 1}
    assert runs[0].items() >= (wanted | {"flagged_steps": 1, "lowest_stability": 0.4}).items()
    unknown = ("run_id", "outcome", "outcome_source", "flagged_steps", "lowest_stability")
    assert [runs[4][name] for name in unknown] == [None] * 5
    assert [(step["mode"], step["stability"], step["skip_reason"]) for step in steps[:3]] == [
        ("faithful", 0.4, None),
        ("stress", 0.4, None),
        (None, None, "no_content"),
    ]
    assert (
        steps[0]["request"] == body
        and sorted(c["text"] for c in steps[0]["candidates"]) == ["no"] * 2 + ["yes"] * 3
    )
    assert "word" not in json.dumps(exported(store_options, "steps"))

    for what, more in (("runs", []), ("steps", ["--content"])):
        with open(tmp_path / f"{what}.csv", "wb") as file:
            command, ascii_only = (
                [*COMMAND, "export", what, *more, *flags(store_options)],
                {"PYTHONIOENCODING": "ascii"},
            )
            subprocess.run(command, stdout=file, env=clean_environment(**ascii_only), check=True)
    with open(tmp_path / "steps.csv", encoding="utf-8-sig", newline="") as file:
        first = next(csv.DictReader(file))
    assert first["question"].startswith('\'=HYPERLINK("x")\r\n café, \ufffd') and first["question"].endswith(
        "[cut]"
    )
    assert (first["task_id"], first["stability"], first["flagged"]) == ("'007", "0.4", "true")
    assert len(json.loads(first["groups"])) == 5 and first["started"] == steps[0]["started"]
    figures = json.loads(cli("passk", tmp_path / "runs.csv", "--json", k=2).stdout)
    assert (figures["tasks"], figures["pass_hat_k"]) == (2, 0.5)
