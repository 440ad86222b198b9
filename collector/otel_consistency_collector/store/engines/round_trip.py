"""Runs several statements on PostgreSQL in one round trip, with libpq's pipeline mode.

psycopg's own pipeline sends a Flush after its Sync. That pins a connection of PgBouncer to an idle client,
and stops the server from timing an idle transaction.
"""

import selectors
from collections.abc import Iterator, Sequence

import psycopg
from psycopg import pq
from psycopg.adapt import PyFormat, Transformer
from psycopg.pq.abc import PGconn, PGresult

from .base import Row


def run(
    connection: psycopg.Connection[Row], statements: Sequence[tuple[str, Sequence[object]]]
) -> list[PGresult]:
    """Return each statement's result, or raise the first error. Parameters are marked `$1` and so on."""
    adapt, libpq, messages = Transformer(connection), connection.pgconn, []
    for sql, parameters in statements:
        values = adapt.dump_sequence(parameters, [PyFormat.AUTO] * len(parameters))
        messages.append((sql.encode(), values, adapt.types, adapt.formats))
    try:
        libpq.enter_pipeline_mode()
        for message in messages:
            libpq.send_query_params(*message)
        libpq.pipeline_sync()
        results = list(_results(libpq))
        libpq.exit_pipeline_mode()
    except BaseException:
        connection.close()  # Results may still be on their way.
        raise
    for result in results:
        if result.status == pq.ExecStatus.FATAL_ERROR:
            raise _error(result)
    return results


def rows(connection: psycopg.Connection[Row], result: PGresult) -> list[Row]:
    if not result.ntuples:
        return []
    adapt = Transformer(connection)
    adapt.set_pgresult(result)
    return adapt.load_rows(0, result.ntuples, tuple)


def _results(libpq: PGconn) -> Iterator[PGresult]:
    with selectors.DefaultSelector() as selector:
        selector.register(libpq.socket, selectors.EVENT_READ)
        while libpq.status == pq.ConnStatus.OK:
            # The server may answer the first statements before it takes the last.
            while (unsent := libpq.flush()) or libpq.is_busy():
                selector.modify(libpq.socket, selectors.EVENT_READ | selectors.EVENT_WRITE * unsent)
                selector.select()
                libpq.consume_input()
            if (result := libpq.get_result()) is None:  # Between two statements.
                continue
            if result.status == pq.ExecStatus.PIPELINE_SYNC:
                return
            if result.error_field(pq.DiagnosticField.SEVERITY_NONLOCALIZED) in (b"FATAL", b"PANIC"):
                raise psycopg.OperationalError(_message(result))  # The server is closing the connection.
            yield result
    raise psycopg.OperationalError("the connection was lost")


def _error(result: PGresult) -> psycopg.Error:
    try:
        kind = psycopg.errors.lookup((result.error_field(pq.DiagnosticField.SQLSTATE) or b"").decode())
    except KeyError:  # One of libpq's own, or a pooler's.
        kind = psycopg.OperationalError
    return kind(_message(result))


def _message(result: PGresult) -> str:
    """Leave out the details, which may quote a row."""
    return (result.error_field(pq.DiagnosticField.MESSAGE_PRIMARY) or result.error_message).decode(
        errors="replace"
    )
