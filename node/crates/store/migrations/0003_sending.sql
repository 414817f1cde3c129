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
