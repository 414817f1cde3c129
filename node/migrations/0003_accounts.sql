-- Stored format 3: hosted mailboxes, and history. A released migration is never edited.

ALTER TABLE cases ADD COLUMN folder TEXT NOT NULL DEFAULT 'inbox';
DROP INDEX cases_listed;
CREATE INDEX cases_listed ON cases (mailbox_id, folder, state, id);

ALTER TABLE messages ADD COLUMN is_history INTEGER NOT NULL DEFAULT 0;
ALTER TABLE messages ADD COLUMN is_junk INTEGER NOT NULL DEFAULT 0; -- it has been seen only in the provider's Junk folder
ALTER TABLE messages ADD COLUMN caution TEXT; -- why a Butler's reply to it is never unattended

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
