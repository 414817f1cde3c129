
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
