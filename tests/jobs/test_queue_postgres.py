"""The queue's tests again, on PostgreSQL."""

from tests.clinic import test_postgres
from tests.jobs import test_queue

database_url = test_postgres.database_url
settings = test_postgres.settings

test_once = test_queue.test_several_runners_take_each_job_once
test_twins = test_queue.test_twins_merge_while_waiting_and_never_run_together
test_given_up = test_queue.test_an_attempt_that_was_given_up_cannot_write
test_sweep = test_queue.test_the_sweep_spares_what_is_new_or_in_use
