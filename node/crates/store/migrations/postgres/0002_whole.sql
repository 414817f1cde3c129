-- Stored format 2 whole, which is the first on PostgreSQL. The SQLite migrations say what each column means.
-- A released migration is never edited.

CREATE TABLE stored_format (format BIGINT NOT NULL);
INSERT INTO stored_format VALUES (0);

-- Text that sorts by its bytes, as in SQLite, whatever the database's locale.
CREATE DOMAIN c_text AS TEXT COLLATE "C";

-- What queries use of SQLite's functions

-- The strings of a JSON list. A NUL is spelt as in any other text, once no escaped backslash can be taken for one.
CREATE FUNCTION listed(list TEXT) RETURNS TEXT[] LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
    RETURN ARRAY(SELECT json_array_elements_text(
        replace(replace(list, E'\\\\', E'\\u005c'), E'\\u0000', E'\uFDD0' || '0')::json
    ));
END $$;

CREATE FUNCTION json_each(list TEXT) RETURNS TABLE (key BIGINT, value TEXT) LANGUAGE sql IMMUTABLE AS $$
    SELECT place - 1, item FROM unnest(listed(list)) WITH ORDINALITY AS items (item, place)
$$;

CREATE FUNCTION sorted_json(items TEXT[]) RETURNS TEXT LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN RETURN to_json(ARRAY(SELECT item FROM unnest(items) item ORDER BY item COLLATE "C")); END $$;

CREATE AGGREGATE json_group_array(TEXT) (SFUNC = array_append, STYPE = TEXT[], INITCOND = '{}', FINALFUNC = sorted_json);

CREATE FUNCTION instr(whole TEXT, part TEXT) RETURNS INTEGER LANGUAGE sql IMMUTABLE AS $$ SELECT strpos(whole, part) $$;

CREATE FUNCTION last_insert_rowid() RETURNS BIGINT LANGUAGE sql AS $$ SELECT lastval() $$;

CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE EXCEPTION '%', TG_ARGV[0]; END $$;

CREATE TABLE vault_keys (generation BIGINT PRIMARY KEY, proof BYTEA NOT NULL);

CREATE TABLE audit (
    seq BIGINT PRIMARY KEY,
    format BIGINT NOT NULL,
    at BIGINT NOT NULL,
    actor c_text,
    action c_text NOT NULL,
    subject c_text NOT NULL,
    detail c_text NOT NULL,
    hash c_text NOT NULL
);
CREATE TRIGGER audit_frozen BEFORE UPDATE ON audit
FOR EACH ROW EXECUTE FUNCTION refuse('the audit trail is append-only');

-- The directory

CREATE TABLE settings (key c_text PRIMARY KEY, value c_text NOT NULL);

CREATE TABLE org_snapshots (seq BIGINT PRIMARY KEY, json c_text NOT NULL);
INSERT INTO org_snapshots VALUES (1, '{}');

-- The name of a Butler or a policy may be longer than an ordered index can hold.
CREATE TABLE principals (id c_text PRIMARY KEY, name c_text NOT NULL, EXCLUDE USING hash (name WITH =));

CREATE TABLE users (
    id c_text PRIMARY KEY REFERENCES principals,
    email c_text NOT NULL UNIQUE CHECK (strpos(email, '@') > 0),
    is_admin BIGINT NOT NULL,
    is_disabled BIGINT NOT NULL DEFAULT 0,
    notified_at BIGINT NOT NULL DEFAULT 0,
    digest_fault c_text,
    away_until BIGINT NOT NULL DEFAULT 0,
    password_hash c_text
);

CREATE TABLE butlers (
    id c_text PRIMARY KEY REFERENCES principals,
    name c_text NOT NULL CHECK (strpos(name, '@') = 0),
    paused BIGINT NOT NULL DEFAULT 0,
    EXCLUDE USING hash (name WITH =)
);

CREATE TABLE tokens (
    id c_text PRIMARY KEY,
    user_id c_text NOT NULL REFERENCES users,
    sha256 c_text NOT NULL UNIQUE,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT,
    scope c_text,
    expires_at BIGINT
);

CREATE TABLE sessions (
    sha256 c_text PRIMARY KEY,
    token_id c_text REFERENCES tokens,
    expires_at BIGINT NOT NULL,
    user_id c_text NOT NULL REFERENCES users
);

CREATE TABLE mailboxes (
    id c_text PRIMARY KEY,
    address c_text NOT NULL UNIQUE,
    sender c_text,
    profile c_text NOT NULL DEFAULT '{}'
);

CREATE TABLE addresses (address c_text PRIMARY KEY, mailbox_id c_text NOT NULL REFERENCES mailboxes);
CREATE INDEX addresses_by_mailbox ON addresses (mailbox_id);

CREATE TABLE grants (
    mailbox_id c_text NOT NULL REFERENCES mailboxes,
    principal_id c_text NOT NULL REFERENCES principals,
    relation c_text NOT NULL,
    PRIMARY KEY (mailbox_id, principal_id, relation)
);
CREATE INDEX grants_by_principal ON grants (principal_id);

-- Versions

CREATE TABLE butler_versions (
    id c_text PRIMARY KEY,
    butler_id c_text NOT NULL REFERENCES butlers,
    state c_text NOT NULL CHECK (state IN ('draft', 'published', 'superseded')),
    version BIGINT,
    mailbox_id c_text REFERENCES mailboxes,
    published_by c_text REFERENCES users,
    published_at BIGINT,
    source_format c_text NOT NULL,
    ast_sha256 c_text NOT NULL,
    source_sha256 c_text NOT NULL,
    ast_json c_text NOT NULL,
    source_text c_text NOT NULL,
    trigger_event c_text,
    priority BIGINT NOT NULL DEFAULT 100,
    UNIQUE (butler_id, version),
    CHECK ((state = 'draft') = (version IS NULL)),
    CHECK (state = 'draft' OR (mailbox_id IS NOT NULL AND published_by IS NOT NULL AND published_at IS NOT NULL))
);
CREATE UNIQUE INDEX btv_one_draft ON butler_versions (butler_id) WHERE state = 'draft';
CREATE UNIQUE INDEX btv_one_live ON butler_versions (butler_id) WHERE state = 'published';
CREATE INDEX btv_listening ON butler_versions (mailbox_id) WHERE state = 'published';

CREATE TRIGGER btv_frozen BEFORE UPDATE ON butler_versions
FOR EACH ROW WHEN (OLD.state <> 'draft' AND to_jsonb(NEW) - 'state' <> to_jsonb(OLD) - 'state')
EXECUTE FUNCTION refuse('a published version is frozen');

CREATE TRIGGER btv_trigger_frozen BEFORE UPDATE OF trigger_event, priority ON butler_versions
FOR EACH ROW EXECUTE FUNCTION refuse('a published version is frozen');

CREATE TRIGGER btv_forward_only BEFORE UPDATE ON butler_versions
FOR EACH ROW WHEN (OLD.state <> 'draft' AND (NEW.state IN (OLD.state, 'superseded')) IS NOT TRUE)
EXECUTE FUNCTION refuse('a published version can only be superseded');

CREATE TABLE policy_versions (
    id c_text PRIMARY KEY,
    name c_text NOT NULL,
    version BIGINT NOT NULL,
    state c_text NOT NULL CHECK (state IN ('published', 'superseded')),
    conditions c_text NOT NULL,
    outcome c_text NOT NULL,
    approvals BIGINT NOT NULL,
    published_by c_text NOT NULL REFERENCES users,
    published_at BIGINT NOT NULL,
    source_text c_text NOT NULL,
    EXCLUDE USING hash ((name || ' ' || version::text) WITH =)
);
CREATE UNIQUE INDEX policies_live ON policy_versions (md5(name)) WHERE state = 'published';

CREATE TRIGGER policies_frozen
BEFORE UPDATE OF id, name, version, conditions, outcome, approvals, published_by, published_at, source_text ON policy_versions
FOR EACH ROW EXECUTE FUNCTION refuse('a published policy is frozen');

CREATE TRIGGER policies_forward_only BEFORE UPDATE OF state ON policy_versions
FOR EACH ROW WHEN (NEW.state <> 'superseded') EXECUTE FUNCTION refuse('a published policy can only be superseded');

-- Inbound mail

CREATE TABLE cases (
    id c_text PRIMARY KEY,
    conversation_id c_text NOT NULL UNIQUE,
    mailbox_id c_text NOT NULL REFERENCES mailboxes,
    state c_text NOT NULL,
    assignee_id c_text REFERENCES principals,
    last_message_id c_text,
    message_count BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    correspondent c_text,
    subject c_text NOT NULL,
    folder c_text NOT NULL DEFAULT 'inbox',
    number BIGINT NOT NULL DEFAULT 0,
    requester c_text,
    waiting_on c_text NOT NULL DEFAULT 'nobody',
    waiting_since BIGINT,
    active_at BIGINT NOT NULL DEFAULT 0,
    snoozed_until BIGINT,
    routed_to_id c_text,
    merged_into_id c_text,
    has_agent_s_work BIGINT NOT NULL DEFAULT 0,
    CHECK ((state = 'claimed') = (assignee_id IS NOT NULL))
);
CREATE INDEX cases_held ON cases (assignee_id, mailbox_id, id) WHERE assignee_id IS NOT NULL;

CREATE TABLE participants (case_id c_text NOT NULL REFERENCES cases, address c_text NOT NULL);
-- A sender chooses these, and can write one that is too long for an index.
CREATE UNIQUE INDEX participants_once ON participants (case_id, md5(address));

CREATE TABLE message_contents (seq BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY, ciphertext BYTEA NOT NULL);
-- Ciphertext does not compress.
ALTER TABLE message_contents ALTER ciphertext SET STORAGE EXTERNAL;

CREATE TABLE messages (
    id c_text PRIMARY KEY,
    mailbox_id c_text NOT NULL REFERENCES mailboxes,
    case_id c_text NOT NULL REFERENCES cases,
    content_seq BIGINT NOT NULL REFERENCES message_contents,
    bytes BIGINT NOT NULL,
    received_at BIGINT NOT NULL,
    is_sent_copy BIGINT NOT NULL,
    automated_reason c_text,
    return_path c_text NOT NULL,
    from_address c_text,
    reply_to c_text,
    redeliveries BIGINT NOT NULL DEFAULT 0,
    paused_butlers c_text,
    subject c_text NOT NULL,
    header_id c_text,
    ancestors c_text NOT NULL,
    is_history BIGINT NOT NULL DEFAULT 0,
    is_junk BIGINT NOT NULL DEFAULT 0,
    caution c_text,
    reply_address c_text,
    delivered_to c_text
);
CREATE INDEX messages_listed ON messages (mailbox_id, id);
CREATE INDEX messages_by_case ON messages (case_id, id);

CREATE TABLE message_ids (
    mailbox_id c_text NOT NULL,
    header_id c_text NOT NULL,
    fingerprint BYTEA NOT NULL,
    case_id c_text NOT NULL,
    message_id c_text,
    PRIMARY KEY (mailbox_id, header_id, fingerprint)
);

CREATE TABLE events (
    case_id c_text NOT NULL REFERENCES cases,
    seq BIGINT NOT NULL,
    kind c_text NOT NULL,
    at BIGINT NOT NULL,
    actor_id c_text,
    cause_id c_text,
    about_id c_text,
    turn c_text,
    note_ciphertext BYTEA,
    detail c_text,
    is_carried BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (case_id, seq)
);

-- Runs and jobs

CREATE TABLE runs (
    id c_text PRIMARY KEY,
    message_id c_text REFERENCES messages,
    version_id c_text NOT NULL REFERENCES butler_versions,
    butler_id c_text NOT NULL,
    mailbox_id c_text NOT NULL,
    case_id c_text NOT NULL,
    org_seq BIGINT NOT NULL REFERENCES org_snapshots,
    state c_text NOT NULL,
    reason c_text,
    created_at BIGINT NOT NULL,
    occasion c_text NOT NULL,
    chain c_text,
    root_id c_text,
    has_handled BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX runs_listed ON runs (mailbox_id, state, butler_id, id);

CREATE TABLE journal (
    run_id c_text NOT NULL REFERENCES runs,
    step BIGINT NOT NULL,
    format BIGINT NOT NULL,
    node c_text NOT NULL,
    spent BIGINT NOT NULL,
    ciphertext BYTEA NOT NULL,
    PRIMARY KEY (run_id, step)
);

CREATE TABLE jobs (
    kind c_text NOT NULL,
    subject c_text NOT NULL,
    mailbox_id c_text,
    due_at BIGINT NOT NULL,
    leased_until BIGINT,
    attempts BIGINT NOT NULL DEFAULT 0,
    paused_by c_text,
    detail c_text,
    PRIMARY KEY (kind, subject)
);
CREATE INDEX jobs_ready ON jobs (kind, coalesce(leased_until, due_at), subject) WHERE paused_by IS NULL;
CREATE INDEX jobs_paused ON jobs (paused_by) WHERE paused_by IS NOT NULL;

-- Outbound mail

CREATE TABLE drafts (
    id c_text PRIMARY KEY,
    mailbox_id c_text NOT NULL REFERENCES mailboxes,
    run_id c_text REFERENCES runs,
    parent_id c_text REFERENCES messages,
    from_address c_text NOT NULL,
    recipients c_text NOT NULL,
    subject c_text NOT NULL,
    body_ciphertext BYTEA NOT NULL,
    trimmings c_text NOT NULL DEFAULT '{}'
);
CREATE TRIGGER drafts_frozen
BEFORE UPDATE OF id, mailbox_id, run_id, parent_id, from_address, recipients, subject, trimmings ON drafts
FOR EACH ROW EXECUTE FUNCTION refuse('a draft is frozen');
CREATE TRIGGER draft_bodies_frozen BEFORE UPDATE OF body_ciphertext ON drafts
FOR EACH ROW WHEN (substr(NEW.body_ciphertext, 1, 5) <= substr(OLD.body_ciphertext, 1, 5))
EXECUTE FUNCTION refuse('a draft is frozen');

CREATE TABLE sends (
    id c_text PRIMARY KEY,
    draft_id c_text NOT NULL REFERENCES drafts,
    mailbox_id c_text NOT NULL,
    case_id c_text NOT NULL REFERENCES cases,
    author_id c_text NOT NULL REFERENCES principals,
    run_id c_text,
    sponsor_id c_text,
    idempotency_key c_text,
    created_at BIGINT NOT NULL,
    state c_text NOT NULL,
    reason c_text,
    unattended BIGINT NOT NULL,
    released_by c_text REFERENCES users,
    policies c_text NOT NULL,
    attempts BIGINT NOT NULL DEFAULT 0,
    first_attempt_at BIGINT,
    awaited_step BIGINT,
    held_anew BIGINT NOT NULL DEFAULT 0,
    may_have_left BIGINT NOT NULL DEFAULT 0,
    awaiting_run_id c_text,
    is_by_agent BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX sends_listed ON sends (mailbox_id, state, author_id, id);
CREATE INDEX sends_by_case ON sends (case_id, id);
CREATE INDEX sends_awaiting ON sends (reason, created_at, id) WHERE state = 'awaiting';
CREATE UNIQUE INDEX sends_once ON sends (author_id, idempotency_key) WHERE idempotency_key IS NOT NULL;

CREATE TRIGGER sends_sealed BEFORE UPDATE OF id, draft_id, mailbox_id, author_id, run_id, sponsor_id ON sends
FOR EACH ROW EXECUTE FUNCTION refuse('a send is sealed');

CREATE TABLE send_outcomes (
    send_id c_text NOT NULL REFERENCES sends,
    address c_text NOT NULL,
    state c_text NOT NULL,
    detail c_text,
    PRIMARY KEY (send_id, address)
);

CREATE TABLE approvals (
    send_id c_text NOT NULL REFERENCES sends,
    user_id c_text NOT NULL REFERENCES users,
    PRIMARY KEY (send_id, user_id)
);

CREATE TABLE unattended_replies (
    day BIGINT NOT NULL,
    address c_text NOT NULL,
    count BIGINT NOT NULL,
    PRIMARY KEY (day, address)
);

CREATE TABLE traffic (minute BIGINT PRIMARY KEY, sent BIGINT NOT NULL, bounced BIGINT NOT NULL);

-- Tallies. Each mailbox has its own rows, which only the holder of its lock changes, so that none waits for another.

CREATE TABLE tallies (
    counted c_text NOT NULL,
    name c_text NOT NULL,
    mailbox_id c_text NOT NULL,
    count BIGINT NOT NULL,
    PRIMARY KEY (counted, name, mailbox_id)
);

-- Changing one row many times in a transaction takes quadratic time, so a restore counts once, at its end.
CREATE FUNCTION move_tally(what TEXT, mailbox TEXT, was TEXT, becomes TEXT) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF was IS DISTINCT FROM becomes AND current_setting('mailda.loading', true) IS DISTINCT FROM 'on' THEN
        INSERT INTO tallies (counted, name, mailbox_id, count)
        SELECT what, name, mailbox, change FROM (VALUES (was, -1), (becomes, 1)) moves (name, change) WHERE name IS NOT NULL
        ON CONFLICT (counted, name, mailbox_id) DO UPDATE SET count = tallies.count + excluded.count;
    END IF;
END $$;

CREATE FUNCTION count_row() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    CASE TG_TABLE_NAME
        WHEN 'messages' THEN PERFORM move_tally('messages', NEW.mailbox_id, NULL, '');
        WHEN 'cases' THEN PERFORM move_tally('cases_held', NEW.mailbox_id, OLD.assignee_id, NEW.assignee_id);
        WHEN 'runs' THEN PERFORM move_tally('runs', NEW.mailbox_id, OLD.state, NEW.state);
        WHEN 'sends' THEN PERFORM move_tally('sends', mailbox_id, OLD.state, NEW.state) FROM cases WHERE id = NEW.case_id;
    END CASE;
    RETURN NULL;
END $$;

CREATE TRIGGER messages_counted AFTER INSERT ON messages FOR EACH ROW EXECUTE FUNCTION count_row();
CREATE TRIGGER cases_counted AFTER UPDATE OF assignee_id ON cases FOR EACH ROW EXECUTE FUNCTION count_row();
CREATE TRIGGER runs_counted AFTER INSERT ON runs FOR EACH ROW EXECUTE FUNCTION count_row();
CREATE TRIGGER runs_recounted AFTER UPDATE OF state ON runs FOR EACH ROW EXECUTE FUNCTION count_row();
CREATE TRIGGER sends_counted AFTER INSERT ON sends FOR EACH ROW EXECUTE FUNCTION count_row();
CREATE TRIGGER sends_recounted AFTER UPDATE OF state ON sends FOR EACH ROW EXECUTE FUNCTION count_row();

-- Hosted mailboxes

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

-- Cases

CREATE INDEX cases_listed ON cases (mailbox_id, folder, state, waiting_on, id);
CREATE INDEX cases_active ON cases (mailbox_id, folder, state, waiting_on, active_at, id);
CREATE INDEX cases_numbered ON cases (number);
CREATE INDEX cases_snoozed ON cases (mailbox_id, id) WHERE snoozed_until IS NOT NULL;
CREATE INDEX cases_merged ON cases (merged_into_id) WHERE merged_into_id IS NOT NULL;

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

CREATE TABLE draft_files (
    draft_id c_text NOT NULL REFERENCES drafts,
    position BIGINT NOT NULL,
    description_ciphertext BYTEA NOT NULL,
    content_ciphertext BYTEA NOT NULL,
    PRIMARY KEY (draft_id, position)
);

-- Choices and secrets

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

-- Triggers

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

-- Signing in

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
