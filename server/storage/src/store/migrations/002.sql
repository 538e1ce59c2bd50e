CREATE TABLE contests (
    id TEXT PRIMARY KEY,
    -- JSON. It names players by their ids alone.
    contest TEXT NOT NULL
) STRICT;

-- A contest's own copy of its pack, which later edits do not reach.
CREATE TABLE contest_files (
    contest TEXT NOT NULL REFERENCES contests ON DELETE CASCADE,
    path TEXT NOT NULL,
    hash BLOB NOT NULL REFERENCES contents,
    PRIMARY KEY (contest, path)
) STRICT;

-- The matches that count. The first to end holds its slot and turn.
CREATE TABLE plays (
    contest TEXT NOT NULL REFERENCES contests ON DELETE CASCADE,
    -- A player's id, or in a tournament a bout's number.
    slot TEXT NOT NULL,
    turn INTEGER NOT NULL,
    match TEXT NOT NULL,
    ticks INTEGER NOT NULL,
    finished_at INTEGER NOT NULL,
    -- JSON, with no names.
    seats TEXT NOT NULL,
    PRIMARY KEY (contest, slot, turn)
) STRICT;
