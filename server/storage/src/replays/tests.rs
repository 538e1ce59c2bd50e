use std::fs::File;

use tempfile::TempDir;

use super::*;
use crate::store::{Change, tests::finished};

struct Folder {
    data: TempDir,
    store: Arc<Store>,
}

impl Folder {
    fn new() -> Self {
        let data = TempDir::new().unwrap();
        Self { store: Arc::new(Store::open(data.path()).unwrap()), data }
    }

    /// Opens the replays with room for this many of the smallest.
    fn open(&self, blocks: u64) -> Replays {
        self.open_and_recover(blocks, &[])
    }

    /// Each of these matches was in the journal, and recovery lists it before any scan begins.
    fn open_and_recover(&self, blocks: u64, ids: &[&str]) -> Replays {
        let (store, catalog) = (self.store.clone(), Arc::new(Catalog::new(None)));
        let replays = Replays::new(
            self.data.path(),
            blocks * BLOCK_BYTES,
            store,
            catalog,
            StorageHealth::default(),
        );
        replays.open(ids.iter().map(ToString::to_string).collect()).unwrap();
        for id in ids {
            assert!(!replays.exists(id));
            replays.add(&finished(id, &["ada"], 1), None);
        }
        replays.scan_in_background();
        if let Some(scan) = lock(&replays.0.scan).take() {
            scan.join().unwrap();
        }
        replays.protect(|facts| facts.id.starts_with("graded"));
        replays
    }

    /// Writes the file of a match that ended long ago, and returns its result.
    fn write(&self, replays: &Replays, id: &str, player: &str, name: &str) -> FinishedMatch {
        let mut result = finished(id, &[player], 1);
        result.seats[0].name = name.into();
        if id.starts_with("graded") {
            result.facts.tag =
                Some(r#"{"contest":{"id":"c1","slot":"","turn":0,"graded":true}}"#.into());
        }
        fs::write(replays.path(id), "scenes").unwrap();
        File::options()
            .append(true)
            .open(replays.path(id))
            .unwrap()
            .set_modified(SystemTime::UNIX_EPOCH)
            .unwrap();
        result
    }

    fn play(&self, replays: &Replays, id: &str, player: &str, name: &str) {
        let result = self.write(replays, id, player, name);
        replays.add(&result, None);
        self.store.commit(Change::Match(result)).unwrap();
    }
}

#[test]
fn whoever_has_the_most_replays_loses_the_oldest_however_they_name_themselves() {
    let letters =
        |number: usize| String::from_iter(number.to_string().bytes().map(|it| char::from(it + 49)));
    let scripts: [&dyn Fn(usize) -> (String, String); 3] = [
        &|number| ("bot".into(), letters(number)),
        &|number| (letters(number), format!("Bot {number}")),
        &|number| (letters(number), letters(number)),
    ];
    for script in scripts {
        let folder = Folder::new();
        let replays = folder.open(24);
        // Ada's first match is a new guest's, like each of the last script's.
        ["first", "a1", "a2", "a3"].iter().for_each(|id| folder.play(&replays, id, "ada", "Ada"));
        (0..12).for_each(|number| folder.play(&replays, &format!("graded{number}"), "bo", "Bo"));
        for number in 0..40 {
            let (id, name) = script(number);
            folder.play(&replays, &format!("bot{number}"), &id, &name);
        }
        let ids = replays.ids();
        assert_eq!((ids.len(), fs::read_dir(&replays.0.folder).unwrap().count()), (24, 24));
        assert!(
            ["a1", "a2", "a3", "graded0", "bot39", "bot33"].iter().all(|id| replays.exists(id)),
            "{ids:?}"
        );
        assert!(!replays.exists("bot1") && !replays.limits().list().is_empty());
    }
}

#[test]
fn on_a_full_disk_a_long_match_can_still_be_watched_when_it_ends() {
    let folder = Folder::new();
    let replays = folder.open(200);
    let play = |number: usize| {
        folder.play(&replays, &format!("m{number}"), &format!("p{}", number % 100), "Guest")
    };
    folder.play(&replays, "first", "ada", "Ada");
    (0..300).for_each(play);
    folder.play(&replays, "second", "ada", "Ada");
    let long = folder.write(&replays, "long", "ada", "Ada");
    fs::write(replays.path("long"), [0; 8 * BLOCK_BYTES as usize]).unwrap();
    replays.add(&long, None);
    (300..340).for_each(play);
    assert!(replays.exists("long"));
    (340..380).for_each(play);
    assert!(!replays.exists("long"));
}

#[test]
fn the_index_follows_the_folder_and_is_made_again_if_it_is_lost_or_damaged() {
    for count in [3, MIN_REPLAYS_TO_SCAN_LATER as usize + 3] {
        let folder = Folder::new();
        let replays = folder.open(u32::MAX.into());
        let result = |number| {
            Change::Match(folder.write(&replays, &format!("m{number}"), "ada", "Ada")).into()
        };
        folder.store.apply((0..count).map(result).collect());
        let paths = ["m1", "late"].map(|id| replays.path(id));
        drop(replays);
        let mut expected = folder.open(u32::MAX.into()).ids();
        assert_eq!((expected.len(), &*expected[0], &*expected[2]), (count, "m0", "m2"));

        fs::rename(&paths[0], &paths[1]).unwrap();
        folder.store.commit(Change::Match(finished("late", &["bo"], 1))).unwrap();
        expected.remove(1);
        expected.push("late".into());
        assert_eq!(folder.open(u32::MAX.into()).ids(), expected);

        assert_eq!(folder.open_and_recover(u32::MAX.into(), &["late"]).ids(), expected);

        fs::write(
            folder.data.path().join(INDEX_FILE),
            "not a database, but long enough to be read as one",
        )
        .unwrap();
        assert_eq!(folder.open(u32::MAX.into()).ids(), expected);
    }
}
