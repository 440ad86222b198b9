"""Runs from a table of tasks and outcomes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from ....files import OnProgress, Problem, Source, UserFile
from ....model import InputError, RunRecord
from ....reports.terminal import counted, printable
from ..damaged_names import damaged_name
from . import cells
from .columns import Columns, find_columns, heading_called, is_guess, named
from .pass_mark import checked_mark
from .rows import MAX_ROWS, Row, Table, kept
from .tables import table_of

_STEPS = ["steps", "numsteps", "nsteps", "stepcount"]
_ERROR = ["error", "haderror", "exception"]
_SYSTEMS = (["model", "modelname"], ["agent", "agentname"], ["variant"])
_SUITE = ["domain", "env", "environment", "dataset", "suite", "benchmark", "split"]
_ROUNDING = 1e-3  # Of a stated figure.


@dataclass(frozen=True, slots=True)
class Layout:
    """What the user has said about the table. The rest is found."""

    task: str | None = None
    outcomes: tuple[str, ...] = ()
    success: str | None = None
    where: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Outcomes:
    file: str
    format: str
    rule: str  # Its tool's, for errored and null runs.
    runs: list[RunRecord]  # In the file's order, or that of its trial numbers.
    columns: Columns
    notes: list[str]  # Each choice that changed the figures.
    problems: list[Problem]
    identities: list[int | None]  # For each run, where its tool gave it an id: equal for a copy of it.


def read_outcomes(
    path: Source, layout: Layout, encoding: str | None = None, on_progress: OnProgress | None = None
) -> Outcomes:
    with UserFile(path, encoding, on_progress=on_progress) as file:
        try:
            table = table_of(file, [name for name in (layout.task, *layout.outcomes) if name])
            outcomes = _Reader(file, _filtered(table, layout.where), layout).read()
        except InputError as error:
            raise InputError(f"{printable(file.name)}: {error}") from None
    return replace(outcomes, notes=file.notices + outcomes.notes)


def distinct_runs(tables: Sequence[Outcomes]) -> list[list[RunRecord]]:
    """Each file's runs that no earlier file has. A tool may save a run both alone and among all."""
    seen: set[int | None] = set()
    found = []
    for table in tables:
        found.append([run for run, own in zip(table.runs, table.identities, strict=True) if own not in seen])
        seen |= set(table.identities) - {None}
    return found


def _filtered(table: Table, where: Mapping[str, str]) -> Table:
    for name, value in where.items():
        heading = heading_called(table, name)
        table = replace(table, rows=[row for row in table.rows if row.cells.get(heading) == kept(value)])
        if not table.rows:
            raise InputError(f"no row has {printable(value)!r} as its {printable(name)}. Correct --where.")
    return table


class _Reader:
    def __init__(self, file: UserFile, table: Table, layout: Layout) -> None:
        self._file, self._table, self._success = file, table, layout.success
        self._columns = find_columns(table, layout.task, layout.outcomes, layout.success)
        self._steps, self._error = named(table, _STEPS), named(table, _ERROR)
        self._groups = [named(table, [by]) for by in ("tier", "scenario")]
        self._notes = list(table.notes)
        own = table.results
        # The tool's own figure and notes hold only for its own reading of the file.
        self._own = own if own and self._columns.outcomes == [own.outcome] else None
        self._is_as_stated = self._own and layout == replace(Layout(), outcomes=layout.outcomes)
        is_by_word = layout.success is not None and cells.number(layout.success) is None
        self._suite = f"{own.suite}/" if own and own.suite else ""
        self._words = own.words if own and not is_by_word else {}
        if not (own or layout.outcomes) and layout.success is None and is_guess(self._columns):
            self._notes.append(
                f"Took {printable(self._columns.outcomes[0])!r} for the outcome, with 1 or yes as success. "
                "If it is not, use --outcome-column or --success."
            )
        self._problems = list(table.problems)
        self._blank = self._blank_with_error = self._partial = 0

    def read(self) -> Outcomes:
        rows = self._table.rows if self._table.results else self._without_totals(self._table.rows)
        rows = self._without_copies(self._with_tasks(rows))
        self._check_names(rows)
        self._note_mixed_systems(rows)
        if self._success is not None and not self._columns.run_count:
            given = {self._cell(row, heading) for row in rows for heading in self._columns.outcomes}
            self._notes += checked_mark(self._success, {cell for cell in given if not cells.is_blank(cell)})
        runs: list[RunRecord] = []
        identities: list[int | None] = []
        for row in self._in_trial_order(rows):
            for won in self._outcomes(row):
                runs.append(self._run(row, won, len(runs)))
                identities.append(self._identity(row))
            if len(runs) > MAX_ROWS:
                raise InputError(f"it has over {MAX_ROWS:,} runs. Keep fewer of them.")
        if not runs and not self._table.results:
            raise InputError(
                f"no row has both a task in {printable(self._columns.task)!r} and an outcome in "
                f"{printable(self._columns.outcomes[0])!r}. Check --task-column and --outcome-column."
            )
        if self._blank:
            self._notes.append(f"Left out {counted(self._blank, 'run')} with no outcome.")
        if self._blank_with_error:
            self._notes.append(
                f"An error is recorded for {self._blank_with_error:,} of them. If they failed, write that "
                "as their outcome: leaving them out raises every figure."
            )
        if self._partial:
            self._notes.append(
                f"Counted {counted(self._partial, 'run')} with partial credit as failed. "
                "Set a pass mark with --success."
            )
        self._note_tools_rule(rows, runs)
        name, rule = self._file.name, self._table.results.rule if self._table.results else ""
        return Outcomes(
            name, self._table.format, rule, runs, self._columns, self._notes, self._problems, identities
        )

    def _note_tools_rule(self, rows: list[Row], runs: list[RunRecord]) -> None:
        if not self._own:
            return
        ruled = Counter(row.note for row in rows if row.note)
        self._notes += [note.format(counted(count, "run")) for note, count in ruled.items()]
        self._notes += self._own.notes
        if self._own.if_uneven and len(set(Counter(run.task_id for run in runs).values())) > 1:
            self._notes.append(self._own.if_uneven)
        if runs and self._is_as_stated and (stated := self._own.stated):
            groups = defaultdict(list)
            for run in runs:
                groups[run.task_id if stated.by_task else ""].append(bool(run.outcome))
            found = fmean(map(fmean, groups.values()))
            verdict = "agree" if abs(found - stated.value) < _ROUNDING else f"give {found:.3f}"
            self._notes.append(f"The file's own {stated.name} is {stated.value:.3f}, and its runs {verdict}.")

    def _check_names(self, rows: list[Row]) -> None:
        if found := damaged_name(Counter(map(self._task, rows)), self._file.encoding_is_guessed):
            place = next(row.place for row in rows if self._task(row) == found[0])
            damaged, sound = (repr(printable(name, 60)) for name in found)
            fix = "Correct it" + ", or give `--encoding cp1252`" * self._file.encoding_is_guessed
            raise InputError(f"{place}: the task {damaged} looks like {sound} with a bad byte. {fix}.")

    def _identity(self, row: Row) -> int | None:
        if not (self._own and self._own.has_run_ids and row.cells.get("id")):
            return None
        return hash((frozenset(row.cells.items()), row.digest))

    def _cell(self, row: Row, heading: str) -> str:
        cell = row.cells.get(heading, "")
        return self._words.get(cell, cell)

    def _task(self, row: Row) -> str:
        return row.cells.get(self._columns.task, "")

    def _without_totals(self, rows: list[Row]) -> list[Row]:
        runs, end = Counter(map(self._task, rows)), len(rows)
        while end > 1:
            row = rows[end - 1]
            label = self._task(row) or next(filter(None, row.cells.values()), "")
            if cells.name_of(label) not in cells.TOTAL or runs[label] > 1:
                break
            self._notes.append(f"Left out {row.place}, which sums up the others.")
            end -= 1
        return rows[:end]

    def _with_tasks(self, rows: list[Row]) -> list[Row]:
        for row in rows:
            if not self._task(row) and any(row.cells.get(heading) for heading in self._columns.outcomes):
                cause = f"{row.place} has an outcome but no task. Fill it in, also where cells were merged."
                self._problems.append(Problem(self._file.name, 0, cause))
        return list(filter(self._task, rows))

    def _without_copies(self, rows: list[Row]) -> list[Row]:
        """Drops the rows that a trial column shows to be the same run twice. Other equal rows are repeats."""
        trial = self._columns.trial
        if not trial or len(set(self._table.column(trial))) == 1:  # Such as one seed for all runs.
            return rows
        first: dict[tuple[str, str | int], Row] = {}
        for index, row in enumerate(rows):
            earlier = first.setdefault((self._task(row), row.cells.get(trial) or index), row)
            if (earlier.cells, earlier.digest) != (row.cells, row.digest):
                self._notes.append(
                    f"Counted every row as a run, though {earlier.place} and {row.place} have the same task "
                    f"and {printable(trial)}. To keep some rows only, use --where."
                )
                return rows
        if copies := len(rows) - len(first):
            self._notes.append(f"Left out {counted(copies, 'row')} that only copied another.")
        return list(first.values())

    def _note_mixed_systems(self, rows: list[Row]) -> None:
        suite = named(self._table, _SUITE)
        if suite and len({(self._task(row), row.cells.get(suite)) for row in rows}) == len(
            set(map(self._task, rows))
        ):
            suite = None  # Each task is in one suite, so no two were taken for one.
        apart = self._table.results.apart if self._table.results else ()
        systems = [*(named(self._table, names) for names in _SYSTEMS), suite]
        headings: Sequence[str | None] = apart or systems
        for heading in filter(None, headings):
            if len(values := sorted({row.cells.get(heading, "") for row in rows} - {""})) < 2:
                continue
            example = printable(f"{heading}={values[0]}", 80)
            pooled = (
                f"Pooled {len(values):,} values of {printable(heading)}"
                + ", each with its own tasks" * bool(apart)
            )
            self._notes.append(f"{pooled}. For one, use --where {example!r}.")

    def _in_trial_order(self, rows: list[Row]) -> list[Row]:
        trial = self._columns.trial
        return sorted(rows, key=lambda row: cells.number(row.cells.get(trial, "")) or 0) if trial else rows

    def _outcomes(self, row: Row) -> Iterator[bool]:
        if self._columns.run_count:
            yield from self._counted(row, self._columns.outcomes[0], self._columns.run_count)
            return
        wide = len(self._columns.outcomes) > 1
        for heading in self._columns.outcomes:
            cell = self._cell(row, heading)
            if cells.is_blank(cell):
                if self._own and row.note:  # Its tool's rule says why.
                    continue
                self._blank += heading in row.cells or not wide
                self._blank_with_error += not wide and self._had_error(row)
            elif (credit := cells.credit(cell, self._success)) is None:
                raise InputError(
                    f"{row.place}: {printable(cell, 60)!r} in {printable(heading)!r} is not an outcome. "
                    "Correct it, or give --success the word or the lowest score that means success."
                )
            else:
                self._partial += 0 < credit < 1
                yield credit == 1

    def _counted(self, row: Row, *headings: str) -> list[bool]:
        won, runs = (cells.count(row.cells.get(heading, "")) for heading in headings)
        if won is None or runs is None or won % 1 or runs % 1 or not 0 <= won <= runs <= MAX_ROWS:
            successes, total = (repr(printable(heading)) for heading in headings)
            raise InputError(
                f"{row.place}: {successes} must be a whole number from 0 to {total}. Correct it."
            )
        return [True] * int(won) + [False] * int(runs - won)

    def _run(self, row: Row, won: bool, order: int) -> RunRecord:
        tier, scenario = (
            row.cells.get(heading, "") if heading and heading != self._columns.task else ""
            for heading in self._groups
        )
        steps = cells.count(row.cells.get(self._steps, "")) if self._steps else None
        seen = row.transcript or RunRecord(had_error=None)
        had_error = self._had_error(row) if self._error else None
        return replace(
            seen,
            task_id=self._suite + self._task(row),
            outcome=won,
            started=order,
            steps=int(min(max(steps or 0, 0), 1e6)) or seen.steps,
            tier=tier,
            scenario=scenario,
            had_error=bool(had_error or seen.had_error) if row.transcript else had_error,
        )

    def _had_error(self, row: Row) -> bool:
        error = row.cells.get(self._error, "") if self._error else ""
        return not cells.is_blank(error) and error.lower() not in ("false", "0", "0.0", "no")
