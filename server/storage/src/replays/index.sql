-- Each finished replay on this machine. A later replay has a higher position.
CREATE TABLE replays (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    -- Empty if the match named no class, and null if nothing is known of the match.
    class TEXT,
    share TEXT NOT NULL,
    bytes INTEGER NOT NULL
) STRICT;
CREATE INDEX replays_by_class ON replays (class);
CREATE INDEX replays_by_share ON replays (share);

CREATE TABLE players (
    player TEXT NOT NULL,
    position INTEGER NOT NULL REFERENCES replays ON DELETE CASCADE,
    PRIMARY KEY (player, position)
) STRICT, WITHOUT ROWID;
CREATE INDEX players_by_replay ON players (position);

-- The files that hold large packs' chunks, and the replays that refer to each.
CREATE TABLE parts (hash TEXT PRIMARY KEY, bytes INTEGER NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE uses (
    hash TEXT NOT NULL,
    -- Empty unless the pack is the share's own.
    share TEXT NOT NULL,
    position INTEGER NOT NULL,
    PRIMARY KEY (hash, share, position)
) STRICT, WITHOUT ROWID;
CREATE INDEX uses_by_replay ON uses (position);

CREATE TABLE shares (
    share TEXT PRIMARY KEY,
    -- Whether this is one of the shares of new guests, which also count as one.
    is_new INTEGER NOT NULL,
    -- The share's replays, and once each the parts of its own packs.
    bytes INTEGER NOT NULL,
    -- The class and the position of the share's newest replay.
    class TEXT,
    newest INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX shares_by_size ON shares (is_new, bytes DESC, newest);
CREATE INDEX shares_by_age ON shares (class, is_new, newest);

CREATE TABLE totals (disk_bytes INTEGER NOT NULL, new_guests_bytes INTEGER NOT NULL) STRICT;
INSERT INTO totals VALUES (0, 0);

PRAGMA user_version = 1;
