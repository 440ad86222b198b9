import gzip
import json

import pytest
from click.testing import CliRunner

from otel_consistency_collector.cli.root import root
from tests.support import needs

RUNS = [("a", 1), ("a", 1), ("a", 1), ("b", 1), ("b", 0), ("b", 1), ("c", 0), ("c", 0), ("c", 0)]
TRIALS = {"a": [1, 1, 1], "b": [1, 0, 1], "c": [0, 0, 0]}
RECORDS = [{"task_id": task, "reward": float(won)} for task, won in RUNS]
EXPECTED = {"k": 2, "tasks": 3, "mean_at_k": 5 / 9, "pass_hat_k": 4 / 9, "pass_at_k": 2 / 3, "gap": 1 / 9}


def rows(layout, words=("0", "1")):
    return "".join(
        layout.format(task=task, won=words[won], trial=index % 3, index=index) + "\n"
        for index, (task, won) in enumerate(RUNS)
    )


PLAIN = "task,outcome\n" + rows("{task},{won}")


@pytest.fixture
def passk(tmp_path):
    def run(content, *arguments):
        path = tmp_path / "results"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return CliRunner().invoke(root, ["passk", str(path), *map(str, arguments)], catch_exceptions=False)

    return run


def figures(result, status=0):
    assert result.exit_code == status, result.output
    document = json.loads(result.stdout)
    return pytest.approx({name: document[name] for name in EXPECTED})


FORMS = {
    "plain": PLAIN,
    "padded with NUL": PLAIN.replace("1\n", "1\0\n") + "\0" * 9,
    "gzip": gzip.compress(PLAIN.encode()),
    "Excel's Unicode text": PLAIN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "words": "Task ID,Result\n" + rows("{task}, {won} ", ("Fail", "PASS")),
    "decimal commas": "sep=;\ntask;reward\n" + rows("{task};{won}", ("0,0", "1,0")),
    "percent": "task,score\n" + rows("{task},{won}", ("40%", "100%")),
    "title, blanks and total": "Results, by task\n\n,\ntask;success\n"
    + rows("{task};{won}")
    + ";\nTotal;5\n",
    "padded title": "Task,,\nRun on,Monday,\ntask,trial,passed\n" + rows("{task},{trial},{won}"),
    "row numbers": "Nightly\n,task,success\n" + rows("{index},{task},{won}"),
    "one seed": "task,seed,outcome\n" + rows("{task},7,{won}"),
    "unknown task heading": "ticket,success\n" + rows("{task},{won}"),
    "joined files": PLAIN.replace("c,0", "task,outcome\nc,0", 1),
    "no headings": rows("{task},{won}", ("fail", "pass")),
    "German": "Aufgabe;Ergebnis\n" + rows("{task};{won}", ("FALSCH", "WAHR")),
    "Markdown": "| task | ok |\n|---|:-:|\n" + rows("| {task} | {won} |", ("❌", "✅")),
    "spaces": "task   passed\n" + rows("{task}   {won}"),
    "row ids and a status": "id,task,status,correct\n" + rows("{index},{task},ok,{won}"),
    "long cell": "task,outcome,log\n" + rows("{task},{won}," + '"x,\n' + "y" * 200_000 + '"'),
    "copied rows": "task,trial,outcome\n" + rows("{task},{trial},{won}") * 2,
    "blank outcomes": PLAIN + "a,\nb,N/A\nd,skipped\n",
    "wide": "task,Trial 1,Trial 2,Trial 3,Trial 4,pass@1\na,1,1,1,,1\nb,1,0,,1,0.7\nc,0,0,0,,0\n",
    "wide with a verdict": "task,run1,run2,run3,passed\na,1,1,1,1\nb,1,0,1,0\nc,0,0,0,0\n",
    "counts": "task,successes,trials\na,3,3\nb,2,3\nc,0,3\n",
    "JSON": json.dumps(RECORDS, indent=2),
    "JSON lines": "\n".join(map(json.dumps, RECORDS)),
    "pasted": f"// results\n```json\n{json.dumps(RECORDS)}\n```\n",
    "wrapped": json.dumps({"model": "m", "tags": ["x"], "output": {"results": RECORDS}}),
    "nested": json.dumps(
        {
            "tasks": [{"id": task} for task in "abcdefghijkl"],
            "simulations": [{"task_id": task, "reward_info": {"reward": won}} for task, won in RUNS],
        }
    ),
    "lists by task": json.dumps(TRIALS),
    "runs by task": json.dumps({task: [{"passed": w} for w in wins] for task, wins in TRIALS.items()}),
    "a list in each record": json.dumps([{"task": task, "rewards": wins} for task, wins in TRIALS.items()]),
    "arrays": json.dumps([("task", "success"), *RUNS]),
    "columns": json.dumps({"task": [task for task, _ in RUNS], "success": [won for _, won in RUNS]}),
    "pandas": json.dumps({name: dict(enumerate(each[name] for each in RECORDS)) for name in RECORDS[0]}),
}


@pytest.mark.slow
@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_one_table_gives_the_same_figures(passk, form):
    assert figures(passk(FORMS[form], "--k", 2, "--json")) == EXPECTED


@pytest.mark.parametrize(
    ("content", "arguments"),
    [
        ("task,score\n" + rows("{task},{won}", ("6", "7.5")), ["--success", 7]),
        ("task,status\n" + rows("{task},{won}", ("stuck", "Done")), ["--success", "done"]),
        ("task,passed,score\n" + rows("{task},true,{won}", ("60", "90")), ["--success", 80]),
        ("task,exit\n" + rows("{task},{won}", ("2", "0")), ["--outcome-column", "exit", "--success", 0]),
        ("x,y,z\n" + rows("{task},{won},1"), ["--task-column", "X", "--outcome-column", "y"]),
        ("model,task,ok\n" + rows("new,{task},{won}") + rows("old,{task},0"), ["--where", "model=new"]),
    ],
)
def test_options_settle_what_the_file_leaves_open(passk, content, arguments):
    assert figures(passk(content, "--k", 2, "--json", *arguments)) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("task,outcome\n", "no rows"),
        ("task,outcome\na,\n", "no row has both"),
        ("task,seconds\na,3\na,4\n", "--outcome-column"),
        ("task,failed\na,1\na,0\n", "--outcome-column"),
        ("x,y,outcome\na,c,1\na,d,0\nb,c,1\n", "--task-column"),
        (PLAIN + "a,maybe\n", "line 11: 'maybe'"),
        ("task,score\na,1\na,7\n", "--success"),
        ("task,reward,status\na,5,ok\na,3,ok\n", "--success"),
        ("task,passed,correct\na,1,1\na,1,0\n", "differ at line 3"),
        ("task,reward\na,0,5\na,1,0\n", "line 2 has more cells"),
        ('task,outcome,note\na,1,\na,1,"open\nb,0,\nb,0,\n', "line 3: a quote"),
        ("task,successes,trials\na,4,3\n", "whole number"),
        ("task,outcome\na,1\nb,1\n", "the most that any has is 1"),
        ('{"task": "a", "outcome": tru', "line 1"),
        (b"PK\x03\x04", "Save the table as CSV"),
    ],
)
def test_a_file_that_is_unclear_is_refused_with_the_reason(passk, content, message):
    result = passk(content, "--k", 2, "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("content", "pass_hat_k", "note"),
    [
        ("task,reward\na,0.99\na,1\n", 0, "1 run with partial credit"),
        ("task,reward\na,1\na,1\nb,0\n", 1, "leaves out 1 task with fewer than 2 runs"),
        ("task,reward\na,1\na,\na,1\n", 1, "1 run with no outcome"),
        ("task,trial,reward\na,0,1\na,1,1\na,1,0\n", 1 / 3, "same task and trial"),
        ("task,model,reward\na,new,1\na,old,0\n", 0, "--where 'model=new'"),
    ],
)
def test_each_choice_that_changes_the_figure_is_told(passk, content, pass_hat_k, note):
    result = passk(content, "--k", 2, "--json")
    assert json.loads(result.stdout)["pass_hat_k"] == pytest.approx(pass_hat_k)
    assert note in result.stderr


@pytest.mark.parametrize("content", [FORMS["JSON lines"] + '\n{"task_id": "a", "rew', PLAIN + ",1\nc,\n"])
def test_a_bad_record_costs_only_itself_and_sets_the_status(passk, content):
    assert figures(passk(content, "--k", 2, "--json"), status=3) == EXPECTED


@pytest.mark.parametrize(
    ("words", "arguments", "message"),
    [
        (("70%", "90%"), ["--success", 80], "Write it as they are written"),
        (("70", "90"), ["--success", "80%"], "Write it as they are written"),
        (("FAIL", "PASS"), ["--success", "passed"], "no outcome is 'passed'"),
        (("-1", "1"), ["--success", 0], "passes 0 alone"),
        (("0", "1"), ["--where", "task=a", "--where", "task=b"], "each column once"),
    ],
)
def test_an_option_that_cannot_be_meant_is_refused(passk, words, arguments, message):
    result = passk("task,score\n" + rows("{task},{won}", words), *arguments)
    assert result.exit_code == 2 and message in result.stderr


@pytest.mark.parametrize(
    ("content", "arguments", "note"),
    [
        ("task,score\na,70\na,90\n", ["--success", 0.8], "Every score reaches"),
        ("task,hallucinated\na,no\na,yes\n", [], "Took 'hallucinated' for the outcome"),
        ("domain,task,reward\nx,1,1\ny,1,0\n", [], "Pooled 2 values of domain"),
        ("task,reward,error\na,1,\na,,Timeout\n", [], "An error is recorded for 1"),
    ],
)
def test_a_likely_misreading_is_told(passk, content, arguments, note):
    assert note in passk(content, *arguments).stderr


def test_an_exit_code_is_not_guessed_to_be_the_outcome(passk):
    assert "--outcome-column" in passk("task,exit_code\na,0\na,1\n").stderr


def test_a_file_named_twice_counts_once_and_a_second_file_is_told(passk, tmp_path):
    once = passk(PLAIN, tmp_path / "." / "results", "--k", 2, "--json")
    assert (figures(once), once.stderr) == (EXPECTED, "")
    (tmp_path / "more").write_text(PLAIN)
    assert "Pooled the runs of 3 tasks" in passk(PLAIN, tmp_path / "more").stderr


def test_live_retries_are_taken_in_the_order_of_their_trials(passk):
    content = "task,attempt,ok\na,2,1\na,1,0\nb,1,1\nb,2,1\nc,1,1\nd,1,1\n"
    assert json.loads(passk(content, "--live", "--json").stdout)["pass_hat_k"] == 0.75


def test_it_prints_a_table_and_draws_the_chart(passk, tmp_path):
    result = passk(PLAIN, "--chart", tmp_path / "chart.svg")
    assert "9 runs of 3 tasks" in result.stdout and "44.4%" in result.stdout
    assert "Pass^k: 56% at k=1, 44% at k=2, 33% at k=3" in (tmp_path / "chart.svg").read_text()


def test_a_pasted_table_keeps_its_tasks_and_counts(passk):
    pasted = "```\ntask;ok;steps\ncafé 1;1;1,200\ncafe\u0301\xa01;1;1.200\ncafé 1;1;6.000\n```\n"
    document = json.loads(passk(pasted, "--json").stdout)
    assert (document["k"], document["reliability"]["steps_per_run"], document["notes"]) == (3, 802, [])


def test_a_transcript_gives_steps_and_recovery(passk):
    call = {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "pay", "arguments": "{}"}}]}
    error = {"role": "tool", "tool_call_id": "1", "name": "pay", "content": "Error: no such card"}
    records = [{"task_id": 0, "reward": 0.0, "traj": traj} for traj in ([call, error, call], [call])]
    report = json.loads(passk(json.dumps(records), "--json").stdout)["reliability"]
    assert report["steps_per_run"] == 1.5 and report["recovery"]["repeated"]["value"] == 1
    assert (report["failures"]["silent"], report["failures"]["loud"]) == (1, 1)


@pytest.mark.slow
@pytest.mark.parametrize(("k", "published"), [(1, 0.420), (2, 0.273), (3, 0.220), (4, 0.200)])
def test_tau_bench_gives_its_published_figures(passk, k, published):
    content = needs.shared("data/tau-bench-airline/gpt-4o-airline.json.gz").read_bytes()
    document = json.loads(passk(content, "--k", k, "--json").stdout)
    assert (round(document["pass_hat_k"], 3), document["tasks"]) == (published, 50)
