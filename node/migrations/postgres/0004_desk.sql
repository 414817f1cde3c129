-- Stored format 4. The SQLite migration says what each column means. A released migration is never edited.

-- Cases

ALTER TABLE cases ADD COLUMN number BIGINT NOT NULL DEFAULT 0;
ALTER TABLE cases ADD COLUMN requester c_text;
ALTER TABLE cases ADD COLUMN waiting_on c_text NOT NULL DEFAULT 'nobody';
ALTER TABLE cases ADD COLUMN waiting_since BIGINT;
ALTER TABLE cases ADD COLUMN active_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE cases ADD COLUMN snoozed_until BIGINT;
ALTER TABLE cases ADD COLUMN routed_to_id c_text;
ALTER TABLE cases ADD COLUMN merged_into_id c_text;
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

ALTER TABLE events ADD COLUMN detail c_text;
ALTER TABLE events ADD COLUMN is_carried BIGINT NOT NULL DEFAULT 0;

CREATE TABLE case_labels (
    case_id c_text NOT NULL REFERENCES cases,
    name c_text NOT NULL,
    mailbox_id c_text NOT NULL,
    PRIMARY KEY (case_id, name)
);
CREATE INDEX case_labels_listed ON case_labels (mailbox_id, name, case_id);

CREATE TABLE case_fields (
    case_id c_text NOT NULL REFERENCES cases,
    name c_text NOT NULL,
    value_ciphertext BYTEA NOT NULL,
    PRIMARY KEY (case_id, name)
);

CREATE TABLE tasks (
    id c_text PRIMARY KEY,
    case_id c_text NOT NULL REFERENCES cases,
    mailbox_id c_text NOT NULL,
    assignee_id c_text REFERENCES users,
    due_at BIGINT,
    is_done BIGINT NOT NULL,
    title_ciphertext BYTEA NOT NULL
);
CREATE INDEX tasks_by_case ON tasks (case_id, id);
CREATE INDEX tasks_listed ON tasks (mailbox_id, is_done, id);

-- Mail

ALTER TABLE messages ADD COLUMN reply_address c_text;
ALTER TABLE messages ADD COLUMN delivered_to c_text;
ALTER TABLE drafts ADD COLUMN trimmings c_text NOT NULL DEFAULT '{}';
ALTER TABLE sends ADD COLUMN awaiting_run_id c_text;

CREATE TABLE draft_files (
    draft_id c_text NOT NULL REFERENCES drafts,
    position BIGINT NOT NULL,
    description_ciphertext BYTEA NOT NULL,
    content_ciphertext BYTEA NOT NULL,
    PRIMARY KEY (draft_id, position)
);

-- The directory

ALTER TABLE mailboxes ADD COLUMN profile c_text NOT NULL DEFAULT '{}';
ALTER TABLE users ADD COLUMN away_until BIGINT NOT NULL DEFAULT 0;

CREATE TABLE notice_choices (
    user_id c_text NOT NULL REFERENCES users,
    topic c_text NOT NULL,
    is_on BIGINT NOT NULL,
    PRIMARY KEY (user_id, topic)
);

CREATE TABLE secrets (name c_text PRIMARY KEY, set_at BIGINT NOT NULL, ciphertext BYTEA NOT NULL);

-- Documents other than Butlers and policies

CREATE TABLE documents (
    kind c_text NOT NULL,
    name c_text NOT NULL,
    version BIGINT NOT NULL,
    is_live BIGINT NOT NULL,
    published_by c_text NOT NULL REFERENCES users,
    published_at BIGINT NOT NULL,
    source_format c_text NOT NULL,
    source_text c_text NOT NULL,
    PRIMARY KEY (kind, name, version)
);
CREATE UNIQUE INDEX documents_live ON documents (kind, name) WHERE is_live = 1;
CREATE TRIGGER documents_frozen
BEFORE UPDATE OF kind, name, version, published_by, published_at, source_format, source_text ON documents
FOR EACH ROW EXECUTE FUNCTION refuse('a published document is frozen');

-- What `apply` last left of each document, of any kind.
CREATE TABLE applied (
    identity_sha256 c_text PRIMARY KEY,
    text_sha256 c_text NOT NULL
);

-- Search. A copy of a Node leaves these tables out, and indexes anew.

CREATE TABLE search_keys (ciphertext BYTEA NOT NULL);

CREATE TABLE search_backlog (
    at BIGINT NOT NULL,
    about_id c_text NOT NULL,
    case_id c_text NOT NULL,
    PRIMARY KEY (at, about_id, case_id)
);

INSERT INTO search_backlog (at, about_id, case_id)
SELECT at, about_id, case_id FROM events WHERE kind IN ('received', 'copy_filed')
UNION SELECT created_at, id, case_id FROM sends WHERE state = 'sent';

CREATE TABLE search_items (
    place BIGINT PRIMARY KEY,
    case_id c_text NOT NULL,
    about_id c_text NOT NULL
);
CREATE UNIQUE INDEX search_items_once ON search_items (case_id, about_id);

CREATE TABLE search_words (rowid BIGINT PRIMARY KEY, words TSVECTOR NOT NULL);
CREATE INDEX search_words_found ON search_words USING gin (words);

-- A query of FTS5's, which has only words, brackets, AND and OR.
CREATE FUNCTION as_query(query TEXT) RETURNS TSQUERY LANGUAGE sql IMMUTABLE AS $$
    SELECT replace(replace(query, ' AND ', ' & '), ' OR ', ' | ')::TSQUERY
$$;

CREATE SEQUENCE case_numbers;
SELECT setval('case_numbers', max(number)) FROM cases;

-- Triggers

ALTER TABLE butler_versions ADD COLUMN trigger_event c_text;
ALTER TABLE butler_versions ADD COLUMN priority BIGINT NOT NULL DEFAULT 100;

ALTER TABLE runs ALTER COLUMN message_id DROP NOT NULL;
ALTER TABLE runs DROP CONSTRAINT runs_message_id_version_id_key;
DROP INDEX runs_once;
ALTER TABLE runs DROP COLUMN event_seq;
ALTER TABLE runs ADD COLUMN occasion c_text;
UPDATE runs SET occasion = message_id;
ALTER TABLE runs ALTER COLUMN occasion SET NOT NULL;
ALTER TABLE runs ADD COLUMN chain c_text;
ALTER TABLE runs ADD COLUMN root_id c_text;
ALTER TABLE runs ADD COLUMN has_handled BIGINT NOT NULL DEFAULT 0;
CREATE UNIQUE INDEX runs_once ON runs (occasion, butler_id);
CREATE INDEX runs_caused ON runs (root_id) WHERE root_id IS NOT NULL;

-- A Butler whose turn came, and which made no run.
CREATE TABLE passed_over (
    occasion c_text NOT NULL,
    butler_id c_text NOT NULL,
    case_id c_text NOT NULL,
    trigger_event c_text NOT NULL,
    at BIGINT NOT NULL,
    why c_text NOT NULL,
    PRIMARY KEY (occasion, butler_id)
);
CREATE INDEX passed_over_by_case ON passed_over (case_id, at);

-- The order in which a Butler that assigns in turn last chose each person.
CREATE TABLE rotas (
    butler_id c_text NOT NULL,
    principal_id c_text NOT NULL,
    place BIGINT NOT NULL,
    PRIMARY KEY (butler_id, principal_id)
);

CREATE TRIGGER btv_trigger_frozen BEFORE UPDATE OF trigger_event, priority ON butler_versions
FOR EACH ROW EXECUTE FUNCTION refuse('a published version is frozen');

-- Calls and approvals

-- The call that a run waits for. What it asks is in the run's journal.
CREATE TABLE calls (
    run_id c_text PRIMARY KEY REFERENCES runs,
    step BIGINT NOT NULL,
    attempts BIGINT NOT NULL DEFAULT 0,
    misfits BIGINT NOT NULL DEFAULT 0,
    is_in_flight BIGINT NOT NULL DEFAULT 0,
    was_safe_to_repeat BIGINT
);

CREATE TABLE model_tokens (
    day BIGINT NOT NULL,
    model c_text NOT NULL,
    tokens BIGINT NOT NULL,
    PRIMARY KEY (day, model)
);

CREATE TABLE approval_requests (
    id c_text NOT NULL PRIMARY KEY,
    run_id c_text NOT NULL REFERENCES runs,
    step BIGINT NOT NULL,
    mailbox_id c_text NOT NULL,
    is_optional BIGINT NOT NULL,
    state c_text NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    decided_by c_text REFERENCES users,
    ciphertext BYTEA NOT NULL
);
CREATE INDEX approval_requests_by_run ON approval_requests (run_id);
CREATE INDEX approval_requests_listed ON approval_requests (mailbox_id, state, id);

-- Retention

-- An erased case stays as a row in the folder 'erased', which keeps its number and what reports count.
CREATE INDEX runs_by_case ON runs (case_id);
CREATE INDEX message_ids_by_case ON message_ids (case_id);

CREATE TABLE holds (
    id c_text NOT NULL PRIMARY KEY,
    case_id c_text REFERENCES cases,
    mailbox_id c_text REFERENCES mailboxes,
    address c_text,
    placed_by c_text NOT NULL REFERENCES users,
    placed_at BIGINT NOT NULL,
    reason_ciphertext BYTEA NOT NULL
);

-- A digest of each erased row of `message_ids`, so that its message is not fetched or imported again.
CREATE TABLE erased_messages (sha256 c_text PRIMARY KEY);

CREATE TABLE service_health (
    service c_text PRIMARY KEY,
    answered BIGINT NOT NULL,
    failed BIGINT NOT NULL,
    fault c_text,
    tried_at BIGINT NOT NULL
);

-- Deleting a row checks each table that may refer to it.
CREATE INDEX runs_answering ON runs (message_id);
CREATE INDEX drafts_by_run ON drafts (run_id);
CREATE INDEX drafts_by_parent ON drafts (parent_id);
CREATE INDEX sends_by_draft ON sends (draft_id);
CREATE INDEX messages_by_content ON messages (content_seq);

CREATE FUNCTION uncount_row() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    CASE TG_TABLE_NAME
        WHEN 'messages' THEN
            PERFORM move_tally('messages', OLD.mailbox_id, '', NULL), move_tally('erased', OLD.mailbox_id, NULL, '');
        WHEN 'sends' THEN PERFORM move_tally('sends', mailbox_id, OLD.state, NULL) FROM cases WHERE id = OLD.case_id;
    END CASE;
    RETURN NULL;
END $$;

CREATE TRIGGER messages_uncounted AFTER DELETE ON messages FOR EACH ROW EXECUTE FUNCTION uncount_row();
CREATE TRIGGER sends_uncounted AFTER DELETE ON sends FOR EACH ROW EXECUTE FUNCTION uncount_row();

DROP TRIGGER drafts_frozen ON drafts;
CREATE TRIGGER drafts_frozen
BEFORE UPDATE OF id, mailbox_id, run_id, parent_id, from_address, recipients, subject, trimmings ON drafts
FOR EACH ROW EXECUTE FUNCTION refuse('a draft is frozen');
CREATE TRIGGER draft_bodies_frozen BEFORE UPDATE OF body_ciphertext ON drafts
FOR EACH ROW WHEN (substr(NEW.body_ciphertext, 1, 5) <= substr(OLD.body_ciphertext, 1, 5))
EXECUTE FUNCTION refuse('a draft is frozen');

-- Signing in

ALTER TABLE users ADD COLUMN password_hash c_text;
ALTER TABLE sessions ALTER COLUMN token_id DROP NOT NULL, ADD COLUMN user_id c_text REFERENCES users;
UPDATE sessions SET user_id = (SELECT user_id FROM tokens WHERE id = token_id);
ALTER TABLE sessions ALTER COLUMN user_id SET NOT NULL;

CREATE TABLE invitations (
    sha256 c_text PRIMARY KEY,
    user_id c_text NOT NULL REFERENCES users,
    expires_at BIGINT NOT NULL
);

-- By the digest of the address that was typed, whether or not it is a user's.
CREATE TABLE guesses (
    sha256 c_text PRIMARY KEY,
    count BIGINT NOT NULL,
    last_at BIGINT NOT NULL
);
CREATE INDEX guesses_by_age ON guesses (last_at);

-- Agents

ALTER TABLE tokens ADD COLUMN scope c_text;
ALTER TABLE tokens ADD COLUMN expires_at BIGINT;
ALTER TABLE sends ADD COLUMN is_by_agent BIGINT NOT NULL DEFAULT 0;
ALTER TABLE cases ADD COLUMN has_agent_s_work BIGINT NOT NULL DEFAULT 0;
