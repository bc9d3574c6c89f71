"""Reaching into a running studio's database from outside it."""

import sqlite3
from contextlib import closing

from tests.studio import wait_until

SETTINGS = "tests.jobs.errands.settings"


def sql(studio, statement, *values):
    with closing(sqlite3.connect(studio.home / "studio.sqlite3", timeout=20, isolation_level=None)) as database:
        database.row_factory = sqlite3.Row
        return database.execute(statement, values).fetchall()


def insert_job(studio, kind, title="Errand", queue="cpu", params="{}"):
    """Add a queued job to project 1 with no message for it, as if the studio had died before sending one."""
    sql(studio, "INSERT OR IGNORE INTO projects_project (id, name, created) VALUES (1, 'Pilot', datetime())")
    [row] = sql(
        studio,
        "INSERT INTO jobs_job (project_id, kind, title, queue, params, created, changed, state, attempt, crashes,"
        " worker, done, total, note, result, error, output_name)"
        " VALUES (1, ?, ?, ?, ?, datetime(), datetime('now', '-2 seconds'), 'queued', 0, 0, '', 0, 0, '', '{}', '', '')"
        " RETURNING id",
        *(kind, title, queue, params),
    )
    return row["id"]


def wait_for_job(studio, job_id, **expected):
    def matching():
        [row] = sql(studio, "SELECT * FROM jobs_job WHERE id = ?", job_id)
        return all(row[column] == value for column, value in expected.items()) and row

    return wait_until(matching, f"job {job_id} to have {expected}")
