-- Stored format 3. The SQLite migration says what each column means. A released migration is never edited.


ALTER TABLE cases ADD COLUMN folder c_text NOT NULL DEFAULT 'inbox';
DROP INDEX cases_listed;
CREATE INDEX cases_listed ON cases (mailbox_id, folder, state, id);

ALTER TABLE messages ADD COLUMN is_history BIGINT NOT NULL DEFAULT 0;
ALTER TABLE messages ADD COLUMN is_junk BIGINT NOT NULL DEFAULT 0;
ALTER TABLE messages ADD COLUMN caution c_text;

CREATE TABLE accounts (
    mailbox_id c_text PRIMARY KEY REFERENCES mailboxes,
    revision c_text NOT NULL,
    setup c_text NOT NULL,
    connected_at BIGINT NOT NULL,
    checked_at BIGINT,
    credentials_ciphertext BYTEA NOT NULL
);

CREATE TABLE account_services (
    mailbox_id c_text NOT NULL REFERENCES accounts ON DELETE CASCADE,
    service c_text NOT NULL,
    fault c_text,
    is_refused BIGINT NOT NULL DEFAULT 0,
    failures BIGINT NOT NULL DEFAULT 0,
    retry_at BIGINT NOT NULL DEFAULT 0,
    turn_until BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (mailbox_id, service)
);

CREATE TABLE account_folders (
    mailbox_id c_text NOT NULL REFERENCES accounts ON DELETE CASCADE,
    role c_text NOT NULL,
    position c_text NOT NULL,
    PRIMARY KEY (mailbox_id, role)
);

CREATE TABLE account_misses (
    mailbox_id c_text NOT NULL REFERENCES accounts ON DELETE CASCADE,
    role c_text NOT NULL,
    uid BIGINT NOT NULL,
    age c_text NOT NULL,
    arrived_at BIGINT NOT NULL,
    reason c_text NOT NULL,
    attempts BIGINT NOT NULL,
    missed_at BIGINT NOT NULL,
    retry_at BIGINT,
    PRIMARY KEY (mailbox_id, role, uid)
);
CREATE INDEX account_misses_due ON account_misses (mailbox_id, retry_at);
