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
