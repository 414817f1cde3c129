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
    digest_fault c_text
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
    revoked_at BIGINT
);

CREATE TABLE sessions (
    sha256 c_text PRIMARY KEY,
    token_id c_text NOT NULL REFERENCES tokens,
    expires_at BIGINT NOT NULL
);

CREATE TABLE mailboxes (id c_text PRIMARY KEY, address c_text NOT NULL UNIQUE, sender c_text);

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
    CHECK ((state = 'claimed') = (assignee_id IS NOT NULL))
);
CREATE INDEX cases_listed ON cases (mailbox_id, state, id);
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
    ancestors c_text NOT NULL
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
    PRIMARY KEY (case_id, seq)
);

-- Runs and jobs

CREATE TABLE runs (
    id c_text PRIMARY KEY,
    message_id c_text NOT NULL REFERENCES messages,
    version_id c_text NOT NULL REFERENCES butler_versions,
    butler_id c_text NOT NULL,
    mailbox_id c_text NOT NULL,
    case_id c_text NOT NULL,
    org_seq BIGINT NOT NULL REFERENCES org_snapshots,
    state c_text NOT NULL,
    reason c_text,
    created_at BIGINT NOT NULL,
    event_seq BIGINT NOT NULL DEFAULT 0,
    UNIQUE (message_id, version_id)
);
CREATE INDEX runs_listed ON runs (mailbox_id, state, butler_id, id);
CREATE UNIQUE INDEX runs_once ON runs (case_id, event_seq, butler_id);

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
    body_ciphertext BYTEA NOT NULL
);
CREATE TRIGGER drafts_frozen BEFORE UPDATE ON drafts FOR EACH ROW EXECUTE FUNCTION refuse('a draft is frozen');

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
    may_have_left BIGINT NOT NULL DEFAULT 0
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
