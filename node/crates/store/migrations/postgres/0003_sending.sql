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
