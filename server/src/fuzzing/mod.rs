//! The entry points for the fuzz targets in `server/fuzz`. Each takes any bytes, and panics
//! only on finding a fault.

mod conversation;

use std::{
    fs, io,
    path::Path,
    sync::{Arc, LazyLock},
};

pub use conversation::{journal_of, messages};

use labcade_game_api::{game::Game, pack::PackFiles};
use labcade_lab::{packs, roster};
use labcade_match::{
    Clock, Event, MatchContext,
    journal::{Entry, Moment, simulate},
    seconds,
};
use labcade_storage::{
    catalog::Catalog,
    journal::{JournalFile, JournaledMatch},
    store::Player,
};
use labcade_support::StorageHealth;

/// A journal may rightly take long to recover if its match was long.
const LONGEST_MATCH: Clock = seconds(30);

static CATALOG: LazyLock<Catalog> = LazyLock::new(|| Catalog::new(None));

/// Opens a journal in a folder of the caller's, recovers its matches with the shipped packs, and
/// plays on. Returns how many it recovered.
pub fn journal(folder: &Path, file: &[u8]) -> io::Result<usize> {
    fs::write(folder.join("rooms.log"), file)?;
    let Ok((_, matches)) = JournalFile::open(folder, StorageHealth::default()) else {
        return Ok(0);
    };
    Ok(matches.into_iter().filter_map(recover).count())
}

fn recover(JournaledMatch { header, mut entries, room }: JournaledMatch) -> Option<()> {
    entries.retain(|entry| match entry {
        Entry::Event(Moment(clock, tick), _) | Entry::Checkpoint(Moment(clock, tick), _) => {
            (*clock).max((*tick).into()) <= LONGEST_MATCH
        }
        _ => true,
    });
    let (_, pack) = CATALOG.pack(&header.game, Some(&header.pack)).ok()?;
    let context = Arc::new(MatchContext { bundle: CATALOG.bundle(&pack), header, pack });
    let mut running = simulate(context, &entries, &mut Vec::new())?;
    for _ in 0..5 {
        let change = running.state.tick();
        running.encode(change);
    }
    running.state.handle(&Event::Recover);
    let standings = running.state.standings(labcade_shared::message::Outcome::Abandoned);
    running.end(&room, standings, 0).finished.message();
    Some(())
}

/// Reads a roster, and then again as an update of itself, which must keep everyone's id. Returns
/// how many students it has.
pub fn roster(file: &[u8]) -> usize {
    let rows = match roster::Roster::read(file, &roster::Corrections::default()) {
        Ok(roster) => roster.rows,
        Err(fault) => {
            assert!(!fault.to_string().is_empty());
            return 0;
        }
    };
    let known = rows.iter().map(|row| row.to_student(None)).map(|student| Player {
        id: student.id,
        name: student.name,
        student_id: student.student_id,
        code: Some(student.code),
        ..Player::default()
    });
    let known: Vec<_> = known.collect();
    let again = roster::recognise(&rows, &known, &Default::default());
    assert!(again.is_ok_and(|again| again.into_iter().eq(known.iter().map(Some))));
    known.len()
}

/// Reads an upload, none of whose files may lie outside its pack. Returns true if it is accepted.
pub fn upload(game: &'static dyn Game, bytes: &[u8]) -> bool {
    let checked = packs::check_upload(game, "upload", None, bytes).or_as_pack(game);
    for (path, _) in checked.files.files() {
        let leads_out = path.starts_with('/') || path.split(['/', '\\']).any(|part| part == "..");
        assert!(!leads_out, "{path}");
    }
    checked.report.is_ok()
}

/// Packs some files into a zip.
pub fn zip(prefix: &str, source: &PackFiles) -> Option<Vec<u8>> {
    let mut zip = packs::ZipBuilder::default();
    zip.add(prefix, source).ok()?;
    zip.finish().ok()
}
