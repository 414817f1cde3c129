-- Stored format 1. Times are milliseconds since 1970. A released migration is never edited.

CREATE TABLE vault_keys (
    generation INTEGER PRIMARY KEY,
    proof BLOB NOT NULL -- a ciphertext that only this generation's key opens
) STRICT;

CREATE TABLE audit (
    seq INTEGER PRIMARY KEY,
    format INTEGER NOT NULL,
    at INTEGER NOT NULL,
    actor TEXT,
    action TEXT NOT NULL,
    subject TEXT NOT NULL,
    detail TEXT NOT NULL,
    hash TEXT NOT NULL
) STRICT;

CREATE TRIGGER audit_frozen BEFORE UPDATE ON audit
BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END;

-- Counts that triggers keep, so that reading one never scans.
CREATE TABLE tallies (
    counted TEXT NOT NULL,
    name TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (counted, name)
) STRICT, WITHOUT ROWID;

-- The directory

CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;

-- Every state that the `org` values have had, since a run keeps the one that it began with.
CREATE TABLE org_snapshots (seq INTEGER PRIMARY KEY, json TEXT NOT NULL) STRICT;
INSERT INTO org_snapshots VALUES (1, '{}');

-- A user or a Butler. A user's name is their address.
CREATE TABLE principals (id TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE) STRICT, WITHOUT ROWID;

CREATE TABLE users (
    id TEXT PRIMARY KEY REFERENCES principals,
    email TEXT NOT NULL UNIQUE CHECK (instr(email, '@') > 0),
    is_admin INTEGER NOT NULL,
    disabled INTEGER NOT NULL DEFAULT 0,
    notified_at INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;

CREATE TABLE butlers (
    id TEXT PRIMARY KEY REFERENCES principals,
    name TEXT NOT NULL UNIQUE CHECK (instr(name, '@') = 0),
    paused INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;

CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users,
    sha256 TEXT NOT NULL UNIQUE,
    created_at INTEGER NOT NULL,
    revoked_at INTEGER
) STRICT, WITHOUT ROWID;

CREATE TABLE sessions (
    sha256 TEXT PRIMARY KEY,
    token_id TEXT NOT NULL REFERENCES tokens,
    expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE mailboxes (id TEXT PRIMARY KEY, address TEXT NOT NULL UNIQUE, sender TEXT) STRICT, WITHOUT ROWID;

CREATE TABLE addresses (address TEXT PRIMARY KEY, mailbox_id TEXT NOT NULL REFERENCES mailboxes) STRICT, WITHOUT ROWID;
CREATE INDEX addresses_by_mailbox ON addresses (mailbox_id);

CREATE TABLE grants (
    mailbox_id TEXT NOT NULL REFERENCES mailboxes,
    principal_id TEXT NOT NULL REFERENCES principals,
    relation TEXT NOT NULL,
    PRIMARY KEY (mailbox_id, principal_id, relation)
) STRICT, WITHOUT ROWID;
CREATE INDEX grants_by_principal ON grants (principal_id);

CREATE TABLE notices (
    seq INTEGER PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users,
    kind TEXT NOT NULL,
    about_id TEXT NOT NULL,
    due_at INTEGER NOT NULL
) STRICT;
CREATE INDEX notices_by_user ON notices (user_id, due_at);

-- Versions

CREATE TABLE butler_versions (
    id TEXT NOT NULL PRIMARY KEY,
    butler_id TEXT NOT NULL REFERENCES butlers,
    state TEXT NOT NULL CHECK (state IN ('draft', 'published', 'superseded')),
    version INTEGER,
    mailbox_id TEXT REFERENCES mailboxes,
    published_by TEXT REFERENCES users,
    published_at INTEGER,
    source_format TEXT NOT NULL,
    ast_sha256 TEXT NOT NULL,
    source_sha256 TEXT NOT NULL,
    ast_json TEXT NOT NULL,
    source_text TEXT NOT NULL,
    UNIQUE (butler_id, version),
    CHECK ((state = 'draft') = (version IS NULL)),
    CHECK (state = 'draft' OR (mailbox_id IS NOT NULL AND published_by IS NOT NULL AND published_at IS NOT NULL))
) STRICT;
CREATE UNIQUE INDEX btv_one_draft ON butler_versions (butler_id) WHERE state = 'draft';
CREATE UNIQUE INDEX btv_one_live ON butler_versions (butler_id) WHERE state = 'published';
CREATE INDEX btv_listening ON butler_versions (mailbox_id) WHERE state = 'published';

-- IS NOT, since <> is neither true nor false of a NULL.
CREATE TRIGGER btv_frozen BEFORE UPDATE ON butler_versions
WHEN OLD.state <> 'draft' AND (
    NEW.id IS NOT OLD.id OR NEW.butler_id IS NOT OLD.butler_id OR NEW.version IS NOT OLD.version
    OR NEW.mailbox_id IS NOT OLD.mailbox_id OR NEW.published_by IS NOT OLD.published_by
    OR NEW.published_at IS NOT OLD.published_at OR NEW.source_format IS NOT OLD.source_format
    OR NEW.ast_sha256 IS NOT OLD.ast_sha256 OR NEW.source_sha256 IS NOT OLD.source_sha256
    OR NEW.ast_json IS NOT OLD.ast_json OR NEW.source_text IS NOT OLD.source_text
)
BEGIN SELECT RAISE(ABORT, 'a published version is frozen'); END;

-- Without this, one statement could demote a version to a draft and a second could edit it.
CREATE TRIGGER btv_forward_only BEFORE UPDATE ON butler_versions
WHEN OLD.state <> 'draft' AND NEW.state IS NOT OLD.state AND NOT (OLD.state = 'published' AND NEW.state IS 'superseded')
BEGIN SELECT RAISE(ABORT, 'a published version can only be superseded'); END;

CREATE TABLE policy_versions (
    id TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('published', 'superseded')),
    conditions TEXT NOT NULL,
    outcome TEXT NOT NULL,
    approvals INTEGER NOT NULL,
    published_by TEXT NOT NULL REFERENCES users,
    published_at INTEGER NOT NULL,
    source_text TEXT NOT NULL,
    UNIQUE (name, version)
) STRICT;
CREATE UNIQUE INDEX policies_live ON policy_versions (name) WHERE state = 'published';

CREATE TRIGGER policies_frozen
BEFORE UPDATE OF id, name, version, conditions, outcome, approvals, published_by, published_at, source_text ON policy_versions
BEGIN SELECT RAISE(ABORT, 'a published policy is frozen'); END;

CREATE TRIGGER policies_forward_only BEFORE UPDATE OF state ON policy_versions WHEN NEW.state IS NOT 'superseded'
BEGIN SELECT RAISE(ABORT, 'a published policy can only be superseded'); END;

-- Inbound mail

-- A conversation has exactly one case, so the two share a row.
CREATE TABLE cases (
    id TEXT PRIMARY KEY,
    conversation_id TEXT NOT NULL UNIQUE,
    mailbox_id TEXT NOT NULL REFERENCES mailboxes,
    state TEXT NOT NULL,
    assignee_id TEXT REFERENCES principals,
    last_message_id TEXT,
    message_count INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    correspondent TEXT,
    subject TEXT NOT NULL,
    CHECK ((state = 'claimed') = (assignee_id IS NOT NULL))
) STRICT, WITHOUT ROWID;
CREATE INDEX cases_listed ON cases (mailbox_id, state, id);
CREATE INDEX cases_held ON cases (assignee_id, mailbox_id, id) WHERE assignee_id IS NOT NULL;

CREATE TRIGGER cases_counted AFTER UPDATE OF assignee_id ON cases
BEGIN
    UPDATE tallies SET count = count - 1 WHERE counted = 'cases_held' AND name = OLD.assignee_id;
    INSERT INTO tallies SELECT 'cases_held', NEW.assignee_id, 1 WHERE NEW.assignee_id IS NOT NULL
        ON CONFLICT DO UPDATE SET count = count + 1;
END;

CREATE TABLE participants (
    case_id TEXT NOT NULL REFERENCES cases,
    address TEXT NOT NULL,
    PRIMARY KEY (case_id, address)
) STRICT, WITHOUT ROWID;

CREATE TABLE message_contents (seq INTEGER PRIMARY KEY, ciphertext BLOB NOT NULL) STRICT;

CREATE TABLE messages (
    id TEXT PRIMARY KEY,
    mailbox_id TEXT NOT NULL REFERENCES mailboxes,
    case_id TEXT NOT NULL REFERENCES cases,
    content_seq INTEGER NOT NULL REFERENCES message_contents,
    bytes INTEGER NOT NULL,
    received_at INTEGER NOT NULL,
    is_sent_copy INTEGER NOT NULL,
    answers_id TEXT, -- for a sent copy, the case's last_message_id at the time
    automated_reason TEXT,
    return_path TEXT NOT NULL,
    from_address TEXT,
    reply_to TEXT, -- the first address in Reply-To
    redeliveries INTEGER NOT NULL DEFAULT 0,
    paused_butlers TEXT, -- a JSON list of those that would have run
    subject TEXT NOT NULL,
    header_id TEXT,
    ancestors TEXT NOT NULL -- a JSON list of the ids in References, oldest first
) STRICT, WITHOUT ROWID;
CREATE INDEX messages_listed ON messages (mailbox_id, id);
CREATE INDEX messages_by_case ON messages (case_id, id);

CREATE TRIGGER messages_counted AFTER INSERT ON messages
BEGIN INSERT INTO tallies VALUES ('messages', '', 1) ON CONFLICT DO UPDATE SET count = count + 1; END;

-- The Message-ID index, for both duplicates and threads. One of the Node's own sends has no message and no fingerprint.
CREATE TABLE message_ids (
    mailbox_id TEXT NOT NULL,
    header_id TEXT NOT NULL,
    fingerprint BLOB NOT NULL,
    case_id TEXT NOT NULL,
    message_id TEXT,
    PRIMARY KEY (mailbox_id, header_id, fingerprint)
) STRICT, WITHOUT ROWID;

-- Runs

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    message_id TEXT NOT NULL REFERENCES messages,
    version_id TEXT NOT NULL REFERENCES butler_versions,
    butler_id TEXT NOT NULL,
    mailbox_id TEXT NOT NULL,
    case_id TEXT NOT NULL,
    org_seq INTEGER NOT NULL REFERENCES org_snapshots,
    state TEXT NOT NULL,
    reason TEXT,
    due_at INTEGER, -- when it next has work; NULL at a gate or once ended
    created_at INTEGER NOT NULL,
    UNIQUE (message_id, version_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX runs_listed ON runs (mailbox_id, state, butler_id, id);
CREATE INDEX runs_due ON runs (butler_id, due_at, id) WHERE due_at IS NOT NULL;

CREATE TRIGGER runs_counted AFTER INSERT ON runs
BEGIN INSERT INTO tallies VALUES ('runs', NEW.state, 1) ON CONFLICT DO UPDATE SET count = count + 1; END;

CREATE TRIGGER runs_recounted AFTER UPDATE OF state ON runs
BEGIN
    UPDATE tallies SET count = count - 1 WHERE counted = 'runs' AND name = OLD.state;
    INSERT INTO tallies VALUES ('runs', NEW.state, 1) ON CONFLICT DO UPDATE SET count = count + 1;
END;

CREATE TABLE journal (
    run_id TEXT NOT NULL REFERENCES runs,
    step INTEGER NOT NULL,
    format INTEGER NOT NULL,
    node TEXT NOT NULL,
    spent INTEGER NOT NULL,
    ciphertext BLOB NOT NULL,
    UNIQUE (run_id, step)
) STRICT;

-- Outbound mail

CREATE TABLE drafts (
    id TEXT NOT NULL PRIMARY KEY,
    mailbox_id TEXT NOT NULL REFERENCES mailboxes,
    run_id TEXT REFERENCES runs,
    parent_id TEXT REFERENCES messages,
    from_address TEXT NOT NULL,
    recipients TEXT NOT NULL, -- JSON: to, cc and bcc
    subject TEXT NOT NULL,
    body_ciphertext BLOB NOT NULL
) STRICT;

-- A send's content is its draft, so freezing drafts is what seals it.
CREATE TRIGGER drafts_frozen BEFORE UPDATE ON drafts
BEGIN SELECT RAISE(ABORT, 'a draft is frozen'); END;

CREATE TABLE sends (
    id TEXT PRIMARY KEY,
    draft_id TEXT NOT NULL REFERENCES drafts,
    mailbox_id TEXT NOT NULL,
    case_id TEXT NOT NULL REFERENCES cases,
    author_id TEXT NOT NULL REFERENCES principals,
    run_id TEXT,
    sponsor_id TEXT, -- the publisher of the version that a Butler's run keeps
    answers_id TEXT, -- the case's last_message_id at the seal
    idempotency_key TEXT,
    created_at INTEGER NOT NULL,
    state TEXT NOT NULL,
    reason TEXT,
    due_at INTEGER, -- awaiting: its expiry, or 0 behind a breaker; queued: its next attempt; sending: its lease's end
    gate TEXT, -- 'closed' while its run waits for it, then 'passed' or 'stopped' until the run has been told
    unattended INTEGER NOT NULL,
    released_by TEXT REFERENCES users,
    policies TEXT NOT NULL, -- a JSON list of the policy versions that last decided it
    attempts INTEGER NOT NULL DEFAULT 0,
    first_attempt_at INTEGER
) STRICT, WITHOUT ROWID;
CREATE INDEX sends_listed ON sends (mailbox_id, state, author_id, id);
CREATE INDEX sends_by_case ON sends (case_id, id);
CREATE INDEX sends_due ON sends (state, due_at, id) WHERE due_at IS NOT NULL;
CREATE INDEX sends_past_gate ON sends (id) WHERE gate <> 'closed';
CREATE UNIQUE INDEX sends_once ON sends (author_id, idempotency_key) WHERE idempotency_key IS NOT NULL;

CREATE TRIGGER sends_sealed BEFORE UPDATE OF id, draft_id, mailbox_id, author_id, run_id, sponsor_id ON sends
BEGIN SELECT RAISE(ABORT, 'a send is sealed'); END;

CREATE TRIGGER sends_counted AFTER INSERT ON sends
BEGIN INSERT INTO tallies VALUES ('sends', NEW.state, 1) ON CONFLICT DO UPDATE SET count = count + 1; END;

CREATE TRIGGER sends_recounted AFTER UPDATE OF state ON sends
BEGIN
    UPDATE tallies SET count = count - 1 WHERE counted = 'sends' AND name = OLD.state;
    INSERT INTO tallies VALUES ('sends', NEW.state, 1) ON CONFLICT DO UPDATE SET count = count + 1;
END;

-- A recipient with no row here is pending.
CREATE TABLE send_outcomes (
    send_id TEXT NOT NULL REFERENCES sends,
    address TEXT NOT NULL,
    state TEXT NOT NULL,
    detail TEXT,
    PRIMARY KEY (send_id, address)
) STRICT, WITHOUT ROWID;

CREATE TABLE approvals (
    send_id TEXT NOT NULL REFERENCES sends,
    user_id TEXT NOT NULL REFERENCES users,
    PRIMARY KEY (send_id, user_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE unattended_replies (
    day INTEGER NOT NULL,
    address TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (day, address)
) STRICT, WITHOUT ROWID;

CREATE TABLE traffic (minute INTEGER PRIMARY KEY, sent INTEGER NOT NULL, bounced INTEGER NOT NULL) STRICT;
