-- Stored format 3. SQLite's migration says what each column means. A released migration is never edited.

CREATE TABLE arrivals (
    message_id c_text PRIMARY KEY,
    mailbox_id c_text NOT NULL REFERENCES mailboxes,
    content_seq BIGINT NOT NULL REFERENCES message_contents,
    bytes BIGINT NOT NULL,
    sender c_text NOT NULL,
    recipient c_text NOT NULL,
    accepted_at BIGINT NOT NULL,
    failures BIGINT NOT NULL DEFAULT 0,
    fault c_text,
    retry_at BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE snapshot_generation (number BIGINT NOT NULL);
INSERT INTO snapshot_generation VALUES (0);
CREATE FUNCTION next_generation() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE snapshot_generation SET number = (random() * 9e18)::BIGINT;
    RETURN NULL;
END $$;
CREATE TRIGGER mailboxes_added AFTER INSERT ON mailboxes
FOR EACH STATEMENT EXECUTE FUNCTION next_generation();
CREATE TRIGGER mailboxes_changed AFTER UPDATE ON mailboxes
FOR EACH STATEMENT EXECUTE FUNCTION next_generation();
CREATE TRIGGER mailboxes_removed AFTER DELETE ON mailboxes
FOR EACH STATEMENT EXECUTE FUNCTION next_generation();
CREATE TRIGGER addresses_added AFTER INSERT ON addresses
FOR EACH STATEMENT EXECUTE FUNCTION next_generation();
CREATE TRIGGER addresses_changed AFTER UPDATE ON addresses
FOR EACH STATEMENT EXECUTE FUNCTION next_generation();
CREATE TRIGGER addresses_removed AFTER DELETE ON addresses
FOR EACH STATEMENT EXECUTE FUNCTION next_generation();
CREATE TRIGGER grants_added AFTER INSERT ON grants
FOR EACH STATEMENT EXECUTE FUNCTION next_generation();
CREATE TRIGGER grants_changed AFTER UPDATE ON grants
FOR EACH STATEMENT EXECUTE FUNCTION next_generation();
CREATE TRIGGER grants_removed AFTER DELETE ON grants
FOR EACH STATEMENT EXECUTE FUNCTION next_generation();
CREATE TRIGGER settings_added AFTER INSERT ON settings
FOR EACH STATEMENT EXECUTE FUNCTION next_generation();
CREATE TRIGGER settings_changed AFTER UPDATE ON settings
FOR EACH STATEMENT EXECUTE FUNCTION next_generation();
CREATE TRIGGER settings_removed AFTER DELETE ON settings
FOR EACH STATEMENT EXECUTE FUNCTION next_generation();
CREATE TRIGGER butlers_added AFTER INSERT ON butlers
FOR EACH STATEMENT EXECUTE FUNCTION next_generation();
CREATE TRIGGER butlers_changed AFTER UPDATE ON butlers
FOR EACH STATEMENT EXECUTE FUNCTION next_generation();
CREATE TRIGGER butlers_removed AFTER DELETE ON butlers
FOR EACH STATEMENT EXECUTE FUNCTION next_generation();
CREATE TRIGGER butler_versions_added AFTER INSERT ON butler_versions
FOR EACH STATEMENT EXECUTE FUNCTION next_generation();
CREATE TRIGGER butler_versions_changed AFTER UPDATE ON butler_versions
FOR EACH STATEMENT EXECUTE FUNCTION next_generation();
CREATE TRIGGER butler_versions_removed AFTER DELETE ON butler_versions
FOR EACH STATEMENT EXECUTE FUNCTION next_generation();
CREATE TRIGGER policy_versions_added AFTER INSERT ON policy_versions
FOR EACH STATEMENT EXECUTE FUNCTION next_generation();
CREATE TRIGGER policy_versions_changed AFTER UPDATE ON policy_versions
FOR EACH STATEMENT EXECUTE FUNCTION next_generation();
CREATE TRIGGER policy_versions_removed AFTER DELETE ON policy_versions
FOR EACH STATEMENT EXECUTE FUNCTION next_generation();

-- Each run of a message that was never begun gets a job of its own, in the order that they were to go.
INSERT INTO jobs (kind, subject, mailbox_id, due_at)
SELECT 'run', r.id, r.mailbox_id, j.due_at - row_number() OVER (PARTITION BY r.occasion ORDER BY b.name DESC)
FROM jobs j JOIN runs r ON r.occasion = j.subject JOIN butlers b ON b.id = r.butler_id
WHERE j.kind = 'start' AND r.state = 'running'
ON CONFLICT DO NOTHING;
DELETE FROM jobs WHERE kind = 'start';

ALTER TABLE cases RENAME COLUMN has_agent_s_work TO changed_by_agent;
ALTER TABLE drafts RENAME COLUMN trimmings TO options;
