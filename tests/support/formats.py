"""The files in other tools' formats, and ways to read them."""

import json
from pathlib import Path

from backports.zstd import zipfile

from otel_consistency_collector.offline.readers.runs import read_runs
from otel_consistency_collector.settings import Settings
from tests.support.recordings import invoke

FOLDER = Path(__file__).parents[1] / "offline" / "formats"
SETTINGS = Settings()


def case(name):
    (path,) = (FOLDER / "cases" / name).iterdir()
    return path


def loaded(name):
    """A case, or with its ending a file of `written/`."""
    return json.loads((FOLDER / "written" / name if "." in name else case(name)).read_text("utf-8"))


def saved(folder, *records, name="file"):
    (path := folder / name).write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def archived(folder, members, compression=zipfile.ZIP_ZSTANDARD):
    with zipfile.ZipFile(path := folder / "log.eval", "w", compression) as archive:
        for name, member in members.items():
            archive.writestr(name, json.dumps(member))
    return path


def passk(*arguments, status=0):
    result = invoke("passk", *arguments, "--k", 2, "--json")
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


def figures(report):
    return report["tasks"], round(report["mean_at_k"], 3), round(report["pass_hat_k"], 3)


def read(*given):
    """The recording of files or of records, which must hold no bad one."""
    paths = [each for each in given if isinstance(each, Path)]
    recording = read_runs(paths, [each for each in given if each not in paths], SETTINGS)
    assert recording.problems == ()
    return recording


def bodies(recording):
    return [step.request.body for run in recording.runs for step in run.steps]
