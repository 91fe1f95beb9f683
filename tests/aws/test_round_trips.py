"""The promises about what hot requests ask of DynamoDB."""

import pytest


@pytest.fixture
def used(hot_requests):
    return {name: usage for name, (_, usage) in hot_requests[1].items()}


def test_an_empty_poll_makes_at_most_two_reads_and_no_write(used):
    assert used["empty poll"].reads <= 2
    assert used["empty poll"].writes == 0
    assert used["empty poll that records presence"].writes == 1


def test_a_start_makes_one_commit(used):
    assert used["start"].writes == 1


def test_ingest_only_queues(used):
    assert (used["ingest an error"].writes, used["ingest an error"].operations["SendMessage"]) == (0, 1)
