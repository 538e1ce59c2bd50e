-- Only a record's id is kept, so that erasing a student leaves no copy behind.
CREATE TABLE records (id TEXT PRIMARY KEY, at INTEGER NOT NULL) STRICT, WITHOUT ROWID;

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

CREATE TABLE classes (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    archived INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO classes (id, name, created_at) VALUES ('default', 'My class', 0);

CREATE TABLE players (
    id TEXT PRIMARY KEY,
    class TEXT NOT NULL,
    name TEXT NOT NULL,
    -- The instructor's name for them, which overrides their own and the roster's.
    alias TEXT,
    student_id TEXT NOT NULL DEFAULT '',
    -- The personal code; a guest has none.
    code TEXT UNIQUE,
    -- The place in the latest roster; none for a guest, or for a student who was left out of it.
    position INTEGER,
    barred INTEGER NOT NULL DEFAULT 0,
    seen_at INTEGER
) STRICT;

-- A match that was running when one of its players was erased must not bring them back.
CREATE TABLE erasures (player TEXT PRIMARY KEY, at INTEGER NOT NULL) STRICT;

CREATE TABLE saves (
    player TEXT NOT NULL,
    game TEXT NOT NULL,
    pack TEXT NOT NULL,
    name TEXT NOT NULL,
    data TEXT NOT NULL,
    UNIQUE (player, game, pack, name)
) STRICT;

CREATE TABLE matches (
    id TEXT PRIMARY KEY,
    game TEXT NOT NULL,
    pack TEXT NOT NULL,
    -- JSON, as are the options.
    tag TEXT,
    options TEXT NOT NULL,
    -- How many seats there were and which bots sat in them; empty for one person alone.
    lineup TEXT NOT NULL,
    lockstep INTEGER NOT NULL,
    -- A seed takes all 64 bits, one more than SQLite's integers have.
    seed TEXT NOT NULL,
    ticks INTEGER NOT NULL,
    started_at INTEGER NOT NULL,
    finished_at INTEGER NOT NULL
) STRICT;
CREATE INDEX matches_by_end ON matches (finished_at);

CREATE TABLE results (
    match TEXT NOT NULL REFERENCES matches ON DELETE CASCADE,
    seat INTEGER NOT NULL,
    class TEXT NOT NULL,
    -- None for a bot or a fighter.
    player TEXT,
    name TEXT NOT NULL,
    score INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    showed_up INTEGER NOT NULL,
    used_json INTEGER NOT NULL,
    PRIMARY KEY (match, seat)
) STRICT;
CREATE INDEX results_by_player ON results (player);
CREATE INDEX results_by_class ON results (class);

CREATE TABLE packs (
    id TEXT PRIMARY KEY,
    class TEXT NOT NULL,
    -- None for the instructor's.
    owner TEXT,
    game TEXT NOT NULL,
    name TEXT NOT NULL,
    fighter INTEGER NOT NULL,
    -- The number of the version that everyone may play, and its name for them.
    approved INTEGER,
    public_name TEXT
) STRICT;

CREATE TABLE versions (
    id TEXT PRIMARY KEY,
    pack TEXT NOT NULL REFERENCES packs ON DELETE CASCADE,
    number INTEGER NOT NULL,
    entry TEXT,
    bytes INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    UNIQUE (pack, number)
) STRICT;

-- Versions share the files that did not change.
CREATE TABLE contents (hash BLOB PRIMARY KEY, bytes BLOB NOT NULL) STRICT;

CREATE TABLE files (
    version TEXT NOT NULL REFERENCES versions ON DELETE CASCADE,
    path TEXT NOT NULL,
    hash BLOB NOT NULL REFERENCES contents,
    PRIMARY KEY (version, path)
) STRICT;
CREATE INDEX files_by_hash ON files (hash);
