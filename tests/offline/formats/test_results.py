"""The other forms of each tool's results, and plain tables that could mislead."""

import zipfile

import pytest

from tests.support.formats import FOLDER, archived, case, figures, loaded, passk, saved
from tests.support.recordings import invoke

PROMPTFOO = loaded("promptfoo.json")  # 4 tests, 2 prompts and 2 providers. One test ends in errors.


def test_promptfoo_has_a_task_for_each_test_prompt_and_provider(tmp_path):
    whole, lines = saved(tmp_path, PROMPTFOO), saved(tmp_path, *PROMPTFOO["results"]["results"], name="lines")
    assert figures(passk(whole)) == figures(passk(lines)) == (16, 0.375, 0.375)
    assert "Counted 8 runs with an error as failed." in passk(whole)["notes"]
    assert figures(passk(whole, "--where", "provider=big", "--where", "prompt=Convert: {{q}}")) == (
        4,
        0.5,
        0.5,
    )


def test_promptfoo_before_test_cases_were_saved(tmp_path):
    kept = ("provider", "prompt", "vars", "success", "gradingResult")
    results = [{name: each[name] for name in kept} for each in loaded("promptfoo")["results"]["results"]]
    assert figures(passk(saved(tmp_path, {"results": {"version": 2, "results": results}}))) == (
        3,
        0.667,
        0.667,
    )


def test_promptfoos_csv_says_that_it_cannot_tell_some_tests_apart():
    report = passk(FOLDER / "written" / "promptfoo.csv")
    assert (report["runs"], report["tasks"], report["files"][0]["format"]) == (32, 12, "promptfoo results")
    assert "A CSV has no assertions" in report["notes"][-1]


def test_promptfoos_older_csv_has_the_status_in_the_output(tmp_path):
    rows = ["item,[gpt] Bin {{item}}", "test,[PASS] (1.00) glass", "test,[PASS] glass", "box,[ERROR] 500"]
    (path := tmp_path / "old.csv").write_text("\n".join([*rows, 'box,"[PASS] a\n\nb"']))
    assert figures(passk(path)) == (2, 0.75, 0.5)


@pytest.mark.parametrize("compression", [93, zipfile.ZIP_DEFLATED])
def test_an_inspect_archive_leaves_out_errors_and_takes_the_headline_score(tmp_path, compression):
    report = passk(archived(tmp_path, loaded("inspect-eval-members.json"), compression))
    assert (figures(report), report["files"][0]["outcome_columns"]) == ((2, 0.5, 0.5), ["match"])
    assert report["notes"][0] == "Left out 2 runs with no score." and "includes" in report["notes"][1]


def test_a_cut_off_archive_is_refused(tmp_path):
    path = archived(tmp_path, loaded("inspect-eval-members.json"))
    path.write_bytes(path.read_bytes()[:-500])
    for command in (["passk"], ["analyze", "--dry-run"]):
        result = invoke(*command, path)
        assert result.exit_code == 2 and "cut off or damaged" in result.stderr


@pytest.mark.parametrize(
    ("right", "wrong", "options"),
    [
        ("C", "I", ["--success", "C"]),
        ("C", "P", []),
        (1.0, "N", []),
        (True, False, []),
        ({"a": 1, "b": 0}, {"a": 0, "b": 1}, []),
        ({"a": 0, "b": "C"}, {"a": 1, "b": "I"}, ["--outcome-column", "match.b"]),
        (9, 4, ["--success", 7]),
    ],
)
def test_inspects_kinds_of_score(tmp_path, right, wrong, options):
    log = loaded("inspect-ai")
    for score in (sample["scores"]["match"] for sample in log["samples"]):
        score["value"] = right if score["value"] == "C" else wrong
    assert figures(passk(saved(tmp_path, log), *options)) == (3, 0.5, 0.333)


def test_a_stated_figure_that_the_runs_do_not_give_is_told(tmp_path):
    report = passk(saved(tmp_path, loaded("terminal-bench") | {"accuracy": 0.75}))
    assert report["notes"][-1] == "The file's own accuracy is 0.750, and its runs give 0.500."


def test_logs_of_different_tasks_do_not_pool_their_ids(tmp_path):
    other = loaded("inspect-ai")
    other["eval"]["task"] = "dates"
    assert passk(case("inspect-ai"), saved(tmp_path, other))["tasks"] == 6


def test_terminal_benchs_trials_count_alike_however_they_are_saved(tmp_path):
    trials = loaded("terminal-bench")["results"][::-1]  # A null comes first.
    without_nulls = [{name: value for name, value in each.items() if value is not None} for each in trials]
    apart = [saved(tmp_path, trial, name=trial["id"]) for trial in trials]
    for files in ([saved(tmp_path, trials)], [saved(tmp_path, *without_nulls, name="lines")], apart):
        assert figures(passk(*files)) == (4, 0.5, 0.25)


def test_harbor_counts_a_trial_with_no_reward_as_failed(tmp_path):
    results = [None, {"rewards": {"reward": 1.0}}, {"rewards": {"reward": 1}}, {"rewards": {"reward": 1}}]
    trials = [
        {"task_name": task, "trial_name": f"{task}{at}", "task_id": {"path": task}, "verifier_result": result}
        for at, (task, result) in enumerate(zip("aabb", results, strict=True))
    ]
    assert figures(passk(saved(tmp_path, {"trial_results": trials}))) == (2, 0.75, 0.5)


def test_tau2_bench_leaves_out_only_infrastructure_errors(tmp_path):
    results = loaded("tau2-bench")
    won = results["simulations"][0]
    broken = won | {"reward_info": None, "messages": None, "termination_reason": "infrastructure_error"}
    unrewarded = won | {"reward_info": None, "termination_reason": "agent_error", "trial": 2}
    report = passk(saved(tmp_path, results | {"simulations": [broken | {"trial": 3}, won, unrewarded]}))
    assert (figures(report), len(report["notes"])) == ((1, 0.5, 0), 2)


RUNS = [{"task": task, "passed": won} for task, won in zip("aabb", (1, 1, 1, 0), strict=True)]
TRIALS = loaded("terminal-bench")["results"]


@pytest.mark.parametrize(
    ("document", "status", "expected"),
    [
        ({"results": [{"task": "a", "error": "boom"}, *RUNS]}, 0, (2, 0.75, 0.5)),
        ({"results": [None, *RUNS]}, 3, (2, 0.75, 0.5)),
        ([TRIALS[0], *RUNS], 3, (2, 0.75, 0.5)),
        ([RUNS[0], *TRIALS], 3, (4, 0.5, 0.25)),
        ([["a", 1], *RUNS], 3, (2, 0.75, 0.5)),
        ([None, *TRIALS], 3, (4, 0.5, 0.25)),
    ],
)
def test_an_odd_first_record_costs_only_itself(tmp_path, document, status, expected):
    assert figures(passk(saved(tmp_path, document), status=status)) == expected


def table(tmp_path, content):
    (path := tmp_path / "runs.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    "content",
    [
        "date,summary,passed\n2026-03-02,a,yes\n2026-03-03,a,yes\n2026-03-02,b,yes\n2026-03-03,b,no\n",
        "when,summary,passed\n2/3/26,a,passed\n3/3/26,a,passed\n2/3/26,b,passed\n3/3/26,b,failed\n",
        "summary,passed\na,passed\na,passed\nb,passed\nb,failed\n",
        "summary,model,latency,answer,ok\na,m,1,w,1\na,m,2,x,1\nb,m,1,y,1\nb,m,2,z,0\n",
    ],
)
def test_a_heading_is_no_run_and_a_date_is_no_task(tmp_path, content):
    report = passk(table(tmp_path, content))
    assert (figures(report), report["runs"], report["files"][0]["task_column"]) == (
        (2, 0.75, 0.5),
        4,
        "summary",
    )


@pytest.mark.parametrize(
    "content",
    [
        "date,result\n2026-03-02,yes\n2026-03-02,no\n",
        "Tag,result\n2 Mar 2026 09:00,yes\n2 Mar 2026 09:00,no\n",
        "team,request,result\nx,a,yes\nx,b,no\ny,c,no\ny,d,no\n",
        "model,result\nx,yes\nx,no\n",
    ],
)
def test_a_task_that_is_not_clear_is_asked_for(tmp_path, content):
    result = invoke("passk", table(tmp_path, content))
    assert result.exit_code == 2 and "Name it with --task-column" in result.stderr


def test_a_table_with_no_headings_says_so(tmp_path):
    assert passk(table(tmp_path, "a,pass\na,fail\n"))["notes"] == [
        "Found no headings, so counted line 1 as a run."
    ]


@pytest.mark.parametrize("damaged", [b"ord\xe9r", b"order\xe2", "ord\ufffdr".encode()])
def test_one_bad_byte_does_not_make_a_second_task(tmp_path, damaged):
    result = invoke("passk", table(tmp_path, b"task,ok\norder,1\norder,1\n" + damaged + b",0\n"))
    assert result.exit_code == 2 and "line 4" in result.stderr and "bad byte" in result.stderr


@pytest.mark.parametrize(
    ("command", "content", "looks", "reads"),
    [
        ("passk", case("jaeger").read_bytes(), "Jaeger traces, which `analyze` reads", "terminal-bench"),
        ("passk", case("saved-requests").read_bytes(), "saved requests, which `analyze` reads", "promptfoo"),
        ("passk", b"<?xml version='1.0'?><testsuite/>", "looks like XML", "promptfoo"),
        ("analyze", case("promptfoo").read_bytes(), "promptfoo results, which `passk` reads", "Jaeger"),
        ("analyze", b"a,b\n1,2\n" * 9, "looks like a table", "SWE-agent"),
        ("analyze", b"PAR1\x15\x04", "a Parquet file", "Phoenix"),
        ("analyze", b'{"events": [], "version": 2}', "an object with `events`, `version`", "Tempo"),
        (
            "score",
            case("swe-agent").read_bytes(),
            "SWE-agent trajectories, which `analyze` reads",
            "candidates",
        ),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_an_unknown_file_is_told_what_it_looks_like_and_what_is_read(
    tmp_path, command, content, looks, reads
):
    result = invoke(command, table(tmp_path, content))
    assert result.exit_code == 2 and result.stderr.count(looks) == 1 and reads in result.stderr


def test_a_damaged_sample_of_an_archive_costs_only_itself(tmp_path):
    members = {"samples/first.json": "DAMAGED"} | loaded("inspect-eval-members.json")
    path = archived(tmp_path, members, zipfile.ZIP_STORED)
    path.write_bytes(path.read_bytes().replace(b"DAMAGED", b"damaged"))
    assert figures(passk(path, status=3)) == (2, 0.5, 0.5)
    result = invoke("analyze", path, "--dry-run")
    assert "first.json is damaged" in result.stderr and result.stdout.startswith("4 runs, 8 steps")


def test_a_run_that_two_files_hold_counts_once(tmp_path):
    whole = loaded("terminal-bench")
    trials = [saved(tmp_path, trial, name=str(at)) for at, trial in enumerate(whole["results"])]
    report = passk(case("terminal-bench"), *trials)
    assert (report["runs"], figures(report)) == (8, (4, 0.5, 0.25))
    again = [trial | {"id": trial["id"] + "2"} for trial in whole["results"]]
    assert passk(case("terminal-bench"), saved(tmp_path, again))["runs"] == 16


def test_terminal_benchs_summary_marks_trials_that_have_few_fields(tmp_path):
    whole = loaded("terminal-bench")
    whole["results"] = [
        {name: each[name] for name in ("task_id", "is_resolved")} for each in whole["results"]
    ]
    assert figures(passk(saved(tmp_path, whole))) == (4, 0.5, 0.25)


def test_two_agents_on_one_model_are_not_pooled_in_silence(tmp_path):
    rows = [{"task": "t", "passed": True, "model": "m", "agent": agent} for agent in "ab"]
    assert "Pooled 2 values of agent" in passk(saved(tmp_path, *rows))["notes"][0]
