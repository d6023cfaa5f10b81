import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select, update

from engagecut.errors import NotFound
from engagecut.jobs import claims
from engagecut.jobs.queue import cancel, latest_job, owned_job, submit
from engagecut.jobs.sweep import sweep
from engagecut.store.tables.jobs import jobs, uploads
from engagecut.store.uploads import begin_upload, finish_upload


def test_several_runners_take_each_job_once(db, owner):
    with db.begin() as connection:
        submitted = [submit(connection, owner, "scripted", {}) for _ in range(60)]

    def drain(_):
        taken = []
        while True:
            with db.begin() as connection:
                if not (next_one := claims.claim_next(connection, any_length=True)):
                    return taken
            taken.append(next_one[1].id)

    with ThreadPoolExecutor(4) as pool:
        assert sorted(job_id for part in pool.map(drain, range(4)) for job_id in part) == sorted(submitted)


def test_twins_merge_while_waiting_and_never_run_together(db, owner):
    with db.begin() as connection:
        first = submit(connection, owner, "scripted", {"viewers": 1}, key="a")
        assert submit(connection, owner, "scripted", {"viewers": 2}, key="a") == first
        claim, job = claims.claim_next(connection, any_length=True)
        assert job.params == {"viewers": 2}

        second = submit(connection, owner, "scripted", {"viewers": 3}, key="a")
        assert latest_job(connection, owner, "scripted").id == second != first
        assert claims.claim_next(connection, any_length=True) is None
        claims.finish(connection, claim, {})
        assert claims.claim_next(connection, any_length=True)[1].id == second


def test_an_attempt_that_was_given_up_cannot_write(db, owner):
    with db.begin() as connection:
        job_id = submit(connection, owner, "scripted", {})
        stale, _ = claims.claim_next(connection, any_length=True)
        claims.retry_abandoned(connection)
        assert claims.held(connection, [stale]) == {stale}

        connection.execute(update(jobs).values(alive_at=0))
        claims.retry_abandoned(connection)
        claims.claim_next(connection, any_length=True)
        claims.finish(connection, stale, {"from": "stale"})
        assert owned_job(connection, owner, job_id).state == "running"


def test_only_the_owner_sees_or_cancels_a_job(db, owner):
    with db.begin() as connection:
        job_id = submit(connection, owner, "scripted", {})
        cancel(connection, "0" * 32, job_id)
        assert owned_job(connection, owner, job_id).state == "waiting"
        with pytest.raises(NotFound):
            owned_job(connection, "0" * 32, job_id)


def test_the_sweep_spares_what_is_new_or_in_use(settings, db, owner):
    with db.begin() as connection:
        old_job, waiting = (submit(connection, owner, "scripted", {}) for _ in range(2))
        connection.execute(
            update(jobs).filter_by(id=old_job).values(state="done", ended_at=time.time() - 8 * 86400)
        )
        old, new = (begin_upload(connection, settings, owner, "a.mp4") for _ in range(2))
        finish_upload(connection, old.id, 1)
        connection.execute(update(uploads).filter_by(id=old.id).values(created_at=time.time() - 25 * 3600))
    folders = [settings.folder("jobs", name) for name in (old_job, waiting, "erased")]
    folders += [old.path.parent, new.path.parent]
    for folder in folders:
        folder.mkdir(parents=True)

    sweep(db, settings)
    assert [folder.exists() for folder in folders] == [False, True, False, True, True]
    with db.begin() as connection:
        cancel(connection, owner, waiting)
    sweep(db, settings)
    assert not old.path.parent.exists()
    with db.connect() as connection:
        assert connection.scalars(select(uploads.c.id)).all() == [new.id]
