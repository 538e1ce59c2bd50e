use std::{
    io::{Cursor, Write},
    sync::{Arc, Mutex},
};

use labcade_game_api::pack::PackFiles;
use labcade_games::{GAMES, find_game};
use labcade_shared::message::ErrorCode;

use zip::{ZipWriter, write::SimpleFileOptions};

use super::{CheckQueue, CheckedUpload, check_upload};

const MAP: &str = "WWWWW\nWP GW\nWWWWW\n";

fn zipped(files: impl IntoIterator<Item = (impl ToString, impl AsRef<[u8]>)>) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        zip.start_file(path, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(bytes.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn check(game: &str, bytes: &[u8]) -> CheckedUpload {
    check_upload(find_game(game).unwrap(), "mine", None, bytes)
}

fn error_codes(bytes: &[u8]) -> Vec<&'static str> {
    check("demolition", bytes).report.errors.iter().map(|error| error.code).collect()
}

#[test]
fn every_games_template_survives_a_wrapping_folder_and_the_files_that_macos_adds() {
    for game in GAMES {
        let files = game.template().iter().flat_map(|(path, text)| {
            [(format!("My pack/{path}"), *text), (format!("__MACOSX/My pack/._{path}"), "\0\x05")]
        });
        let checked = check(game.info().id, &zipped(files.chain([(".DS_Store".into(), "")])));
        assert_eq!(checked.report.errors, []);
        assert_eq!(checked.files, PackFiles::folder(game.template().iter().copied()));
    }
}

#[test]
fn every_games_template_is_found_in_a_source_tree() {
    for game in GAMES {
        let around = [
            ("README.txt", "Run it with gradle."),
            ("package.json", r#"{"name": "coursework"}"#),
            ("src/main/java/App.java", "class App {}"),
            (".git/config", "[core]"),
        ];
        let pack = game
            .template()
            .iter()
            .map(|(path, text)| (format!("work/src/main/resources/{path}"), *text));
        let zip = zipped(pack.chain(around.map(|(path, text)| (format!("work/{path}"), text))));
        let checked = check(game.info().id, &zip);
        assert_eq!(checked.report.errors, [], "{}", game.info().id);
        assert!(checked.files.files().all(|(path, _)| !path.ends_with(".java")));
    }
}

fn warnings(checked: &CheckedUpload) -> String {
    assert_eq!(checked.report.errors, []);
    checked.report.warnings.iter().map(|warning| format!("{warning}\n")).collect()
}

#[test]
fn what_no_game_reads_is_named_and_counts_towards_no_limit() {
    let large = vec![0; 11 << 20];
    for names in [["a.mp4", "build/b.tar", "build/c.zip"], ["a.png", "docs/b.png", "docs/c.jpg"]] {
        let files = names.map(|name| (name, &large[..]));
        let zip = zipped(files.into_iter().chain([("one.txt", MAP.as_bytes())]));
        let said = warnings(&check("demolition", &zip));
        assert!(names.iter().all(|name| said.contains(name)), "{said}");
    }
    let tools = (0..=2_000).map(|n| (format!("venv/lib/{n}.txt"), ""));
    let zip = zipped(tools.chain([("one.txt".into(), MAP), ("Icon\r".into(), "")]));
    assert!(warnings(&check("demolition", &zip)).contains("and 1991 more"));
}

#[test]
fn a_tar_archive_and_an_archive_inside_another_are_read() {
    let mut tar = tar::Builder::new(Vec::new());
    let mut header = tar::Header::new_gnu();
    header.set_size(MAP.len() as u64);
    tar.append_data(&mut header, "mine/one.txt", MAP.as_bytes()).unwrap();
    let tar = tar.into_inner().unwrap();
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(&tar).unwrap();
    let packed = packed.finish().unwrap();
    let note = ("note.txt", b"Here is my level.".to_vec());
    let handed_in = zipped([note, ("in/mine.zip", zipped([("one.txt", MAP)]))]);
    for archive in [&tar, &packed, &handed_in, &zipped([("mine.tgz", &packed)])] {
        let checked = check("demolition", archive);
        assert_eq!(checked.report.errors, []);
        assert_eq!(checked.files, PackFiles::folder([("one.txt", MAP)]));
    }
    assert_eq!(error_codes(&tar[..520]), ["bad-zip"]);
}

#[test]
fn what_cannot_be_read_gets_one_error_that_says_what_it_is() {
    let seven_zip = b"7z\xbc\xaf\x27\x1c\0\x04".to_vec();
    let cases = [
        (zipped([("mine.7z", &seven_zip)]), "7-Zip"),
        (seven_zip, "7-Zip"),
        (zipped([("report.pdf", "")]), "report.pdf"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR".to_vec(), "neither text nor a zip"),
    ];
    for (bytes, cause) in cases {
        let errors = check("demolition", &bytes).report.errors;
        assert!(errors.len() == 1 && errors[0].message.contains(cause), "{errors:?}");
    }
}

#[test]
fn a_file_keeps_its_accents_whether_macos_or_windows_zipped_it() {
    // Neither system marks its names as UTF-8. macOS writes UTF-8, and Windows code page 437.
    for accent in [&b"\xc3\xa9"[..], b"\x82"] {
        let placeholder = format!("carr{}.txt", "?".repeat(accent.len()));
        let mut zip = zipped([(&placeholder, MAP)]);
        while let Some(at) = zip.windows(5).position(|bytes| bytes == b"carr?") {
            zip[at + 4..][..accent.len()].copy_from_slice(accent);
        }
        assert!(check("demolition", &zip).files.bytes("carré.txt").is_some(), "{accent:?}");
    }
}

#[test]
fn a_faulty_config_is_not_passed_over_for_the_maps_below_it() {
    for config in ["{", "{}"] {
        assert!(!error_codes(&zipped([("config.json", config), ("maps/one.txt", MAP)])).is_empty());
    }
}

#[test]
fn a_zip_that_climbs_out_of_its_folder_is_refused() {
    for path in
        ["../x.txt", "a/../../x.txt", r"..\x.txt", "/tmp/x.txt", r"C:\x.txt", ".git/../../x"]
    {
        assert_eq!(error_codes(&zipped([("one.txt", MAP), (path, MAP)])), ["bad-path"], "{path}");
    }
}

#[test]
fn a_zip_that_holds_a_link_is_refused() {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.add_symlink("one.txt", "../admin-token", SimpleFileOptions::default()).unwrap();
    assert_eq!(error_codes(&zip.finish().unwrap().into_inner()), ["bad-path"]);
}

#[test]
fn a_zip_past_a_limit_is_refused_even_if_it_lies_about_its_size() {
    let mut bomb = zipped([("zeros.txt", vec![0; (32 << 20) + 1])]);
    assert_eq!(error_codes(&bomb), ["too-large"]);
    let directory = bomb.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    bomb[directory + 24..][..4].copy_from_slice(&10_u32.to_le_bytes());
    assert_eq!(error_codes(&bomb), ["too-large"]);
    assert_eq!(error_codes(&zipped((0..=2_000).map(|n| (format!("{n}.txt"), "")))), ["too-large"]);
}

#[test]
fn a_zip_that_is_cut_short_or_empty_is_refused() {
    assert_eq!(error_codes(&zipped([("one.txt", MAP)])[..40]), ["bad-zip"]);
    assert_eq!(error_codes(&zipped([("App.java", "")])), ["empty"]);
}

#[test]
fn a_config_cannot_name_a_file_of_the_servers() {
    let own = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
    let config = serde_json::json!({"levels": [{"path": own, "time": 9}], "lives": 1});
    assert_eq!(error_codes(config.to_string().as_bytes()), ["missing-file"]);
}

#[tokio::test]
async fn checks_run_one_at_a_time_from_a_bounded_queue() {
    let check_queue = CheckQueue::default();
    let places: Vec<_> = (0..256).map(|_| check_queue.reserve(100).unwrap()).collect();
    assert_eq!(check_queue.reserve(100).err().unwrap().code, ErrorCode::ServerFull);
    let alone = Arc::new(Mutex::new(()));
    let runs = places.into_iter().map(|place| {
        let alone = alone.clone();
        place.run(move || Ok(alone.try_lock().map(|_held| std::thread::yield_now()).is_ok()))
    });
    assert!(futures_util::future::join_all(runs).await.into_iter().all(|alone| alone.unwrap()));
    assert!(check_queue.reserve(255 << 20).is_ok());
}
