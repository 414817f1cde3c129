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

-- Documents that were last applied from one folder share a random `folder_id`. `depth` counts the folders below it.
ALTER TABLE applied ADD COLUMN folder_id TEXT;
ALTER TABLE applied ADD COLUMN depth INTEGER;

-- Which of its Butler's events started a run. An earlier run's Butler has only one.
ALTER TABLE runs ADD COLUMN trigger_event TEXT;

-- For a mailbox that has been removed, the one that has its cases now.
ALTER TABLE mailboxes ADD COLUMN heir_id TEXT;

-- An account that is only read leaves its mailbox's sends to the relay.
ALTER TABLE accounts ADD COLUMN has_smtp INTEGER NOT NULL DEFAULT 1;

-- The Message-IDs that the first message of a case cites, so that it can be joined if one of them is filed later.
CREATE TABLE awaited_parents (
    message_id TEXT NOT NULL,
    header_id TEXT NOT NULL,
    mailbox_id TEXT NOT NULL,
    PRIMARY KEY (message_id, header_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX awaited_parents_by_header ON awaited_parents (mailbox_id, header_id);
INSERT INTO awaited_parents (message_id, header_id, mailbox_id)
SELECT DISTINCT m.id, cited.value, m.mailbox_id FROM messages m CROSS JOIN json_each(m.ancestors) cited
WHERE NOT EXISTS (SELECT 1 FROM message_ids WHERE mailbox_id = m.mailbox_id AND header_id = cited.value);

-- The account with which a user first signed in at an OpenID provider. The provider is its issuer and our client id.
ALTER TABLE users ADD COLUMN sso_provider TEXT;
ALTER TABLE users ADD COLUMN sso_subject TEXT;

-- The mailboxes that a version listens to besides `mailbox_id`, as JSON.
ALTER TABLE butler_versions ADD COLUMN other_mailbox_ids TEXT NOT NULL DEFAULT '[]';
CREATE TRIGGER btv_mailboxes_frozen BEFORE UPDATE OF other_mailbox_ids ON butler_versions
BEGIN SELECT RAISE(ABORT, 'a published version is frozen'); END;
-- What a signature says of its writer, and how long their sends from the console wait for an undo.
ALTER TABLE users ADD COLUMN name TEXT;
ALTER TABLE users ADD COLUMN title TEXT;
ALTER TABLE users ADD COLUMN undo_seconds INTEGER;

ALTER TABLE sends ADD COLUMN scheduled_for INTEGER; -- it does not leave before then

-- What a person is still writing. Once it has been sent or discarded its row stays for a while without its content,
-- so that a request which is repeated or late does nothing.
CREATE TABLE saved_drafts (
    id TEXT NOT NULL PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users,
    case_id TEXT REFERENCES cases, -- a new message has none
    parent_id TEXT, -- the message that it answers or forwards
    revision INTEGER NOT NULL,
    saved_at INTEGER NOT NULL,
    became_id TEXT, -- the send or the note that was made of it
    ciphertext BLOB
) STRICT;
CREATE INDEX saved_drafts_by_user ON saved_drafts (user_id, saved_at);
CREATE INDEX saved_drafts_by_case ON saved_drafts (case_id);
CREATE TABLE saved_draft_files (
    draft_id TEXT NOT NULL REFERENCES saved_drafts,
    position INTEGER NOT NULL,
    description_ciphertext BLOB NOT NULL,
    content_ciphertext BLOB NOT NULL,
    PRIMARY KEY (draft_id, position)
) STRICT;

CREATE INDEX sends_partly_sent ON sends (mailbox_id, id) WHERE state = 'sent' AND reason IS NOT NULL;

-- The notes that name each user.
CREATE TABLE mentions (
    user_id TEXT NOT NULL REFERENCES users,
    note_id TEXT NOT NULL,
    case_id TEXT NOT NULL REFERENCES cases,
    is_read INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (user_id, note_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX mentions_by_case ON mentions (case_id);
CREATE INDEX mentions_unread ON mentions (user_id, note_id) WHERE is_read = 0;

-- Who has each case open just now.
CREATE TABLE presence (
    case_id TEXT NOT NULL,
    user_id TEXT NOT NULL REFERENCES users,
    is_writing INTEGER NOT NULL,
    seen_at INTEGER NOT NULL,
    PRIMARY KEY (case_id, user_id)
) STRICT, WITHOUT ROWID;

-- A second factor: the key of the user's authenticator, and the last of its time steps that has been used.
ALTER TABLE users ADD COLUMN factor_ciphertext BLOB;
ALTER TABLE users ADD COLUMN factor_step INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN has_second_factor INTEGER NOT NULL DEFAULT 0;
ALTER TABLE invitations ADD COLUMN notice_token TEXT; -- in the Message-ID of the notice that held the link
CREATE TABLE recovery_codes (
    user_id TEXT NOT NULL REFERENCES users,
    sha256 TEXT NOT NULL,
    PRIMARY KEY (user_id, sha256)
) STRICT, WITHOUT ROWID;

-- Saved searches. A query may name a customer.
CREATE TABLE views (
    id TEXT NOT NULL PRIMARY KEY,
    owner_id TEXT NOT NULL, -- a user, or the mailbox whose members share it
    name TEXT NOT NULL,
    query_ciphertext BLOB NOT NULL,
    UNIQUE (owner_id, name)
) STRICT;

-- Approvals by a Team. `stages` is JSON.
ALTER TABLE policy_versions ADD COLUMN stages TEXT NOT NULL DEFAULT '[]';
ALTER TABLE approval_requests ADD COLUMN team TEXT;

-- The values that an operation is done once for.
CREATE TABLE once_calls (
    -- Of the connector, the operation and the value. It is the Idempotency-Key too.
    key_sha256 TEXT NOT NULL PRIMARY KEY,
    -- The run and the step that may do it.
    owner TEXT NOT NULL,
    -- How many of its attempts have done it, or may have.
    attempts INTEGER NOT NULL
) STRICT;

-- The recent calls of hooks that found a case.
CREATE TABLE hook_calls (
    -- Of the hook, and of what tells one call of it from another.
    key_sha256 TEXT NOT NULL PRIMARY KEY,
    case_id TEXT NOT NULL REFERENCES cases,
    received_at INTEGER NOT NULL,
    ciphertext BLOB NOT NULL
) STRICT;
CREATE INDEX hook_calls_by_age ON hook_calls (received_at);
CREATE INDEX hook_calls_of_case ON hook_calls (case_id);

-- The Butlers whose turn came on one occasion, and which made no run. Neither list is content.
ALTER TABLE passed_over RENAME TO passed_over_singly;
DROP INDEX passed_over_by_case;
CREATE TABLE passed_over (
    occasion TEXT NOT NULL PRIMARY KEY,
    case_id TEXT NOT NULL,
    trigger_event TEXT NOT NULL,
    at INTEGER NOT NULL,
    unmatched TEXT NOT NULL, -- JSON: the id and the version of each whose `when` was false
    reasons TEXT NOT NULL -- JSON: each other reason, with its Butlers' ids
) STRICT;
CREATE INDEX passed_over_by_case ON passed_over (case_id);
INSERT INTO passed_over (occasion, case_id, trigger_event, at, unmatched, reasons)
SELECT occasion, min(case_id), min(trigger_event), min(at), '[]',
    json_group_array(json_object('why', why, 'is_a_miss', json('false'), 'butlers', json_array(butler_id)))
FROM passed_over_singly GROUP BY occasion;
DROP TABLE passed_over_singly;

-- Automation that is in doubt waits for a person.

ALTER TABLE runs ADD COLUMN doubt TEXT; -- why its sends, and its calls that change anything, wait
ALTER TABLE runs ADD COLUMN earlier_butler TEXT; -- the name of the first that fell short before it
ALTER TABLE calls ADD COLUMN is_approved INTEGER NOT NULL DEFAULT 0;
ALTER TABLE approval_requests ADD COLUMN is_for_a_call INTEGER NOT NULL DEFAULT 0;
ALTER TABLE butlers ADD COLUMN is_drafted_by_agent INTEGER NOT NULL DEFAULT 0; -- an agent wrote its newest draft
-- Who wrote an earlier draft was not recorded.
UPDATE butlers SET is_drafted_by_agent = 1 WHERE id IN (SELECT butler_id FROM butler_versions WHERE state = 'draft')
    AND EXISTS (SELECT 1 FROM tokens WHERE scope = 'draft');

-- The occasions, and the cases with a silence, on which turns were still to be taken when a backup was restored.
-- Each mailbox has a row too, for the mail that it fetches again.
CREATE TABLE restored_turns (
    subject TEXT NOT NULL PRIMARY KEY,
    at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- The fields in which a Butler has stored a model's words, or an answer that the mail aimed.
CREATE TABLE field_marks (
    case_id TEXT NOT NULL REFERENCES cases,
    name TEXT NOT NULL,
    mark TEXT NOT NULL,
    replaced_at INTEGER, -- a run that began before then may still hold the marked value
    PRIMARY KEY (case_id, name, mark)
) STRICT, WITHOUT ROWID;

-- The random part of a send's Message-ID. Earlier sends have none, and keep the Message-ID that they left with.
ALTER TABLE sends ADD COLUMN header_token TEXT;

-- The breakers count each stream of mail apart. What was counted before stays with people's, which is ''.
ALTER TABLE traffic RENAME TO old_traffic;
CREATE TABLE traffic (
    minute INTEGER NOT NULL,
    sent INTEGER NOT NULL,
    bounced INTEGER NOT NULL,
    stream TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (minute, stream)
) STRICT, WITHOUT ROWID;
INSERT INTO traffic (minute, sent, bounced) SELECT minute, sent, bounced FROM old_traffic;
DROP TABLE old_traffic;

-- People's mail is dispatched before a Butler's unattended mail.
UPDATE jobs SET detail = 'attended' WHERE kind = 'dispatch'
    AND subject IN (SELECT id FROM sends WHERE state = 'queued' AND (unattended = 0 OR released_by IS NOT NULL));
CREATE INDEX jobs_attended ON jobs (kind, detail, coalesce(leased_until, due_at), subject)
    WHERE paused_by IS NULL AND detail = 'attended';

-- Retention counts a case's age from no earlier than this, whatever times its events have.
ALTER TABLE cases ADD COLUMN kept_from INTEGER NOT NULL DEFAULT 0;

-- What the clock said when `due_at` was set.
ALTER TABLE jobs ADD COLUMN scheduled_at INTEGER NOT NULL DEFAULT 0;

-- What workers have seen of the clock. It has one row once a worker has run.
CREATE TABLE clock (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    seen_at INTEGER NOT NULL,
    doubted INTEGER NOT NULL,
    jumped_at INTEGER NOT NULL,
    believed_up_to INTEGER NOT NULL,
    recovered_at INTEGER
) STRICT;

ALTER TABLE messages ADD COLUMN alias TEXT; -- the address that it was written to, if that is not its mailbox's first
ALTER TABLE messages ADD COLUMN member_role TEXT; -- what it is, if it came in from a member and is no request of theirs

-- The search index now holds parts of words, and each case's fields under the case's own id, so it is made anew.
INSERT INTO search_words (search_words) VALUES ('delete-all');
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
    address TEXT NOT NULL PRIMARY KEY, -- in lower case, with its domain in punycode
    main_address TEXT NOT NULL,
    domain TEXT NOT NULL,
    company_key TEXT, -- the company that staff chose, which comes before any that claims the domain
    record_ciphertext BLOB -- NULL until a worker has read the mail of a customer from an earlier format
) STRICT, WITHOUT ROWID;
CREATE INDEX customers_merged ON customers (main_address) WHERE main_address <> address;
CREATE INDEX customers_unread ON customers (address) WHERE record_ciphertext IS NULL AND address = main_address;
CREATE INDEX customers_by_domain ON customers (domain);
CREATE INDEX customers_by_company ON customers (company_key) WHERE company_key IS NOT NULL;

CREATE TABLE companies (
    key TEXT NOT NULL PRIMARY KEY, -- its name in lower case
    name TEXT NOT NULL,
    tier TEXT,
    owner_id TEXT REFERENCES users
) STRICT, WITHOUT ROWID;
CREATE TABLE company_domains (
    domain TEXT NOT NULL PRIMARY KEY,
    company_key TEXT NOT NULL REFERENCES companies
) STRICT, WITHOUT ROWID;
CREATE INDEX company_domains_by_company ON company_domains (company_key);

-- Each is an address, or `@` and a domain.
CREATE TABLE blocks (sender TEXT NOT NULL PRIMARY KEY, blocked_at INTEGER NOT NULL) STRICT, WITHOUT ROWID;

ALTER TABLE cases ADD COLUMN customer_address TEXT; -- its requester, as `customers` spells them
UPDATE cases SET customer_address = lower(requester) WHERE requester LIKE '%_@_%';
CREATE INDEX cases_of_customer ON cases (customer_address, mailbox_id, state, created_at, id)
    WHERE customer_address IS NOT NULL;
INSERT INTO customers (address, main_address, domain)
SELECT DISTINCT customer_address, customer_address, substr(customer_address, instr(customer_address, '@') + 1)
FROM cases WHERE customer_address IS NOT NULL AND waiting_on <> 'nobody';
INSERT INTO jobs (kind, subject, due_at) SELECT 'customers', '', 0 WHERE EXISTS (SELECT 1 FROM customers);

-- How far each Sorter is with its learning.
CREATE TABLE sorters (
    name TEXT PRIMARY KEY,
    revision INTEGER NOT NULL DEFAULT 0,
    erased_revision INTEGER NOT NULL DEFAULT 0,
    read_after TEXT,
    changed_at INTEGER,
    fault TEXT
) STRICT;
CREATE TABLE sorter_examples (
    id TEXT PRIMARY KEY,
    sorter TEXT NOT NULL,
    message_id TEXT, -- NULL if it was taught from a file
    mailbox_id TEXT,
    answer TEXT, -- NULL for "none of these"
    at INTEGER NOT NULL,
    is_withdrawn INTEGER NOT NULL DEFAULT 0,
    embedder TEXT NOT NULL DEFAULT '',
    text_ciphertext BLOB NOT NULL,
    embedding_ciphertext BLOB,
    cells_ciphertext BLOB -- a file's row as it was written, by which erasure finds it
) STRICT;
CREATE INDEX sorter_examples_in_order ON sorter_examples (sorter, at, id);
CREATE INDEX sorter_examples_embedded ON sorter_examples (sorter, embedder);
CREATE INDEX sorter_examples_of_message ON sorter_examples (message_id) WHERE message_id IS NOT NULL;
CREATE TABLE sorter_weights (
    sorter TEXT PRIMARY KEY,
    serial INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    definition TEXT NOT NULL,
    answers TEXT NOT NULL,
    measured TEXT NOT NULL,
    trained_at INTEGER NOT NULL,
    ciphertext BLOB NOT NULL
) STRICT;
CREATE TABLE sorter_choices (
    message_id TEXT NOT NULL,
    sorter TEXT NOT NULL,
    answer TEXT NOT NULL,
    at INTEGER NOT NULL,
    is_spot_check INTEGER NOT NULL,
    replied_to TEXT,
    is_wrong INTEGER, -- NULL until a person has shown it
    PRIMARY KEY (message_id, sorter)
) STRICT;
CREATE INDEX sorter_choices_checked ON sorter_choices (sorter, at, message_id) WHERE is_wrong IS NOT NULL;
CREATE INDEX sorter_choices_replied ON sorter_choices (replied_to, at) WHERE replied_to IS NOT NULL;

-- Each clock times one target of a case.
CREATE TABLE case_clocks (
    case_id TEXT NOT NULL REFERENCES cases,
    target TEXT NOT NULL,
    message_id TEXT NOT NULL, -- the message that started it
    mailbox_id TEXT NOT NULL, -- whose targets and hours it goes by, wherever its case is routed
    started_at INTEGER NOT NULL,
    stops TEXT NOT NULL, -- JSON: from when to when its case was closed or archived
    is_dropped INTEGER NOT NULL,
    running_since INTEGER,
    due_at INTEGER,
    ended_at INTEGER,
    PRIMARY KEY (case_id, target, message_id)
) STRICT, WITHOUT ROWID;
ALTER TABLE cases ADD COLUMN due_at INTEGER; -- the earliest of its clocks that run
ALTER TABLE cases ADD COLUMN due_for TEXT;
CREATE INDEX cases_due ON cases (mailbox_id, folder, state, waiting_on, due_at, id) WHERE due_at IS NOT NULL;

-- A rating is an event. The link to a case's rating page holds this secret.
ALTER TABLE cases ADD COLUMN rating_secret TEXT NOT NULL DEFAULT '';
UPDATE cases SET rating_secret = lower(hex(randomblob(16)));
CREATE INDEX events_rated ON events (at, case_id) WHERE kind = 'rated';

-- What reports count of one mailbox's cases whose numbers are in one block of 512. Triggers empty a sheet when one of
-- its cases changes, and a worker fills it again.
CREATE TABLE report_sheets (
    block INTEGER NOT NULL,
    mailbox_id TEXT NOT NULL,
    first_at INTEGER NOT NULL DEFAULT 0,
    last_at INTEGER NOT NULL DEFAULT 0,
    has_backlog INTEGER NOT NULL DEFAULT 0,
    ciphertext BLOB,
    PRIMARY KEY (block, mailbox_id)
) STRICT;
CREATE INDEX report_sheets_empty ON report_sheets (block, mailbox_id) WHERE ciphertext IS NULL;
INSERT INTO report_sheets (block, mailbox_id) SELECT DISTINCT number / 512, mailbox_id FROM cases;
CREATE TRIGGER cases_reported AFTER INSERT ON cases BEGIN
    INSERT INTO report_sheets (block, mailbox_id) VALUES (NEW.number / 512, NEW.mailbox_id)
    ON CONFLICT (block, mailbox_id) DO UPDATE SET ciphertext = NULL WHERE report_sheets.ciphertext IS NOT NULL;
END;
CREATE TRIGGER moved_cases_reported AFTER UPDATE OF mailbox_id, number ON cases BEGIN
    INSERT INTO report_sheets (block, mailbox_id) VALUES (NEW.number / 512, NEW.mailbox_id)
    ON CONFLICT (block, mailbox_id) DO UPDATE SET ciphertext = NULL WHERE report_sheets.ciphertext IS NOT NULL;
END;
CREATE TRIGGER changed_cases_reported AFTER UPDATE ON cases BEGIN
    UPDATE report_sheets SET ciphertext = NULL
    WHERE ciphertext IS NOT NULL AND block = OLD.number / 512 AND mailbox_id = OLD.mailbox_id;
END;
CREATE TRIGGER events_reported AFTER INSERT ON events BEGIN
    UPDATE report_sheets SET ciphertext = NULL WHERE ciphertext IS NOT NULL
    AND (block, mailbox_id) = (SELECT number / 512, mailbox_id FROM cases WHERE id = NEW.case_id);
END;
CREATE TRIGGER runs_reported AFTER INSERT ON runs BEGIN
    UPDATE report_sheets SET ciphertext = NULL WHERE ciphertext IS NOT NULL
    AND (block, mailbox_id) = (SELECT number / 512, mailbox_id FROM cases WHERE id = NEW.case_id);
END;
CREATE TRIGGER sends_reported AFTER UPDATE ON sends BEGIN
    UPDATE report_sheets SET ciphertext = NULL WHERE ciphertext IS NOT NULL
    AND (block, mailbox_id) = (SELECT number / 512, mailbox_id FROM cases WHERE id = NEW.case_id);
END;
CREATE TRIGGER labels_reported AFTER INSERT ON case_labels BEGIN
    UPDATE report_sheets SET ciphertext = NULL WHERE ciphertext IS NOT NULL
    AND (block, mailbox_id) = (SELECT number / 512, mailbox_id FROM cases WHERE id = NEW.case_id);
END;
CREATE TRIGGER changed_labels_reported AFTER UPDATE ON case_labels BEGIN
    UPDATE report_sheets SET ciphertext = NULL WHERE ciphertext IS NOT NULL
    AND (block, mailbox_id) = (SELECT number / 512, mailbox_id FROM cases WHERE id = NEW.case_id);
END;
CREATE TRIGGER removed_labels_reported AFTER DELETE ON case_labels BEGIN
    UPDATE report_sheets SET ciphertext = NULL WHERE ciphertext IS NOT NULL
    AND (block, mailbox_id) = (SELECT number / 512, mailbox_id FROM cases WHERE id = OLD.case_id);
END;

-- What has been imported from another desk, so that an import can be repeated. A row outlasts the erasure of its case.
CREATE TABLE imported_items (
    key TEXT NOT NULL PRIMARY KEY, -- the other desk's ids
    case_id TEXT, -- for a ticket, as are the next two
    last_seq INTEGER, -- the case's newest event then, or NULL once it has been worked on here
    updated_at INTEGER
) STRICT, WITHOUT ROWID;

-- The occasions of one case are taken in order.
-- A task's reminders were addressed when it was added. They are now addressed when it is due.
INSERT INTO jobs (kind, subject, due_at)
SELECT 'task', id, due_at FROM tasks WHERE is_done = 0 AND due_at IS NOT NULL AND id IN (
    SELECT substr(subject, instr(subject, '/task_due/') + length('/task_due/')) FROM jobs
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
    is_proved INTEGER NOT NULL,
    fault TEXT
) STRICT;
CREATE TRIGGER promise_standings_added AFTER INSERT ON promise_standings
BEGIN UPDATE snapshot_generation SET number = random(); END;
CREATE TRIGGER promise_standings_changed AFTER UPDATE ON promise_standings
BEGIN UPDATE snapshot_generation SET number = random(); END;
CREATE TRIGGER promise_standings_removed AFTER DELETE ON promise_standings
BEGIN UPDATE snapshot_generation SET number = random(); END;
