//! Loads a pack of boards, and starts, checks and solves its matches.

use std::sync::{Arc, LazyLock, OnceLock};

use labcade_shared::message::Options;

use super::{
    DIFFICULTIES, INFO, arcade,
    board::{Board, Ground, Role},
    fields::{Parser, pair},
    gameplay::{FroggerMatch, MatchSettings},
    solve::{Failure, solve},
};
use crate::{
    game::{Likeness, LoadedPack, Match},
    level_files::{LevelFiles, is_tiled_json},
    pack::{
        PackFiles, Report, has_extension,
        json::{self, Node},
        shipped_files,
    },
    play::{Setup, SetupError, TimedInput},
};

/// The most states that `solve` may visit, and that `check` may visit for a whole pack.
const SOLVE_BUDGET: usize = 3_000_000;
pub const CHECK_BUDGET: usize = 600_000;

/// The shipped pack of many boards.
static TOUR: LazyLock<Option<FroggerPack>> =
    LazyLock::new(|| read(&shipped_files(INFO.id, "tour")?, &mut Report::default()));

pub struct FroggerPack {
    /// Every board in two forms: for real time, and rounded for the mode `turns`.
    boards: Vec<[Arc<Board>; 2]>,
    /// Whether this is the default pack, which plays the tour in the mode `arcade`. Those boards
    /// are not among its own files, since a pack whose files change starts new leaderboards.
    is_default: bool,
    /// The arcade course of each difficulty, which all its matches share.
    courses: [OnceLock<Vec<Arc<Board>>>; DIFFICULTIES.len()],
}

impl FroggerPack {
    fn boards_for(&self, settings: MatchSettings) -> impl Iterator<Item = Arc<Board>> {
        let boards =
            self.boards.iter().map(move |both| both[usize::from(settings.by_turns)].clone());
        boards.filter(move |board| board.difficulty.is_none_or(|only| only == settings.difficulty))
    }

    fn new_match(&self, setup: &Setup) -> Result<FroggerMatch, SetupError> {
        let wanted = DIFFICULTIES.into_iter().position(|name| name == setup.option("difficulty"));
        let index = wanted.unwrap_or(0);
        let difficulty = DIFFICULTIES[index];
        let by_turns = setup.option("mode") == "turns";
        let settings = MatchSettings { by_turns, difficulty, seats: setup.seat_count() };
        let boards = if setup.option("mode") == "arcade" {
            let pack = self.is_default.then(|| TOUR.as_ref()).flatten().unwrap_or(self);
            let boards: Vec<_> = pack.boards_for(settings).collect();
            pack.courses[index].get_or_init(|| arcade::course(&boards, difficulty)).clone()
        } else {
            self.boards_for(settings).collect()
        };
        FroggerMatch::new(boards, settings).ok_or_else(|| {
            SetupError(format!("this pack has no board for difficulty {difficulty}"))
        })
    }
}

impl LoadedPack for FroggerPack {
    /// A pack with no board for the default difficulty plays at a difficulty that it has.
    fn default_options(&self) -> Options {
        let has_boards = |&difficulty: &&'static str| {
            self.boards_for(MatchSettings { by_turns: false, difficulty, seats: 1 })
                .next()
                .is_some()
        };
        let other = DIFFICULTIES.into_iter().find(has_boards).filter(|it| *it != DIFFICULTIES[0]);
        other.map(|name| ("difficulty".into(), name.into())).into_iter().collect()
    }

    fn examine(&self, report: &mut Report) {
        let by_board = self.boards.iter().map(|[board, _]| contents(board));
        report.summarise("by_board", by_board.collect::<Vec<_>>());
        let mut budget = CHECK_BUDGET;
        for (by_turns, mode) in [(true, "turns"), (false, "real time")] {
            for difficulty in DIFFICULTIES {
                let settings = MatchSettings { by_turns, difficulty, seats: 1 };
                for board in self.boards_for(settings) {
                    let game = FroggerMatch::new(vec![board.clone()], settings);
                    if let Some(Err(failure)) = game.map(|it| solve(it, &mut budget)) {
                        let message = format!("in {mode} on {difficulty}, {}", failure.message);
                        report.warn(failure.code, &board.file, None, message);
                    }
                }
            }
        }
    }

    fn start(&self, setup: &Setup) -> Result<Box<dyn Match>, SetupError> {
        Ok(Box::new(self.new_match(setup)?))
    }

    fn solve(&self, setup: &Setup) -> Result<Vec<TimedInput>, String> {
        let game = self.new_match(setup).map_err(|error| error.0)?;
        solve(game, &mut { SOLVE_BUDGET })
            .map_err(|Failure { code, file, message, .. }| format!("{file}: {message} [{code}]"))
    }
}

pub fn board_files(source: &PackFiles) -> LevelFiles<'_> {
    LevelFiles::find(source, &["json"], |name, text| {
        let text = text.to_ascii_lowercase();
        let has = |word: &&str| text.contains(&format!("\"{word}\""));
        let marks = ["lanes", "offscreen", "size", "start", "hedge", "road", "grass", "exit"];
        match marks.into_iter().filter(has).count() {
            _ if has(&"lanes") && has(&"size") && has(&"start") => Likeness::Certain,
            // Tiled's files and Froggit's table of hitboxes have some of the same words.
            _ if !has(&"lanes") && (is_tiled_json(&text) || has(&"hitbox")) => Likeness::None,
            3.. => Likeness::Certain,
            2 => Likeness::Likely,
            _ if has(&"lanes") => Likeness::Likely,
            _ if has_extension(name, "json") => Likeness::Possible,
            _ => Likeness::None,
        }
    })
}

fn read_board(source: &PackFiles, name: &str, report: &mut Report) -> Option<Board> {
    let root = json::read(source, name, report)?;
    if root.fields().is_none() {
        report.error("json", name, Some(root.line), format!("a board is an object, not {root}"));
        return None;
    }
    summarise(&root, report);
    Some(Parser::new(name, report).board(&root))
}

pub fn read(source: &PackFiles, report: &mut Report) -> Option<FroggerPack> {
    let files = board_files(source);
    if files.is_empty() {
        report.error("json", "", None, "there is no board (*.json)");
    }
    let boards = files.read("board", report, |name, report| read_board(source, name, report));
    if source.entry.is_none() {
        report.summarise("boards", boards.len());
    }
    let both = |board: Board| [board.clone(), board.in_whole_cells()].map(Arc::new);
    let default = shipped_files(INFO.id, INFO.default_pack);
    let is_default = default.is_some_and(|it| it.files().eq(source.files()));
    report.is_ok().then(|| FroggerPack {
        boards: boards.into_iter().map(both).collect(),
        is_default,
        courses: Default::default(),
    })
}

/// Counts a valid board's lanes of each kind, and its homes.
fn contents(board: &Board) -> serde_json::Value {
    let lanes = |is: fn(Ground) -> bool| board.lanes.iter().filter(|it| is(it.ground)).count();
    let hedges = board.lanes.iter().filter(|lane| lane.ground == Ground::Hedge);
    let homes = hedges.flat_map(|lane| &lane.objects).filter(|it| it.role == Role::Home);
    serde_json::json!({
        "file": board.file,
        "roads": lanes(|ground| ground == Ground::Road),
        "rivers": lanes(|ground| ground == Ground::Water),
        "boulevards": lanes(|ground| matches!(ground, Ground::Boulevard { .. })),
        "homes": homes.count(),
    })
}

/// Counts what the file holds, whether or not it is valid.
fn summarise(root: &Node, report: &mut Report) {
    if let Some((width, height)) = root.get("size").and_then(pair) {
        report.summarise("width", width);
        report.summarise("height", height);
    }
    let lanes = root.get("lanes").and_then(Node::items).unwrap_or_default();
    let objects = lanes.iter().filter_map(|lane| lane.get("objects")?.items());
    report.summarise("lanes", lanes.len());
    report.summarise("objects", objects.map(<[Node]>::len).sum::<usize>());
}
