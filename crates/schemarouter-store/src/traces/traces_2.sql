-- Runs lie in the order in which they are listed, so that a filter reads one stretch of the file.
CREATE TABLE runs_in_order (
    id TEXT NOT NULL UNIQUE,
    started_at INTEGER NOT NULL,
    finished_at INTEGER,
    routes TEXT NOT NULL,
    event_count INTEGER NOT NULL,
    error TEXT NOT NULL,
    error_count INTEGER NOT NULL,
    PRIMARY KEY (started_at, id)
) STRICT, WITHOUT ROWID;

INSERT INTO runs_in_order SELECT *, error != 'null' FROM runs;
DROP TABLE runs;
ALTER TABLE runs_in_order RENAME TO runs;

-- The measurements of each `call_finished` event, apart from its payloads. `error` is JSON.
CREATE TABLE calls (
    at INTEGER NOT NULL,
    run TEXT NOT NULL,
    sequence INTEGER NOT NULL,
    route TEXT NOT NULL,
    was_sent INTEGER NOT NULL,
    microseconds INTEGER NOT NULL,
    response_bytes INTEGER NOT NULL,
    result_bytes INTEGER NOT NULL,
    error TEXT NOT NULL,
    PRIMARY KEY (at, run, sequence)
) STRICT, WITHOUT ROWID;

INSERT INTO calls
SELECT at, run, sequence,
       event ->> '$.call_finished.route',
       event ->> '$.call_finished.outcome' != 'not_sent',
       event ->> '$.call_finished.microseconds',
       event ->> '$.call_finished.response_bytes',
       event ->> '$.call_finished.result_bytes',
       coalesce(event -> '$.call_finished.error', 'null')
FROM events WHERE event LIKE '{"call_finished"%';
