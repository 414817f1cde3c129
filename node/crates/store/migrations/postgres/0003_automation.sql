-- Automation that is in doubt waits for a person.

ALTER TABLE runs ADD COLUMN doubt c_text; -- why its sends, and its calls that change anything, wait
ALTER TABLE passed_over ADD COLUMN is_a_miss BIGINT NOT NULL DEFAULT 0; -- the event may have been its business
ALTER TABLE calls ADD COLUMN is_approved BIGINT NOT NULL DEFAULT 0;
ALTER TABLE approval_requests ADD COLUMN is_for_a_call BIGINT NOT NULL DEFAULT 0;
ALTER TABLE butlers ADD COLUMN is_drafted_by_agent BIGINT NOT NULL DEFAULT 0; -- an agent wrote its newest draft

-- The occasions, and the cases with a silence, on which turns were still to be taken when a backup was restored.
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
