-- Stored format 2: one table of jobs, and one of events. A released migration is never edited.

-- Every transaction of the first release that acts as a user reads this column, and every delivery writes one that is
-- dropped below. So a process of it that is still running fails, and defers its mail, where it would do damage.
ALTER TABLE users RENAME COLUMN disabled TO is_disabled;
ALTER TABLE users ADD COLUMN digest_fault TEXT; -- what the relay said when it last refused their digest

-- Events

CREATE TABLE events (
    case_id TEXT NOT NULL REFERENCES cases,
    seq INTEGER NOT NULL, -- the order of a case's events, from 1
    kind TEXT NOT NULL,
    at INTEGER NOT NULL,
    actor_id TEXT, -- a user or a Butler; NULL for the Node and for mail
    cause_id TEXT, -- the run or the message that led to it
    about_id TEXT, -- a message, a send, or the principal who was assigned
    turn TEXT, -- 'asks' for mail that needs an answer, and 'answers' for mail to the requester
    note_ciphertext BLOB,
    PRIMARY KEY (case_id, seq)
) STRICT, WITHOUT ROWID;

-- Format 1 kept which message each reply followed. Among those that followed the same one, time decides.
INSERT INTO events (case_id, seq, kind, at, actor_id, cause_id, about_id, turn)
SELECT case_id, row_number() OVER (PARTITION BY case_id ORDER BY follows, turn IS NOT 'asks', at, substr(about_id, 5)),
    kind, at, actor_id, cause_id, about_id, turn
FROM (
    SELECT case_id, iif(is_sent_copy, 'copy_filed', 'received') AS kind, received_at AS at, NULL AS actor_id,
        NULL AS cause_id, id AS about_id,
        iif(automated_reason IS NULL, iif(is_sent_copy, 'answers', 'asks'), NULL) AS turn,
        coalesce(iif(is_sent_copy, answers_id, (
            max(id) FILTER (WHERE NOT is_sent_copy AND automated_reason IS NULL) OVER (PARTITION BY case_id ORDER BY id)
        )), '') AS follows
    FROM messages
    UNION ALL
    SELECT case_id, 'send_sealed', created_at, author_id, run_id, id, 'answers', coalesce(answers_id, '') FROM sends
);

-- Who cancelled a send, and when, was only in the audit trail.
INSERT INTO events (case_id, seq, kind, at, actor_id, about_id)
SELECT s.case_id,
    (SELECT max(seq) FROM events WHERE case_id = s.case_id) + row_number() OVER (PARTITION BY s.case_id ORDER BY a.seq),
    'send_cancelled', a.at, (SELECT id FROM principals WHERE name = a.actor), s.id
FROM audit a CROSS JOIN sends s ON s.id = a.subject WHERE a.action = 'send.cancelled';

ALTER TABLE runs ADD COLUMN event_seq INTEGER NOT NULL DEFAULT 0; -- the event of its case that started it
CREATE INDEX events_about ON events (about_id);
UPDATE runs SET event_seq = (SELECT seq FROM events WHERE about_id = runs.message_id);
DROP INDEX events_about;
CREATE UNIQUE INDEX runs_once ON runs (case_id, event_seq, butler_id);

-- Jobs

CREATE TABLE jobs (
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    mailbox_id TEXT,
    due_at INTEGER NOT NULL,
    leased_until INTEGER,
    attempts INTEGER NOT NULL DEFAULT 0,
    paused_by TEXT, -- the Butler whose pause has set it aside
    detail TEXT,
    PRIMARY KEY (kind, subject)
) STRICT, WITHOUT ROWID;
CREATE INDEX jobs_ready ON jobs (kind, coalesce(leased_until, due_at), subject) WHERE paused_by IS NULL;
CREATE INDEX jobs_paused ON jobs (paused_by) WHERE paused_by IS NOT NULL;

-- A waiting run that was due had either slept or been told of its send. Neither needs a further row in its journal.
INSERT INTO jobs (kind, subject, mailbox_id, due_at, detail)
SELECT 'run', id, mailbox_id, due_at, iif(state = 'waiting', json_object(
    'step', (SELECT max(step) FROM journal WHERE run_id = runs.id), 'answer', 'time_came'
), NULL)
FROM runs WHERE due_at IS NOT NULL AND state IN ('running', 'waiting');

INSERT INTO jobs (kind, subject, mailbox_id, due_at, detail)
SELECT 'run', r.id, r.mailbox_id, s.created_at, json_object(
    'step', (SELECT max(step) FROM journal WHERE run_id = r.id),
    'answer', json(iif(s.gate = 'passed',
        json_object('let_through', json_object('send', s.id)),
        json_object('stopped', json_object('reason', coalesce(s.reason, '')))
    ))
)
FROM sends s CROSS JOIN runs r ON r.id = s.run_id WHERE s.gate <> 'closed' AND r.state = 'waiting'
ON CONFLICT DO NOTHING;

INSERT INTO jobs (kind, subject, mailbox_id, due_at)
SELECT CASE s.state WHEN 'awaiting' THEN 'expiry' WHEN 'queued' THEN 'dispatch' ELSE 'watchdog' END,
    s.id, c.mailbox_id, s.due_at
FROM sends s CROSS JOIN cases c ON c.id = s.case_id WHERE s.due_at > 0 AND s.state IN ('awaiting', 'queued', 'sending');

INSERT INTO jobs (kind, subject, due_at)
SELECT 'breakers', '', 0 WHERE EXISTS (SELECT 1 FROM sends WHERE state = 'awaiting' AND due_at = 0);

INSERT INTO jobs (kind, subject, due_at)
SELECT 'notice', user_id || '/' || kind || '/' || about_id, min(due_at) FROM notices GROUP BY user_id, kind, about_id;
DROP TABLE notices;

-- Sends

ALTER TABLE sends ADD COLUMN awaited_step INTEGER; -- the step at which its run is parked until it leaves its gate
ALTER TABLE sends ADD COLUMN held_anew INTEGER NOT NULL DEFAULT 0; -- a hold came after a person had let it through
ALTER TABLE sends ADD COLUMN may_have_left INTEGER NOT NULL DEFAULT 0; -- it has been `unknown`

UPDATE sends SET awaited_step = (SELECT max(step) FROM journal WHERE run_id = sends.run_id) WHERE gate = 'closed';
UPDATE sends SET may_have_left = 1 WHERE id IN (SELECT send_id FROM send_outcomes WHERE state = 'unknown');

DROP INDEX runs_due;
DROP INDEX sends_due;
DROP INDEX sends_past_gate;
ALTER TABLE runs DROP COLUMN due_at;
ALTER TABLE sends DROP COLUMN due_at;
ALTER TABLE sends DROP COLUMN gate;
ALTER TABLE sends DROP COLUMN answers_id;
ALTER TABLE messages DROP COLUMN answers_id;
CREATE INDEX sends_awaiting ON sends (reason, created_at, id) WHERE state = 'awaiting';
