-- Assistants and workers. A revoked one stays, so that the ledger still names them.
CREATE TABLE staff (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    token_hash TEXT NOT NULL UNIQUE,
    created_at INTEGER NOT NULL,
    revoked_at INTEGER,
    -- When a worker last asked for a job, to the minute.
    seen_at INTEGER
) STRICT;

-- The id of the assistant who acted, or none for the instructor.
ALTER TABLE ledger ADD COLUMN staff TEXT;

CREATE TABLE hand_ins (
    id TEXT PRIMARY KEY,
    -- JSON.
    hand_in TEXT NOT NULL,
    checklist_file TEXT
) STRICT;

-- Each version of a student's work. Its bytes are the stored file with the same id.
CREATE TABLE submissions (
    id TEXT PRIMARY KEY,
    hand_in TEXT NOT NULL REFERENCES hand_ins ON DELETE CASCADE,
    player TEXT NOT NULL,
    name TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    received_at INTEGER NOT NULL,
    -- The id of the version of the uploaded pack that this is a copy of.
    pack TEXT,
    -- The name under which the lobby offers this game.
    offered_as TEXT
) STRICT;
CREATE INDEX submissions_by_hand_in ON submissions (hand_in, player);
CREATE INDEX submissions_by_player ON submissions (player);
CREATE INDEX offered_submissions ON submissions (id) WHERE offered_as NOT NULL;

CREATE TABLE teams (
    hand_in TEXT NOT NULL REFERENCES hand_ins ON DELETE CASCADE,
    player TEXT NOT NULL,
    team TEXT NOT NULL,
    PRIMARY KEY (hand_in, player)
) STRICT;

-- In the next four tables, `contest` is the id of a contest or of a hand-in.
CREATE TABLE scales (contest TEXT PRIMARY KEY, scale TEXT NOT NULL) STRICT;

CREATE TABLE accommodations (
    contest TEXT NOT NULL,
    player TEXT NOT NULL,
    deadline INTEGER,
    speed INTEGER,
    -- The class's deadline when the player got theirs.
    usual_deadline INTEGER,
    PRIMARY KEY (contest, player)
) STRICT;

CREATE TABLE marks (
    contest TEXT NOT NULL,
    player TEXT NOT NULL,
    -- JSON.
    mark TEXT NOT NULL,
    staff TEXT,
    at INTEGER NOT NULL,
    PRIMARY KEY (contest, player)
) STRICT;

CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    contest TEXT NOT NULL,
    -- Whose share of the workers the job uses: a player's id, or a tournament's.
    owner TEXT NOT NULL,
    submission TEXT REFERENCES submissions ON DELETE CASCADE,
    kind TEXT NOT NULL,
    -- JSON.
    task TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    tries INTEGER NOT NULL DEFAULT 0,
    worker TEXT,
    leased_until INTEGER NOT NULL DEFAULT 0,
    -- This becomes the highest of all whenever the job is given to a worker.
    lease_number INTEGER NOT NULL DEFAULT 0,
    room TEXT,
    ended_at INTEGER,
    -- JSON.
    outcome TEXT,
    replays_file TEXT
) STRICT;
CREATE INDEX open_jobs ON jobs (owner) WHERE ended_at IS NULL;
CREATE INDEX jobs_by_owner ON jobs (owner, lease_number);
CREATE INDEX jobs_by_lease ON jobs (lease_number);
CREATE INDEX jobs_by_contest ON jobs (contest, kind);
CREATE INDEX jobs_by_submission ON jobs (submission);

-- A roster's identifying columns, as they were imported. Both are JSON.
CREATE TABLE roster_layouts (class TEXT PRIMARY KEY, layout TEXT NOT NULL) STRICT;
CREATE TABLE roster_cells (player TEXT PRIMARY KEY, cells TEXT NOT NULL) STRICT;

-- The files in the data folder's `coursework`.
CREATE VIEW stored_files AS
SELECT id FROM submissions
UNION ALL SELECT checklist_file FROM hand_ins WHERE checklist_file NOT NULL
UNION ALL SELECT replays_file FROM jobs WHERE replays_file NOT NULL;
CREATE INDEX jobs_by_file ON jobs (replays_file) WHERE replays_file NOT NULL;

-- The files that nothing needs any more, so that a crash cannot leave one behind.
CREATE TABLE removed_files (id TEXT NOT NULL UNIQUE) STRICT;

CREATE TRIGGER remove_submission_file AFTER DELETE ON submissions BEGIN
    INSERT OR IGNORE INTO removed_files VALUES (old.id);
END;
CREATE TRIGGER remove_replays_file AFTER DELETE ON jobs WHEN old.replays_file NOT NULL BEGIN
    INSERT OR IGNORE INTO removed_files VALUES (old.replays_file);
END;
CREATE TRIGGER remove_checklist_file AFTER DELETE ON hand_ins WHEN old.checklist_file NOT NULL BEGIN
    INSERT OR IGNORE INTO removed_files VALUES (old.checklist_file);
END;
CREATE TRIGGER replace_checklist_file AFTER UPDATE ON hand_ins
WHEN old.checklist_file NOT NULL AND old.checklist_file IS NOT new.checklist_file BEGIN
    INSERT OR IGNORE INTO removed_files VALUES (old.checklist_file);
END;

-- What authors have open in the editor. A row with a parent is a restore point of that draft.
CREATE TABLE drafts (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    parent TEXT REFERENCES drafts ON DELETE CASCADE,
    -- JSON, as is the revision.
    details TEXT NOT NULL,
    revision TEXT NOT NULL,
    -- What the row counts for against the limits.
    bytes INTEGER NOT NULL,
    changed_at INTEGER NOT NULL
) STRICT;
CREATE INDEX drafts_by_owner ON drafts (owner, bytes);
CREATE INDEX drafts_by_parent ON drafts (parent);

CREATE TABLE draft_files (
    draft TEXT NOT NULL REFERENCES drafts ON DELETE CASCADE,
    path TEXT NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (draft, path)
) STRICT;

-- A job that runs a draft has the draft's id in place of a contest's.
CREATE INDEX runs_by_age ON jobs (created_at) WHERE kind IN ('host_draft', 'try_bot');
CREATE TRIGGER remove_runs AFTER DELETE ON drafts BEGIN
    DELETE FROM jobs WHERE contest = old.id AND kind IN ('host_draft', 'try_bot');
END;
