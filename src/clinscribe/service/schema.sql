-- Format 1. A later format adds a script of its own, which is run on files of this one.
CREATE TABLE users (
  name TEXT PRIMARY KEY COLLATE NOCASE,
  token_digest TEXT UNIQUE,  -- null once the user is removed
  practitioner TEXT
) STRICT;

-- A draft keeps the rows that it was made on, so a flowsheet that is replaced stays.
CREATE TABLE flowsheets (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  rows TEXT NOT NULL
) STRICT;

CREATE TABLE drafts (
  position INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  series TEXT NOT NULL,  -- the id of the first version
  amends TEXT UNIQUE REFERENCES drafts (id),
  task TEXT NOT NULL,
  flowsheet INTEGER REFERENCES flowsheets,
  patient TEXT NOT NULL,
  version INTEGER NOT NULL,
  created_at TEXT NOT NULL,
  created_by TEXT NOT NULL,
  signed_at TEXT,
  signed_by TEXT,
  practitioner TEXT,
  pending INTEGER NOT NULL,
  content TEXT NOT NULL
) STRICT;
CREATE INDEX drafts_by_patient ON drafts (patient);
CREATE INDEX drafts_by_series ON drafts (series);
CREATE INDEX drafts_by_task ON drafts (task, flowsheet);

CREATE TABLE recordings (
  series TEXT PRIMARY KEY,
  sound BLOB NOT NULL
) STRICT;

CREATE TABLE events (
  position INTEGER PRIMARY KEY AUTOINCREMENT,
  draft TEXT NOT NULL,
  at TEXT NOT NULL,
  user TEXT NOT NULL,
  action TEXT NOT NULL
) STRICT;
CREATE INDEX events_by_draft ON events (draft);

-- Apart from the events, so that deleting an unsigned draft can erase its speech and leave its history.
CREATE TABLE details (
  event INTEGER PRIMARY KEY REFERENCES events,
  content TEXT NOT NULL
) STRICT;

CREATE TRIGGER signed_drafts_do_not_change BEFORE UPDATE ON drafts WHEN old.signed_at IS NOT NULL
BEGIN SELECT raise(ABORT, 'a signed draft is fixed'); END;
CREATE TRIGGER signed_drafts_stay BEFORE DELETE ON drafts WHEN old.signed_at IS NOT NULL
BEGIN SELECT raise(ABORT, 'a signed draft is fixed'); END;
CREATE TRIGGER events_do_not_change BEFORE UPDATE ON events
BEGIN SELECT raise(ABORT, 'the audit trail is append-only'); END;
CREATE TRIGGER events_stay BEFORE DELETE ON events
BEGIN SELECT raise(ABORT, 'the audit trail is append-only'); END;
CREATE TRIGGER details_do_not_change BEFORE UPDATE ON details
BEGIN SELECT raise(ABORT, 'the audit trail is append-only'); END;
CREATE TRIGGER details_stay_with_their_draft BEFORE DELETE ON details
WHEN EXISTS (SELECT 1 FROM events JOIN drafts ON drafts.id = events.draft WHERE events.position = old.event)
BEGIN SELECT raise(ABORT, 'the audit trail is append-only'); END;
