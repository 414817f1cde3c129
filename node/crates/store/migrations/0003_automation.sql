-- Automation that is in doubt waits for a person.

ALTER TABLE runs ADD COLUMN doubt TEXT; -- why its sends, and its calls that change anything, wait
ALTER TABLE passed_over ADD COLUMN is_a_miss INTEGER NOT NULL DEFAULT 0; -- the event may have been its business
ALTER TABLE calls ADD COLUMN is_approved INTEGER NOT NULL DEFAULT 0;
ALTER TABLE approval_requests ADD COLUMN is_for_a_call INTEGER NOT NULL DEFAULT 0;
ALTER TABLE butlers ADD COLUMN is_drafted_by_agent INTEGER NOT NULL DEFAULT 0; -- an agent wrote its newest draft

-- The occasions, and the cases with a silence, on which turns were still to be taken when a backup was restored.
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
