-- Stored format 2: events, jobs, hosted mailboxes and all that a team works with. A released migration is never edited.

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
    detail TEXT, -- a label, a field's name, a mailbox, a number or a time; never content
    is_carried INTEGER NOT NULL DEFAULT 0, -- it came with the conversation from a routed case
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

DROP INDEX sends_due;
DROP INDEX sends_past_gate;
ALTER TABLE sends DROP COLUMN due_at;
ALTER TABLE sends DROP COLUMN gate;
ALTER TABLE sends DROP COLUMN answers_id;
ALTER TABLE messages DROP COLUMN answers_id;
CREATE INDEX sends_awaiting ON sends (reason, created_at, id) WHERE state = 'awaiting';

-- Cases

ALTER TABLE cases ADD COLUMN folder TEXT NOT NULL DEFAULT 'inbox';
ALTER TABLE cases ADD COLUMN number INTEGER NOT NULL DEFAULT 0; -- a routed case shares it with the one that goes on
ALTER TABLE cases ADD COLUMN requester TEXT;
ALTER TABLE cases ADD COLUMN waiting_on TEXT NOT NULL DEFAULT 'nobody'; -- by its events, whether or not it is closed
ALTER TABLE cases ADD COLUMN waiting_since INTEGER;
ALTER TABLE cases ADD COLUMN active_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE cases ADD COLUMN snoozed_until INTEGER;
ALTER TABLE cases ADD COLUMN routed_to_id TEXT;
ALTER TABLE cases ADD COLUMN merged_into_id TEXT; -- the row is then only another name for that case
DROP INDEX cases_listed;

UPDATE cases SET number = numbered.number
FROM (SELECT id, row_number() OVER (ORDER BY created_at, id) AS number FROM cases) numbered WHERE numbered.id = cases.id;

UPDATE cases SET
    requester = coalesce((
        SELECT nullif(m.return_path, '') FROM events e JOIN messages m ON m.id = e.about_id
        WHERE e.case_id = cases.id AND e.seq = 1 AND e.kind = 'received'
    ), correspondent),
    active_at = coalesce((SELECT max(at) FROM events WHERE case_id = cases.id), created_at),
    waiting_since = (SELECT at FROM events WHERE case_id = cases.id AND turn = 'asks' AND seq > (
        SELECT coalesce(max(e.seq), 0) FROM events e LEFT JOIN sends s ON s.id = e.about_id WHERE e.case_id = cases.id AND e.turn = 'answers'
        AND s.run_id IS NULL AND coalesce(s.state, '') NOT IN ('cancelled', 'withheld', 'failed')
    ) ORDER BY seq LIMIT 1);
UPDATE cases SET waiting_on = 'us' WHERE waiting_since IS NOT NULL;
UPDATE cases SET waiting_since = (
    SELECT max(e.at) FROM events e LEFT JOIN sends s ON s.id = e.about_id WHERE e.case_id = cases.id AND e.turn = 'answers'
        AND s.run_id IS NULL AND coalesce(s.state, '') NOT IN ('cancelled', 'withheld', 'failed')
) WHERE waiting_on = 'nobody';
UPDATE cases SET waiting_on = 'them' WHERE waiting_on = 'nobody' AND waiting_since IS NOT NULL;

CREATE INDEX cases_listed ON cases (mailbox_id, folder, state, waiting_on, id);
CREATE INDEX cases_active ON cases (mailbox_id, folder, state, waiting_on, active_at, id);
CREATE INDEX cases_numbered ON cases (number);
CREATE INDEX cases_snoozed ON cases (mailbox_id, id) WHERE snoozed_until IS NOT NULL;
CREATE INDEX cases_merged ON cases (merged_into_id) WHERE merged_into_id IS NOT NULL;

CREATE TABLE case_labels (
    case_id TEXT NOT NULL REFERENCES cases,
    name TEXT NOT NULL,
    mailbox_id TEXT NOT NULL,
    PRIMARY KEY (case_id, name)
) STRICT, WITHOUT ROWID;
CREATE INDEX case_labels_listed ON case_labels (mailbox_id, name, case_id);

CREATE TABLE case_fields (
    case_id TEXT NOT NULL REFERENCES cases,
    name TEXT NOT NULL,
    value_ciphertext BLOB NOT NULL,
    PRIMARY KEY (case_id, name)
) STRICT, WITHOUT ROWID;

CREATE TABLE tasks (
    id TEXT PRIMARY KEY,
    case_id TEXT NOT NULL REFERENCES cases,
    mailbox_id TEXT NOT NULL,
    assignee_id TEXT REFERENCES users,
    due_at INTEGER,
    is_done INTEGER NOT NULL,
    title_ciphertext BLOB NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX tasks_by_case ON tasks (case_id, id);
CREATE INDEX tasks_listed ON tasks (mailbox_id, is_done, id);

-- Mail

ALTER TABLE messages ADD COLUMN is_history INTEGER NOT NULL DEFAULT 0;
ALTER TABLE messages ADD COLUMN is_junk INTEGER NOT NULL DEFAULT 0; -- it has been seen only in the provider's Junk folder
ALTER TABLE messages ADD COLUMN caution TEXT; -- why a Butler's reply to it is never unattended
ALTER TABLE messages ADD COLUMN reply_address TEXT; -- where a reply goes, if that is not its envelope sender
ALTER TABLE messages ADD COLUMN delivered_to TEXT; -- the address that it came to, if that is not its mailbox's first
ALTER TABLE drafts ADD COLUMN trimmings TEXT NOT NULL DEFAULT '{}'; -- JSON: display name, signature and cited message
ALTER TABLE sends ADD COLUMN awaiting_run_id TEXT; -- the run that was parked on the send which this one replaced

CREATE TABLE draft_files (
    draft_id TEXT NOT NULL REFERENCES drafts,
    position INTEGER NOT NULL,
    description_ciphertext BLOB NOT NULL,
    content_ciphertext BLOB NOT NULL,
    PRIMARY KEY (draft_id, position)
) STRICT;

-- Hosted mailboxes

CREATE TABLE accounts (
    mailbox_id TEXT PRIMARY KEY REFERENCES mailboxes,
    revision TEXT NOT NULL, -- new at each `mailbox connect`
    setup TEXT NOT NULL, -- JSON, with no secret
    connected_at INTEGER NOT NULL,
    checked_at INTEGER, -- when the last whole pass over its new mail began
    credentials_ciphertext BLOB NOT NULL
) STRICT;

-- How each of an account's servers last answered.
CREATE TABLE account_services (
    mailbox_id TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    service TEXT NOT NULL,
    fault TEXT,
    is_refused INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    retry_at INTEGER NOT NULL DEFAULT 0,
    turn_until INTEGER NOT NULL DEFAULT 0, -- until when one process alone may sign in
    PRIMARY KEY (mailbox_id, service)
) STRICT, WITHOUT ROWID;

CREATE TABLE account_folders (
    mailbox_id TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    role TEXT NOT NULL,
    position TEXT NOT NULL, -- JSON: how far it has been read
    PRIMARY KEY (mailbox_id, role)
) STRICT, WITHOUT ROWID;

-- Messages that a folder's position has passed, and that are not filed.
CREATE TABLE account_misses (
    mailbox_id TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    role TEXT NOT NULL,
    uid INTEGER NOT NULL,
    age TEXT NOT NULL, -- what was known of whether it is new
    arrived_at INTEGER NOT NULL,
    reason TEXT NOT NULL,
    attempts INTEGER NOT NULL,
    missed_at INTEGER NOT NULL,
    retry_at INTEGER, -- NULL once it is given up
    PRIMARY KEY (mailbox_id, role, uid)
) STRICT, WITHOUT ROWID;
CREATE INDEX account_misses_due ON account_misses (mailbox_id, retry_at);

-- The directory

ALTER TABLE mailboxes ADD COLUMN profile TEXT NOT NULL DEFAULT '{}'; -- JSON: what only its document sets
ALTER TABLE users ADD COLUMN away_until INTEGER NOT NULL DEFAULT 0;

CREATE TABLE notice_choices (
    user_id TEXT NOT NULL REFERENCES users,
    topic TEXT NOT NULL,
    is_on INTEGER NOT NULL,
    PRIMARY KEY (user_id, topic)
) STRICT, WITHOUT ROWID;

CREATE TABLE secrets (name TEXT PRIMARY KEY, set_at INTEGER NOT NULL, ciphertext BLOB NOT NULL) STRICT;

-- Documents other than Butlers and policies

CREATE TABLE documents (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    is_live INTEGER NOT NULL,
    published_by TEXT NOT NULL REFERENCES users,
    published_at INTEGER NOT NULL,
    source_format TEXT NOT NULL,
    source_text TEXT NOT NULL,
    PRIMARY KEY (kind, name, version)
) STRICT;
CREATE UNIQUE INDEX documents_live ON documents (kind, name) WHERE is_live = 1;
CREATE TRIGGER documents_frozen
BEFORE UPDATE OF kind, name, version, published_by, published_at, source_format, source_text ON documents
BEGIN SELECT RAISE(ABORT, 'a published document is frozen'); END;

-- What `apply` last left of each document, of any kind.
CREATE TABLE applied (
    identity_sha256 TEXT PRIMARY KEY, -- of its kind and name
    text_sha256 TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- Search. A copy of a Node leaves these tables out, and indexes anew.

CREATE TABLE search_keys (ciphertext BLOB NOT NULL) STRICT;

CREATE TABLE search_backlog (
    at INTEGER NOT NULL,
    about_id TEXT NOT NULL, -- a message, a send or a note
    case_id TEXT NOT NULL,
    PRIMARY KEY (at, about_id, case_id)
) STRICT, WITHOUT ROWID;

INSERT INTO search_backlog (at, about_id, case_id)
SELECT at, about_id, case_id FROM events WHERE kind IN ('received', 'copy_filed')
UNION SELECT created_at, id, case_id FROM sends WHERE state = 'sent';

CREATE TABLE search_items (
    place INTEGER PRIMARY KEY, -- its second, and its order within that
    case_id TEXT NOT NULL,
    about_id TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX search_items_once ON search_items (case_id, about_id);

-- An item's hashed words, under its place. Their order is not kept.
CREATE VIRTUAL TABLE search_words USING fts5 (words, content = '', contentless_delete = 1, detail = none, tokenize = ascii);

-- Triggers

ALTER TABLE butler_versions ADD COLUMN trigger_event TEXT; -- NULL for `mailda/v1`
ALTER TABLE butler_versions ADD COLUMN priority INTEGER NOT NULL DEFAULT 100;

-- SQLite cannot drop a constraint. The two indexes keep the checks of what refers to a run from being quadratic.
PRAGMA defer_foreign_keys = ON;
CREATE INDEX drafts_of_runs ON drafts (run_id);
CREATE INDEX sends_of_runs ON sends (run_id);
CREATE TABLE old_runs AS SELECT * FROM runs;
DROP TABLE runs;
CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    message_id TEXT REFERENCES messages, -- what a reply answers
    version_id TEXT NOT NULL REFERENCES butler_versions,
    butler_id TEXT NOT NULL,
    mailbox_id TEXT NOT NULL,
    case_id TEXT NOT NULL,
    org_seq INTEGER NOT NULL REFERENCES org_snapshots,
    state TEXT NOT NULL,
    reason TEXT,
    created_at INTEGER NOT NULL,
    occasion TEXT NOT NULL, -- what started it: a message's id, or that of another occasion
    chain TEXT, -- JSON: the Butlers whose runs led to it
    root_id TEXT, -- the first of those runs
    has_handled INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;
INSERT INTO runs (id, message_id, version_id, butler_id, mailbox_id, case_id, org_seq, state, reason, created_at, occasion)
SELECT id, message_id, version_id, butler_id, mailbox_id, case_id, org_seq, state, reason, created_at, message_id FROM old_runs;
DROP TABLE old_runs;
DROP INDEX drafts_of_runs;
DROP INDEX sends_of_runs;
CREATE INDEX runs_listed ON runs (mailbox_id, state, butler_id, id);
CREATE TRIGGER runs_counted AFTER INSERT ON runs
BEGIN INSERT INTO tallies VALUES ('runs', NEW.state, 1) ON CONFLICT DO UPDATE SET count = count + 1; END;

CREATE TRIGGER runs_recounted AFTER UPDATE OF state ON runs
BEGIN
    UPDATE tallies SET count = count - 1 WHERE counted = 'runs' AND name = OLD.state;
    INSERT INTO tallies VALUES ('runs', NEW.state, 1) ON CONFLICT DO UPDATE SET count = count + 1;
END;
CREATE UNIQUE INDEX runs_once ON runs (occasion, butler_id);
CREATE INDEX runs_caused ON runs (root_id) WHERE root_id IS NOT NULL;

-- A Butler whose turn came, and which made no run.
CREATE TABLE passed_over (
    occasion TEXT NOT NULL,
    butler_id TEXT NOT NULL,
    case_id TEXT NOT NULL,
    trigger_event TEXT NOT NULL,
    at INTEGER NOT NULL,
    why TEXT NOT NULL, -- never content
    PRIMARY KEY (occasion, butler_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX passed_over_by_case ON passed_over (case_id, at);

-- The order in which a Butler that assigns in turn last chose each person.
CREATE TABLE rotas (
    butler_id TEXT NOT NULL,
    principal_id TEXT NOT NULL,
    place INTEGER NOT NULL,
    PRIMARY KEY (butler_id, principal_id)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER btv_trigger_frozen BEFORE UPDATE OF trigger_event, priority ON butler_versions
BEGIN SELECT RAISE(ABORT, 'a published version is frozen'); END;

-- Calls and approvals

-- The call that a run waits for. What it asks is in the run's journal.
CREATE TABLE calls (
    run_id TEXT PRIMARY KEY REFERENCES runs,
    step INTEGER NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    misfits INTEGER NOT NULL DEFAULT 0, -- a model's answers that did not fit
    is_in_flight INTEGER NOT NULL DEFAULT 0,
    was_safe_to_repeat INTEGER -- by the document, when it last left
) STRICT, WITHOUT ROWID;

CREATE TABLE model_tokens (
    day INTEGER NOT NULL,
    model TEXT NOT NULL,
    tokens INTEGER NOT NULL, -- spent or reserved
    PRIMARY KEY (day, model)
) STRICT, WITHOUT ROWID;

CREATE TABLE approval_requests (
    id TEXT NOT NULL PRIMARY KEY,
    run_id TEXT NOT NULL REFERENCES runs,
    step INTEGER NOT NULL,
    mailbox_id TEXT NOT NULL,
    is_optional INTEGER NOT NULL,
    state TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    decided_by TEXT REFERENCES users,
    ciphertext BLOB NOT NULL -- its title and its values
) STRICT;
CREATE INDEX approval_requests_by_run ON approval_requests (run_id);
CREATE INDEX approval_requests_listed ON approval_requests (mailbox_id, state, id);

-- Retention

-- An erased case stays as a row in the folder 'erased', which keeps its number and what reports count.
CREATE INDEX runs_by_case ON runs (case_id);
CREATE INDEX message_ids_by_case ON message_ids (case_id);

CREATE TABLE holds (
    id TEXT NOT NULL PRIMARY KEY,
    case_id TEXT REFERENCES cases,
    mailbox_id TEXT REFERENCES mailboxes,
    address TEXT,
    placed_by TEXT NOT NULL REFERENCES users,
    placed_at INTEGER NOT NULL,
    reason_ciphertext BLOB NOT NULL
) STRICT;

-- A digest of each erased row of `message_ids`, so that its message is not fetched or imported again.
CREATE TABLE erased_messages (sha256 TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

CREATE TABLE service_health (
    service TEXT PRIMARY KEY,
    answered INTEGER NOT NULL,
    failed INTEGER NOT NULL,
    fault TEXT, -- the code of its last attempt, if that failed
    tried_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE INDEX runs_answering ON runs (message_id) WHERE message_id <> occasion;
CREATE INDEX drafts_by_run ON drafts (run_id) WHERE run_id IS NOT NULL;

CREATE TRIGGER messages_uncounted AFTER DELETE ON messages BEGIN
    UPDATE tallies SET count = count - 1 WHERE counted = 'messages';
    INSERT INTO tallies VALUES ('erased', '', 1) ON CONFLICT DO UPDATE SET count = count + 1;
END;

CREATE TRIGGER sends_uncounted AFTER DELETE ON sends BEGIN
    UPDATE tallies SET count = count - 1 WHERE counted = 'sends' AND name = OLD.state;
END;

-- A body may only move to a newer key, whose generation is in its first five bytes.
DROP TRIGGER drafts_frozen;
CREATE TRIGGER drafts_frozen
BEFORE UPDATE OF id, mailbox_id, run_id, parent_id, from_address, recipients, subject, trimmings ON drafts
BEGIN SELECT RAISE(ABORT, 'a draft is frozen'); END;
CREATE TRIGGER draft_bodies_frozen BEFORE UPDATE OF body_ciphertext ON drafts
WHEN substr(NEW.body_ciphertext, 1, 5) <= substr(OLD.body_ciphertext, 1, 5)
BEGIN SELECT RAISE(ABORT, 'a draft is frozen'); END;

-- Signing in

ALTER TABLE users ADD COLUMN password_hash TEXT;

-- One that a password or a provider opened has no token.
CREATE TABLE old_sessions AS SELECT sha256, token_id, expires_at FROM sessions;
DROP TABLE sessions;
CREATE TABLE sessions (
    sha256 TEXT PRIMARY KEY,
    token_id TEXT REFERENCES tokens,
    expires_at INTEGER NOT NULL,
    user_id TEXT NOT NULL REFERENCES users
) STRICT, WITHOUT ROWID;
INSERT INTO sessions (sha256, token_id, expires_at, user_id)
SELECT s.sha256, s.token_id, s.expires_at, t.user_id FROM old_sessions s JOIN tokens t ON t.id = s.token_id;
DROP TABLE old_sessions;

CREATE TABLE invitations (
    sha256 TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users,
    expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- By the digest of the address that was typed, whether or not it is a user's.
CREATE TABLE guesses (
    sha256 TEXT PRIMARY KEY,
    count INTEGER NOT NULL,
    last_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX guesses_by_age ON guesses (last_at);

-- Agents

ALTER TABLE tokens ADD COLUMN scope TEXT;
ALTER TABLE tokens ADD COLUMN expires_at INTEGER;
ALTER TABLE sends ADD COLUMN is_by_agent INTEGER NOT NULL DEFAULT 0; -- a token with a scope wrote it
ALTER TABLE cases ADD COLUMN has_agent_s_work INTEGER NOT NULL DEFAULT 0; -- since a person last let mail leave on it
