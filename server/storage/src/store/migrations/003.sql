-- A version stays approved when a later one is, so that its matches stay on show.
ALTER TABLE versions ADD COLUMN approved INTEGER NOT NULL DEFAULT 0;
UPDATE versions SET approved = 1 WHERE (pack, number) IN (SELECT id, approved FROM packs);

-- What is left of a deleted pack or fighter, so that results still name it and Erase finds it.
CREATE TABLE removed_versions (
    id TEXT PRIMARY KEY,
    owner TEXT,
    name TEXT NOT NULL,
    fighter INTEGER NOT NULL
) STRICT;
INSERT OR IGNORE INTO removed_versions
SELECT value, NULL, '(removed)', 0 FROM contests, json_each(contest ->> 'tag', '$.uploads')
WHERE json_valid(contest ->> 'tag') AND value NOT IN (SELECT id FROM versions);

-- When the contest was last stored. A running heat is stored every second.
ALTER TABLE contests ADD COLUMN saved_at INTEGER;

-- Whether the attempt began after its contest had closed.
ALTER TABLE plays ADD COLUMN late INTEGER NOT NULL DEFAULT 0;
UPDATE plays SET late = 1 WHERE (SELECT started_at FROM matches WHERE id = match) > (
    SELECT coalesce(stored.contest ->> 'ended_at', stored.contest ->> '$.rules.assignment.deadline')
    FROM contests AS stored WHERE stored.id = plays.contest
);

-- The uploaded fighter in each seat. Where two fighters of one name met, the tag lists them in the
-- order of their seats.
CREATE TEMP TABLE fighter_seats AS
SELECT match, seat, (
    SELECT iif(results.seat = 0, first_version, last_version) FROM (
        SELECT first_value(versions.id) OVER (ORDER BY key) AS first_version,
            first_value(versions.id) OVER (ORDER BY key DESC) AS last_version
        FROM matches, json_each(iif(json_valid(tag), tag, NULL), '$.uploads') AS used
            JOIN versions ON versions.id = used.value JOIN packs ON packs.id = versions.pack
        WHERE matches.id = results.match AND fighter
            AND results.name IN (trim(substr(packs.name, 1, 32)), packs.name, public_name)
    )
) AS version
FROM results WHERE player IS NULL;
DELETE FROM fighter_seats WHERE version IS NULL;
CREATE INDEX fighter_seats_by_match ON fighter_seats (match);

-- The id of the student who wrote the seat's fighter.
ALTER TABLE results ADD COLUMN author TEXT;
UPDATE results SET author = owner
FROM fighter_seats AS taken JOIN versions ON versions.id = version JOIN packs ON packs.id = pack
WHERE (taken.match, taken.seat) = (results.match, results.seat);
CREATE INDEX results_by_author ON results (author) WHERE author NOT NULL;

-- The facts of each replay. A row may outlive its file.
CREATE TABLE replays (
    id TEXT PRIMARY KEY,
    game TEXT NOT NULL,
    pack TEXT NOT NULL,
    tag TEXT,
    -- JSON lists: everyone who took part; each seat's recorded name; each seat's player, or null.
    player_ids TEXT NOT NULL,
    names TEXT NOT NULL,
    seat_players TEXT NOT NULL,
    ticks INTEGER NOT NULL,
    started_at INTEGER NOT NULL
) STRICT;
INSERT INTO replays
SELECT id, game, pack,
    json_set(iif(json_valid(tag), tag, '{}'), '$.class', min(class)),
    json_group_array(player) FILTER (WHERE player NOT NULL),
    json_group_array(name ORDER BY seat), json_group_array(player ORDER BY seat),
    ticks, started_at
FROM matches JOIN results ON match = id GROUP BY id ORDER BY matches.rowid;
UPDATE replays SET tag = json_set(tag, '$.fighters', (
    SELECT json_group_object(CAST(seat AS TEXT), version) FROM fighter_seats WHERE match = replays.id
))
WHERE id IN (SELECT match FROM fighter_seats);
DROP TABLE fighter_seats;

-- The replays that Erase has condemned, so that a crash cannot leave one of their files behind.
CREATE TABLE erased_replays (id TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- The acts of staff that bear on results. They name people by their ids alone.
CREATE TABLE ledger (
    at INTEGER NOT NULL,
    class TEXT NOT NULL,
    contest TEXT,
    -- The contest's title at the time.
    title TEXT,
    player TEXT,
    -- JSON.
    act TEXT NOT NULL
) STRICT;
CREATE INDEX ledger_by_class ON ledger (class);

-- Results are listed by their ends, a page at a time.
ALTER TABLE results ADD COLUMN finished_at INTEGER NOT NULL DEFAULT 0;
UPDATE results SET finished_at = (SELECT finished_at FROM matches WHERE id = match);
DROP INDEX results_by_class;
DROP INDEX matches_by_end;
CREATE INDEX matches_by_end ON matches (finished_at, id);
CREATE INDEX results_by_class ON results (class, finished_at);
CREATE INDEX results_by_end ON results (finished_at);

-- A script is a new guest at each join, so no common query may read every player.
CREATE INDEX players_in_memory ON players (class) WHERE code NOT NULL OR alias NOT NULL OR barred;
CREATE INDEX barred_players ON players (id) WHERE barred;
CREATE INDEX guests_by_visit ON players (class, seen_at) WHERE code IS NULL;

-- The remaining tables follow from the results, and are kept up to date as results come.
CREATE TABLE match_counts (
    player TEXT NOT NULL,
    class TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (player, class)
) STRICT, WITHOUT ROWID;
INSERT INTO match_counts
SELECT player, class, count(*) FROM results WHERE player NOT NULL GROUP BY player, class;

CREATE TRIGGER count_result AFTER INSERT ON results WHEN new.player NOT NULL BEGIN
    INSERT INTO match_counts VALUES (new.player, new.class, 1)
    ON CONFLICT DO UPDATE SET count = count + 1;
END;

-- The results that leaderboards take. All attempts at a contest get the same tag.
CREATE VIEW ranked_results AS
SELECT match, seat, results.rowid AS position, class, game, pack, options, lineup, player, score,
    ticks, outcome, results.finished_at,
    iif(
        json_valid(tag),
        json_replace(json_remove(tag, '$.late'), '$.contest.slot', '', '$.contest.turn', 0),
        '{}'
    ) AS tag
FROM results JOIN matches ON id = match
WHERE NOT lockstep AND showed_up AND player != 'instructor'
    AND (score > 0 OR outcome NOT IN ('abandoned', 'interrupted'));

-- Each set of conditions that a class has played under.
CREATE TABLE boards (
    id INTEGER PRIMARY KEY,
    class TEXT NOT NULL,
    game TEXT NOT NULL,
    pack TEXT NOT NULL,
    tag TEXT NOT NULL,
    options TEXT NOT NULL,
    lineup TEXT NOT NULL,
    players INTEGER NOT NULL DEFAULT 0,
    -- This becomes the highest of all whenever the board's scores or names change.
    revision INTEGER NOT NULL DEFAULT 0,
    UNIQUE (class, game, pack, tag, options, lineup)
) STRICT;
CREATE INDEX boards_by_revision ON boards (revision);

CREATE TABLE best_scores (
    board INTEGER NOT NULL,
    player TEXT NOT NULL,
    score INTEGER NOT NULL,
    ticks INTEGER NOT NULL,
    finished_at INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    match TEXT NOT NULL,
    PRIMARY KEY (board, player)
) STRICT, WITHOUT ROWID;
CREATE INDEX best_scores_by_rank ON best_scores (board, score DESC, ticks, finished_at);
CREATE INDEX best_scores_by_player ON best_scores (player);

CREATE TRIGGER revise_board_for_new_player AFTER INSERT ON best_scores BEGIN
    UPDATE boards SET revision = (SELECT max(revision) + 1 FROM boards), players = players + 1
    WHERE id = new.board;
END;
CREATE TRIGGER count_erased_player AFTER DELETE ON best_scores BEGIN
    UPDATE boards SET players = players - 1 WHERE id = old.board;
END;
CREATE TRIGGER revise_board_for_new_best AFTER UPDATE ON best_scores BEGIN
    UPDATE boards SET revision = (SELECT max(revision) + 1 FROM boards) WHERE id = new.board;
END;
CREATE TRIGGER revise_boards_for_new_name AFTER UPDATE OF name, alias, barred ON players
WHEN (new.name, new.alias, new.barred) IS NOT (old.name, old.alias, old.barred) BEGIN
    UPDATE boards SET revision = (SELECT max(revision) + 1 FROM boards)
    WHERE id IN (SELECT board FROM best_scores WHERE player = new.id);
END;

INSERT OR IGNORE INTO boards (class, game, pack, tag, options, lineup)
SELECT class, game, pack, tag, options, lineup FROM ranked_results;
INSERT OR IGNORE INTO best_scores
SELECT id, player, score, ticks, finished_at, outcome, match
FROM ranked_results JOIN boards USING (class, game, pack, tag, options, lineup)
ORDER BY score DESC, position;
