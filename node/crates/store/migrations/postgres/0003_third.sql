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

-- Each transaction calls this first. It is a function so that its plans are kept, behind a pooler too. Every later
-- format must keep it, since it is how a process learns the format.
CREATE FUNCTION begin_transaction(
    lock_timeout text, synchronous_commit text, idle_timeout text, node_lock BIGINT, is_exclusive BIGINT,
    OUT stored BIGINT, OUT key_generation BIGINT, OUT snapshot_number BIGINT, OUT now BIGINT, OUT link_mark text
) LANGUAGE plpgsql AS $$
BEGIN
    -- A plan that was made while a table was small would scan it. An operator's own `off` would make 250 a lie.
    PERFORM set_config('lock_timeout', lock_timeout, true), set_config('enable_seqscan', 'off', true),
        set_config('jit', 'off', true), set_config('synchronous_commit',
            coalesce(synchronous_commit, replace(current_setting('synchronous_commit'), 'off', 'on')), true);
    IF node_lock IS NOT NULL THEN
        PERFORM set_config('idle_in_transaction_session_timeout', idle_timeout, true), CASE is_exclusive
            WHEN 1 THEN pg_advisory_xact_lock(node_lock) ELSE pg_advisory_xact_lock_shared(node_lock) END;
    END IF;
    -- This is a statement of its own, so that it sees what was committed while the lock was waited for.
    SELECT format, (SELECT coalesce(max(generation), 0) FROM vault_keys), (SELECT number FROM snapshot_generation),
        (extract(epoch FROM clock_timestamp()) * 1000)::bigint, current_setting('mailda.link', true)
    INTO stored, key_generation, snapshot_number, now, link_mark FROM stored_format;
END $$;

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

-- Documents that were last applied from one folder share a random `folder_id`. `depth` counts the folders below it.
ALTER TABLE applied ADD COLUMN folder_id c_text;
ALTER TABLE applied ADD COLUMN depth BIGINT;

-- Which of its Butler's events started a run. An earlier run's Butler has only one.
ALTER TABLE runs ADD COLUMN trigger_event TEXT;

-- For a mailbox that has been removed, the one that has its cases now.
ALTER TABLE mailboxes ADD COLUMN heir_id TEXT;

-- An account that is only read leaves its mailbox's sends to the relay.
ALTER TABLE accounts ADD COLUMN has_smtp BIGINT NOT NULL DEFAULT 1;

-- The Message-IDs that the first message of a case cites, so that it can be joined if one of them is filed later.
CREATE TABLE awaited_parents (
    message_id c_text NOT NULL,
    header_id c_text NOT NULL,
    mailbox_id c_text NOT NULL,
    PRIMARY KEY (message_id, header_id)
);
CREATE INDEX awaited_parents_by_header ON awaited_parents (mailbox_id, header_id);
INSERT INTO awaited_parents (message_id, header_id, mailbox_id)
SELECT DISTINCT m.id, cited.value, m.mailbox_id FROM messages m CROSS JOIN json_each(m.ancestors) cited
WHERE NOT EXISTS (SELECT 1 FROM message_ids WHERE mailbox_id = m.mailbox_id AND header_id = cited.value);

-- The account with which a user first signed in at an OpenID provider. The provider is its issuer and our client id.
ALTER TABLE users ADD COLUMN sso_provider c_text;
ALTER TABLE users ADD COLUMN sso_subject c_text;

-- The mailboxes that a version listens to besides `mailbox_id`, as JSON.
ALTER TABLE butler_versions ADD COLUMN other_mailbox_ids c_text NOT NULL DEFAULT '[]';
CREATE TRIGGER btv_mailboxes_frozen BEFORE UPDATE OF other_mailbox_ids ON butler_versions
FOR EACH ROW EXECUTE FUNCTION refuse('a published version is frozen');
ALTER TABLE users ADD COLUMN name c_text;
ALTER TABLE users ADD COLUMN title c_text;
ALTER TABLE users ADD COLUMN undo_seconds BIGINT;

ALTER TABLE sends ADD COLUMN scheduled_for BIGINT;

CREATE TABLE saved_drafts (
    id c_text NOT NULL PRIMARY KEY,
    user_id c_text NOT NULL REFERENCES users,
    case_id c_text REFERENCES cases,
    parent_id c_text,
    revision BIGINT NOT NULL,
    saved_at BIGINT NOT NULL,
    became_id c_text,
    ciphertext BYTEA
);
CREATE INDEX saved_drafts_by_user ON saved_drafts (user_id, saved_at);
CREATE INDEX saved_drafts_by_case ON saved_drafts (case_id);
CREATE TABLE saved_draft_files (
    draft_id c_text NOT NULL REFERENCES saved_drafts,
    position BIGINT NOT NULL,
    description_ciphertext BYTEA NOT NULL,
    content_ciphertext BYTEA NOT NULL,
    PRIMARY KEY (draft_id, position)
);

CREATE INDEX sends_partly_sent ON sends (mailbox_id, id) WHERE state = 'sent' AND reason IS NOT NULL;

CREATE TABLE mentions (
    user_id c_text NOT NULL REFERENCES users,
    note_id c_text NOT NULL,
    case_id c_text NOT NULL REFERENCES cases,
    is_read BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (user_id, note_id)
);
CREATE INDEX mentions_by_case ON mentions (case_id);
CREATE INDEX mentions_unread ON mentions (user_id, note_id) WHERE is_read = 0;

CREATE TABLE presence (
    case_id c_text NOT NULL,
    user_id c_text NOT NULL REFERENCES users,
    is_writing BIGINT NOT NULL,
    seen_at BIGINT NOT NULL,
    PRIMARY KEY (case_id, user_id)
);

ALTER TABLE users ADD COLUMN factor_ciphertext BYTEA;
ALTER TABLE users ADD COLUMN factor_step BIGINT NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN has_second_factor BIGINT NOT NULL DEFAULT 0;
ALTER TABLE invitations ADD COLUMN notice_token c_text; -- in the Message-ID of the notice that held the link
CREATE TABLE recovery_codes (
    user_id c_text NOT NULL REFERENCES users,
    sha256 c_text NOT NULL,
    PRIMARY KEY (user_id, sha256)
);

CREATE TABLE views (
    id c_text NOT NULL PRIMARY KEY,
    owner_id c_text NOT NULL,
    name c_text NOT NULL,
    query_ciphertext BYTEA NOT NULL,
    UNIQUE (owner_id, name)
);

-- Approvals by a Team. `stages` is JSON.
ALTER TABLE policy_versions ADD COLUMN stages c_text NOT NULL DEFAULT '[]';
ALTER TABLE approval_requests ADD COLUMN team c_text;

-- The values that an operation is done once for.
CREATE TABLE once_calls (
    -- Of the connector, the operation and the value. It is the Idempotency-Key too.
    key_sha256 c_text NOT NULL PRIMARY KEY,
    -- The run and the step that may do it.
    owner c_text NOT NULL,
    -- How many of its attempts have done it, or may have.
    attempts BIGINT NOT NULL
);

-- The recent calls of hooks that found a case.
CREATE TABLE hook_calls (
    -- Of the hook, and of what tells one call of it from another.
    key_sha256 c_text NOT NULL PRIMARY KEY,
    case_id c_text NOT NULL REFERENCES cases,
    received_at BIGINT NOT NULL,
    ciphertext BYTEA NOT NULL
);
CREATE INDEX hook_calls_by_age ON hook_calls (received_at);
CREATE INDEX hook_calls_of_case ON hook_calls (case_id);

ALTER TABLE passed_over RENAME TO passed_over_singly;
ALTER INDEX passed_over_pkey RENAME TO passed_over_singly_pkey;
DROP INDEX passed_over_by_case;
CREATE TABLE passed_over (
    occasion c_text PRIMARY KEY,
    case_id c_text NOT NULL,
    trigger_event c_text NOT NULL,
    at BIGINT NOT NULL,
    unmatched c_text NOT NULL,
    reasons c_text NOT NULL
);
CREATE INDEX passed_over_by_case ON passed_over (case_id);
INSERT INTO passed_over (occasion, case_id, trigger_event, at, unmatched, reasons)
SELECT occasion, min(case_id), min(trigger_event), min(at), '[]',
    json_agg(json_build_object('why', why, 'is_a_miss', FALSE, 'butlers', json_build_array(butler_id)))::TEXT
FROM passed_over_singly GROUP BY occasion;
DROP TABLE passed_over_singly;

-- Automation that is in doubt waits for a person.

ALTER TABLE runs ADD COLUMN doubt c_text; -- why its sends, and its calls that change anything, wait
ALTER TABLE runs ADD COLUMN earlier_butler c_text; -- the name of the first that fell short before it
ALTER TABLE calls ADD COLUMN is_approved BIGINT NOT NULL DEFAULT 0;
ALTER TABLE approval_requests ADD COLUMN is_for_a_call BIGINT NOT NULL DEFAULT 0;
ALTER TABLE butlers ADD COLUMN is_drafted_by_agent BIGINT NOT NULL DEFAULT 0; -- an agent wrote its newest draft
-- Who wrote an earlier draft was not recorded.
UPDATE butlers SET is_drafted_by_agent = 1 WHERE id IN (SELECT butler_id FROM butler_versions WHERE state = 'draft')
    AND EXISTS (SELECT 1 FROM tokens WHERE scope = 'draft');

CREATE TABLE restored_turns (
    subject c_text NOT NULL PRIMARY KEY,
    at BIGINT NOT NULL
);

-- The fields in which a Butler has stored a model's words, or an answer that the mail aimed.
CREATE TABLE field_marks (
    case_id c_text NOT NULL REFERENCES cases,
    name c_text NOT NULL,
    mark c_text NOT NULL,
    replaced_at BIGINT, -- a run that began before then may still hold the marked value
    PRIMARY KEY (case_id, name, mark)
);

-- The random part of a send's Message-ID. Earlier sends have none, and keep the Message-ID that they left with.
ALTER TABLE sends ADD COLUMN header_token c_text;

-- The breakers count each stream of mail apart. What was counted before stays with people's, which is ''.
ALTER TABLE traffic ADD COLUMN stream c_text NOT NULL DEFAULT '';
ALTER TABLE traffic DROP CONSTRAINT traffic_pkey;
ALTER TABLE traffic ADD PRIMARY KEY (minute, stream);

-- People's mail is dispatched before a Butler's unattended mail.
UPDATE jobs SET detail = 'attended' WHERE kind = 'dispatch'
    AND subject IN (SELECT id FROM sends WHERE state = 'queued' AND (unattended = 0 OR released_by IS NOT NULL));
CREATE INDEX jobs_attended ON jobs (kind, detail, coalesce(leased_until, due_at), subject)
    WHERE paused_by IS NULL AND detail = 'attended';

-- Retention counts a case's age from no earlier than this, whatever times its events have.
ALTER TABLE cases ADD COLUMN kept_from BIGINT NOT NULL DEFAULT 0;

-- What the clock said when `due_at` was set.
ALTER TABLE jobs ADD COLUMN scheduled_at BIGINT NOT NULL DEFAULT 0;

-- What workers have seen of the clock. It has one row once a worker has run.
CREATE TABLE clock (
    id BIGINT PRIMARY KEY CHECK (id = 1),
    seen_at BIGINT NOT NULL,
    doubted BIGINT NOT NULL,
    jumped_at BIGINT NOT NULL,
    believed_up_to BIGINT NOT NULL,
    recovered_at BIGINT
);

-- Messages and files are too large to rewrite after each erasure, so their deleted bytes stay in freed space. The first
-- 29 bytes of each ciphertext, which end with its random nonce, are therefore kept in a small table that is rewritten.
-- Without its 192 bits the rest cannot be decrypted, even with the key. Two views put the parts together again.

ALTER TABLE message_contents RENAME TO message_bodies;
CREATE TABLE message_nonces (seq BIGINT PRIMARY KEY, head BYTEA NOT NULL);
INSERT INTO message_nonces SELECT seq, substr(ciphertext, 1, 29) FROM message_bodies;
ALTER TABLE message_bodies RENAME ciphertext TO body;
ALTER TABLE message_bodies ALTER body TYPE BYTEA USING substr(body, 30), ALTER body SET STORAGE EXTERNAL;
CREATE VIEW message_contents AS SELECT seq, head || body AS ciphertext
FROM message_nonces JOIN message_bodies USING (seq);
CREATE FUNCTION split_message_content() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'DELETE' THEN
        DELETE FROM message_nonces WHERE seq = OLD.seq;
        DELETE FROM message_bodies WHERE seq = OLD.seq;
        RETURN OLD;
    ELSIF TG_OP = 'UPDATE' THEN
        UPDATE message_nonces SET head = substr(NEW.ciphertext, 1, 29) WHERE seq = OLD.seq;
        UPDATE message_bodies SET body = substr(NEW.ciphertext, 30) WHERE seq = OLD.seq;
    ELSE
        NEW.seq := coalesce(NEW.seq, nextval('message_contents_seq_seq'));
        INSERT INTO message_nonces VALUES (NEW.seq, substr(NEW.ciphertext, 1, 29));
        INSERT INTO message_bodies VALUES (NEW.seq, substr(NEW.ciphertext, 30));
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER message_contents_split INSTEAD OF INSERT OR UPDATE OR DELETE ON message_contents
FOR EACH ROW EXECUTE FUNCTION split_message_content();

ALTER TABLE draft_files RENAME TO draft_file_bodies;
CREATE TABLE draft_file_nonces (
    draft_id c_text NOT NULL,
    position BIGINT NOT NULL,
    description_ciphertext BYTEA NOT NULL,
    head BYTEA NOT NULL,
    PRIMARY KEY (draft_id, position)
);
INSERT INTO draft_file_nonces
SELECT draft_id, position, description_ciphertext, substr(content_ciphertext, 1, 29) FROM draft_file_bodies;
ALTER TABLE draft_file_bodies RENAME content_ciphertext TO body;
ALTER TABLE draft_file_bodies DROP description_ciphertext,
    ALTER body TYPE BYTEA USING substr(body, 30), ALTER body SET STORAGE EXTERNAL;
CREATE VIEW draft_files AS SELECT draft_id, position, description_ciphertext, head || body AS content_ciphertext
FROM draft_file_nonces JOIN draft_file_bodies USING (draft_id, position);
CREATE FUNCTION split_draft_file() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP <> 'INSERT' THEN
        DELETE FROM draft_file_nonces WHERE (draft_id, position) = (OLD.draft_id, OLD.position);
        DELETE FROM draft_file_bodies WHERE (draft_id, position) = (OLD.draft_id, OLD.position);
    END IF;
    IF TG_OP = 'DELETE' THEN
        RETURN OLD;
    END IF;
    INSERT INTO draft_file_nonces
    VALUES (NEW.draft_id, NEW.position, NEW.description_ciphertext, substr(NEW.content_ciphertext, 1, 29));
    INSERT INTO draft_file_bodies VALUES (NEW.draft_id, NEW.position, substr(NEW.content_ciphertext, 30));
    RETURN NEW;
END $$;
CREATE TRIGGER draft_files_split INSTEAD OF INSERT OR UPDATE OR DELETE ON draft_files
FOR EACH ROW EXECUTE FUNCTION split_draft_file();

ALTER TABLE messages ADD COLUMN alias c_text;
ALTER TABLE messages ADD COLUMN member_role c_text;

DELETE FROM search_words;
DELETE FROM search_items;
DELETE FROM search_backlog;
CREATE INDEX search_backlog_by_case ON search_backlog (case_id);
INSERT INTO search_backlog (at, about_id, case_id)
SELECT at, about_id, case_id FROM events
WHERE kind IN ('received', 'copy_filed', 'noted') AND case_id IN (SELECT id FROM cases WHERE folder <> 'erased')
UNION SELECT at, about_id, case_id FROM events
WHERE kind IN ('send_cancelled', 'send_denied', 'approval_denied') AND note_ciphertext IS NOT NULL
UNION SELECT s.created_at, s.id, e.case_id FROM events e JOIN sends s ON s.id = e.about_id
WHERE e.kind = 'send_sealed' AND s.state = 'sent'
UNION SELECT max(at), case_id, case_id FROM events WHERE case_id IN (SELECT case_id FROM case_fields) GROUP BY case_id;

-- Customers. Each address has a row, and the row of a customer's main address holds their record.
CREATE TABLE customers (
    address c_text NOT NULL PRIMARY KEY,
    main_address c_text NOT NULL,
    domain c_text NOT NULL,
    company_key c_text,
    record_ciphertext BYTEA
);
CREATE INDEX customers_merged ON customers (main_address) WHERE main_address <> address;
CREATE INDEX customers_unread ON customers (address) WHERE record_ciphertext IS NULL AND address = main_address;
CREATE INDEX customers_by_domain ON customers (domain);
CREATE INDEX customers_by_company ON customers (company_key) WHERE company_key IS NOT NULL;

CREATE TABLE companies (
    key c_text NOT NULL PRIMARY KEY,
    name c_text NOT NULL,
    tier c_text,
    owner_id c_text REFERENCES users
);
CREATE TABLE company_domains (
    domain c_text NOT NULL PRIMARY KEY,
    company_key c_text NOT NULL REFERENCES companies
);
CREATE INDEX company_domains_by_company ON company_domains (company_key);

-- Each is an address, or `@` and a domain.
CREATE TABLE blocks (sender c_text NOT NULL PRIMARY KEY, blocked_at BIGINT NOT NULL);

ALTER TABLE cases ADD COLUMN customer_address c_text;
UPDATE cases SET customer_address = lower(requester) WHERE requester LIKE '%_@_%';
CREATE INDEX cases_of_customer ON cases (customer_address, mailbox_id, state, created_at, id)
    WHERE customer_address IS NOT NULL;
INSERT INTO customers (address, main_address, domain)
SELECT DISTINCT customer_address, customer_address, substr(customer_address, instr(customer_address, '@') + 1)
FROM cases WHERE customer_address IS NOT NULL AND waiting_on <> 'nobody';
INSERT INTO jobs (kind, subject, due_at) SELECT 'customers', '', 0 WHERE EXISTS (SELECT 1 FROM customers);

-- How far each Sorter is with its learning.
CREATE TABLE sorters (
    name c_text PRIMARY KEY,
    revision BIGINT NOT NULL DEFAULT 0,
    erased_revision BIGINT NOT NULL DEFAULT 0,
    read_after c_text,
    changed_at BIGINT,
    fault c_text
);
CREATE TABLE sorter_examples (
    id c_text PRIMARY KEY,
    sorter c_text NOT NULL,
    message_id c_text,
    mailbox_id c_text,
    answer c_text,
    at BIGINT NOT NULL,
    is_withdrawn BIGINT NOT NULL DEFAULT 0,
    embedder c_text NOT NULL DEFAULT '',
    text_ciphertext BYTEA NOT NULL,
    embedding_ciphertext BYTEA,
    cells_ciphertext BYTEA -- a file's row as it was written, by which erasure finds it
);
CREATE INDEX sorter_examples_in_order ON sorter_examples (sorter, at, id);
CREATE INDEX sorter_examples_embedded ON sorter_examples (sorter, embedder);
CREATE INDEX sorter_examples_of_message ON sorter_examples (message_id) WHERE message_id IS NOT NULL;
CREATE TABLE sorter_weights (
    sorter c_text PRIMARY KEY,
    serial BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    definition c_text NOT NULL,
    answers c_text NOT NULL,
    measured c_text NOT NULL,
    trained_at BIGINT NOT NULL,
    ciphertext BYTEA NOT NULL
);
CREATE TABLE sorter_choices (
    message_id c_text NOT NULL,
    sorter c_text NOT NULL,
    answer c_text NOT NULL,
    at BIGINT NOT NULL,
    is_spot_check BIGINT NOT NULL,
    replied_to c_text,
    is_wrong BIGINT,
    PRIMARY KEY (message_id, sorter)
);
CREATE INDEX sorter_choices_checked ON sorter_choices (sorter, at, message_id) WHERE is_wrong IS NOT NULL;
CREATE INDEX sorter_choices_replied ON sorter_choices (replied_to, at) WHERE replied_to IS NOT NULL;

-- Each clock times one target of a case.
CREATE TABLE case_clocks (
    case_id c_text NOT NULL REFERENCES cases,
    target c_text NOT NULL,
    message_id c_text NOT NULL,
    mailbox_id c_text NOT NULL,
    started_at BIGINT NOT NULL,
    stops c_text NOT NULL,
    is_dropped BIGINT NOT NULL,
    running_since BIGINT,
    due_at BIGINT,
    ended_at BIGINT,
    PRIMARY KEY (case_id, target, message_id)
);
ALTER TABLE cases ADD COLUMN due_at BIGINT;
ALTER TABLE cases ADD COLUMN due_for c_text;
CREATE INDEX cases_due ON cases (mailbox_id, folder, state, waiting_on, due_at, id) WHERE due_at IS NOT NULL;

-- A rating is an event. The link to a case's rating page holds this secret.
ALTER TABLE cases ADD COLUMN rating_secret c_text NOT NULL DEFAULT '';
UPDATE cases SET rating_secret = replace(gen_random_uuid()::TEXT, '-', '');
CREATE INDEX events_rated ON events (at, case_id) WHERE kind = 'rated';

-- What reports count of one mailbox's cases whose numbers are in one block of 512. Triggers empty a sheet when one of
-- its cases changes, and a worker fills it again.
CREATE TABLE report_sheets (
    block BIGINT NOT NULL,
    mailbox_id c_text NOT NULL,
    first_at BIGINT NOT NULL DEFAULT 0,
    last_at BIGINT NOT NULL DEFAULT 0,
    has_backlog BIGINT NOT NULL DEFAULT 0,
    ciphertext BYTEA,
    PRIMARY KEY (block, mailbox_id)
);
CREATE INDEX report_sheets_empty ON report_sheets (block, mailbox_id) WHERE ciphertext IS NULL;
INSERT INTO report_sheets (block, mailbox_id) SELECT DISTINCT number / 512, mailbox_id FROM cases;
CREATE FUNCTION add_sheet() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO report_sheets (block, mailbox_id) VALUES (NEW.number / 512, NEW.mailbox_id)
    ON CONFLICT (block, mailbox_id) DO UPDATE SET ciphertext = NULL WHERE report_sheets.ciphertext IS NOT NULL;
    RETURN NULL;
END $$;
CREATE FUNCTION empty_own_sheet() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE report_sheets SET ciphertext = NULL
    WHERE ciphertext IS NOT NULL AND block = OLD.number / 512 AND mailbox_id = OLD.mailbox_id;
    RETURN NULL;
END $$;
CREATE FUNCTION empty_sheet_of_case() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE report_sheets SET ciphertext = NULL WHERE ciphertext IS NOT NULL
    AND (block, mailbox_id) = (SELECT number / 512, mailbox_id FROM cases
        WHERE id = coalesce(NEW.case_id, OLD.case_id));
    RETURN NULL;
END $$;
CREATE TRIGGER cases_reported AFTER INSERT ON cases FOR EACH ROW EXECUTE FUNCTION add_sheet();
CREATE TRIGGER moved_cases_reported AFTER UPDATE OF mailbox_id, number ON cases
FOR EACH ROW EXECUTE FUNCTION add_sheet();
CREATE TRIGGER changed_cases_reported AFTER UPDATE ON cases FOR EACH ROW EXECUTE FUNCTION empty_own_sheet();
CREATE TRIGGER events_reported AFTER INSERT ON events
FOR EACH ROW EXECUTE FUNCTION empty_sheet_of_case();
CREATE TRIGGER runs_reported AFTER INSERT ON runs
FOR EACH ROW EXECUTE FUNCTION empty_sheet_of_case();
CREATE TRIGGER sends_reported AFTER UPDATE ON sends
FOR EACH ROW EXECUTE FUNCTION empty_sheet_of_case();
CREATE TRIGGER labels_reported AFTER INSERT ON case_labels
FOR EACH ROW EXECUTE FUNCTION empty_sheet_of_case();
CREATE TRIGGER changed_labels_reported AFTER UPDATE ON case_labels
FOR EACH ROW EXECUTE FUNCTION empty_sheet_of_case();
CREATE TRIGGER removed_labels_reported AFTER DELETE ON case_labels
FOR EACH ROW EXECUTE FUNCTION empty_sheet_of_case();

-- What has been imported from another desk, so that an import can be repeated. A row outlasts the erasure of its case.
CREATE TABLE imported_items (
    key c_text NOT NULL PRIMARY KEY,
    case_id c_text,
    last_seq BIGINT,
    updated_at BIGINT
);

-- The occasions of one case are taken in order.
-- A task's reminders were addressed when it was added. They are now addressed when it is due.
INSERT INTO jobs (kind, subject, due_at)
SELECT 'task', id, due_at FROM tasks WHERE is_done = 0 AND due_at IS NOT NULL AND id IN (
    SELECT substr(subject, strpos(subject, '/task_due/') + length('/task_due/')) FROM jobs
    WHERE kind = 'notice' AND subject LIKE '%/task_due/%'
);
DELETE FROM jobs WHERE kind = 'notice' AND subject LIKE '%/task_due/%';

ALTER TABLE jobs ADD COLUMN case_id TEXT;
CREATE INDEX jobs_of_case ON jobs (case_id, subject) WHERE case_id IS NOT NULL;

-- Whether each live promise holds.
CREATE TABLE promise_standings (
    name TEXT PRIMARY KEY,
    source_sha256 TEXT NOT NULL,
    desk_sha256 TEXT NOT NULL,
    mailbox_ids TEXT NOT NULL,
    is_proved BIGINT NOT NULL,
    fault TEXT
);
CREATE TRIGGER promise_standings_added AFTER INSERT ON promise_standings
FOR EACH STATEMENT EXECUTE FUNCTION next_generation();
CREATE TRIGGER promise_standings_changed AFTER UPDATE ON promise_standings
FOR EACH STATEMENT EXECUTE FUNCTION next_generation();
CREATE TRIGGER promise_standings_removed AFTER DELETE ON promise_standings
FOR EACH STATEMENT EXECUTE FUNCTION next_generation();
