-- Stored format 3. A released migration is never edited.

-- Mail that has been accepted and is not yet filed, in the order of `content_seq`.
CREATE TABLE arrivals (
    -- The id that the message will have, and that its ciphertext is bound to.
    message_id TEXT NOT NULL PRIMARY KEY,
    mailbox_id TEXT NOT NULL REFERENCES mailboxes,
    content_seq INTEGER NOT NULL REFERENCES message_contents,
    bytes INTEGER NOT NULL,
    sender TEXT NOT NULL,
    recipient TEXT NOT NULL,
    accepted_at INTEGER NOT NULL,
    -- How often filing it has failed, why it last did, and when it is tried again.
    failures INTEGER NOT NULL DEFAULT 0,
    fault TEXT,
    retry_at INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;

-- An arrival that turns out to be a copy has its content deleted, which looks for messages that refer to it.
CREATE INDEX messages_by_content ON messages (content_seq);

-- One row, which changes with any table that a snapshot is read from. The number is random and not counted, so that
-- one which was rolled back is never used again.
CREATE TABLE snapshot_generation (number INTEGER NOT NULL) STRICT;
INSERT INTO snapshot_generation VALUES (0);
CREATE TRIGGER mailboxes_added AFTER INSERT ON mailboxes
BEGIN UPDATE snapshot_generation SET number = random(); END;
CREATE TRIGGER mailboxes_changed AFTER UPDATE ON mailboxes
BEGIN UPDATE snapshot_generation SET number = random(); END;
CREATE TRIGGER mailboxes_removed AFTER DELETE ON mailboxes
BEGIN UPDATE snapshot_generation SET number = random(); END;
CREATE TRIGGER addresses_added AFTER INSERT ON addresses
BEGIN UPDATE snapshot_generation SET number = random(); END;
CREATE TRIGGER addresses_changed AFTER UPDATE ON addresses
BEGIN UPDATE snapshot_generation SET number = random(); END;
CREATE TRIGGER addresses_removed AFTER DELETE ON addresses
BEGIN UPDATE snapshot_generation SET number = random(); END;
CREATE TRIGGER grants_added AFTER INSERT ON grants
BEGIN UPDATE snapshot_generation SET number = random(); END;
CREATE TRIGGER grants_changed AFTER UPDATE ON grants
BEGIN UPDATE snapshot_generation SET number = random(); END;
CREATE TRIGGER grants_removed AFTER DELETE ON grants
BEGIN UPDATE snapshot_generation SET number = random(); END;
CREATE TRIGGER settings_added AFTER INSERT ON settings
BEGIN UPDATE snapshot_generation SET number = random(); END;
CREATE TRIGGER settings_changed AFTER UPDATE ON settings
BEGIN UPDATE snapshot_generation SET number = random(); END;
CREATE TRIGGER settings_removed AFTER DELETE ON settings
BEGIN UPDATE snapshot_generation SET number = random(); END;
CREATE TRIGGER butlers_added AFTER INSERT ON butlers
BEGIN UPDATE snapshot_generation SET number = random(); END;
CREATE TRIGGER butlers_changed AFTER UPDATE ON butlers
BEGIN UPDATE snapshot_generation SET number = random(); END;
CREATE TRIGGER butlers_removed AFTER DELETE ON butlers
BEGIN UPDATE snapshot_generation SET number = random(); END;
CREATE TRIGGER butler_versions_added AFTER INSERT ON butler_versions
BEGIN UPDATE snapshot_generation SET number = random(); END;
CREATE TRIGGER butler_versions_changed AFTER UPDATE ON butler_versions
BEGIN UPDATE snapshot_generation SET number = random(); END;
CREATE TRIGGER butler_versions_removed AFTER DELETE ON butler_versions
BEGIN UPDATE snapshot_generation SET number = random(); END;
CREATE TRIGGER policy_versions_added AFTER INSERT ON policy_versions
BEGIN UPDATE snapshot_generation SET number = random(); END;
CREATE TRIGGER policy_versions_changed AFTER UPDATE ON policy_versions
BEGIN UPDATE snapshot_generation SET number = random(); END;
CREATE TRIGGER policy_versions_removed AFTER DELETE ON policy_versions
BEGIN UPDATE snapshot_generation SET number = random(); END;

-- Each run of a message that was never begun gets a job of its own, in the order that they were to go.
INSERT INTO jobs (kind, subject, mailbox_id, due_at)
SELECT 'run', r.id, r.mailbox_id, j.due_at - row_number() OVER (PARTITION BY r.occasion ORDER BY b.name DESC)
FROM jobs j JOIN runs r ON r.occasion = j.subject JOIN butlers b ON b.id = r.butler_id
WHERE j.kind = 'start' AND r.state = 'running'
ON CONFLICT DO NOTHING;
DELETE FROM jobs WHERE kind = 'start';

ALTER TABLE cases RENAME COLUMN has_agent_s_work TO changed_by_agent;
ALTER TABLE drafts RENAME COLUMN trimmings TO options;
