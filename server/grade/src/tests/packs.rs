//! The checklists for packs.

use std::io::Write;

use serde_json::json;

use super::*;

fn mark_files(checklist: &str, files: &[(String, String)]) -> Marked {
    let files: Vec<_> = files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    mark_path(checklist, folder(&files).path())
}

fn mark_path(checklist: &str, path: &Path) -> Marked {
    let settings = Settings { isolation: Isolation::Copied, classpath: vec![] };
    mark(&Checklist::open(checklist).unwrap(), path, &settings).unwrap()
}

/// A corridor of pages. The first has a bell, whose ringing shows a hidden coin.
fn world(pages: usize, edits: &[Edit<'_>]) -> Vec<(String, String)> {
    let mut text = "world.txt\n#Start\nPage 1\n#End\nEnd\n".to_owned();
    text += "=shapes/bell.txt\n#ShapeName\nBell\n#Takeable\nno\n#On ring\nshow Coin\n";
    text += "=shapes/coin.txt\n#ShapeName\nCoin\n#Takeable\nyes\n";
    text += "=pages/end.txt\n#PageName\nEnd\n";
    for page in 1..pages {
        let next = if page + 1 == pages { "End".into() } else { format!("Page {}", page + 1) };
        let shapes = if page == 1 { "#Shapes\nBell\nCoin hide\n" } else { "" };
        text += &format!("=pages/{page}.txt\n#PageName\nPage {page}\n#North\n{next}\n{shapes}");
    }
    let file = |file: &str| file.split_once('\n').map(|(name, text)| (name.into(), text.into()));
    edited(&text, edits).split('=').filter_map(file).collect()
}

#[test]
fn each_lack_of_an_adventure_fails_its_own_check() {
    let cases: [(usize, &[Edit<'_>], &str, &str); 6] = [
        (8, &[], "", ""),
        (7, &[], "pages", "the number of pages is 7, not at least 8"),
        (
            8,
            &[("#North\nPage 3", "#North\nPage 4")],
            "reachable",
            "7 pages can be reached, not all 8: no player can reach Page 3",
        ),
        (8, &[("show Coin", "say Ding.")], "revealable", "is 1, not 0: Coin is hidden"),
        (8, &[("#Takeable\nno", "#Takeable\nyes")], "fixed-shape", "0 of the 2 shapes"),
        (8, &[("#North\nEnd", "#North\nPage 1")], "winnable", "no player can reach the end page"),
    ];
    for (pages, edits, id, said) in cases {
        let marked = mark_files("adventure-pack", &world(pages, edits));
        assert_eq!(lost(&marked), id);
        assert!(id.is_empty() || check(&marked, id).message.contains(said), "{marked:?}");
    }
}

fn course(edits: &[Edit<'_>]) -> Vec<(String, String)> {
    let first = r#"{"theme": "day", "things": [{"kind": "coin", "x": 400}, {"kind": "walker", "x": 1500}],
        "blocks": [{"width": 800, "height": 64}, {"width": 80, "height": 0}, {"width": 1200, "height": 64}]}"#;
    let second = r#"{"theme": "night", "blocks": [{"width": 1000, "height": 64}]}"#;
    vec![("1.json".into(), edited(first, edits)), ("2.json".into(), second.into())]
}

#[test]
fn each_lack_of_a_runner_pack_fails_its_own_check() {
    let cases: [(&[Edit<'_>], &str); 5] = [
        (&[], ""),
        (&[("day", "night")], "themes"),
        (&[("coin", "spikes")], "treasure"),
        (&[("walker", "spikes")], "enemy"),
        (&[(r#""height": 0"#, r#""height": 32"#)], "pit"),
    ];
    for (edits, id) in cases {
        assert_eq!(lost(&mark_files("runner-pack", &course(edits))), id);
    }
}

/// Makes a board for each number of roads, rivers, boulevards and homes.
fn boards(counts: &[[usize; 4]]) -> Vec<(String, String)> {
    let board = |(index, &[roads, rivers, boulevards, homes]): (usize, &[usize; 4])| {
        let log = json!([{"type": "log", "position": 0, "length": 9}]);
        let exits: Vec<_> =
            (0..homes).map(|it| json!({"type": "exit", "position": 2 * it})).collect();
        let lanes = [
            vec![json!({"type": "grass"})],
            vec![json!({"type": "road"}); roads],
            vec![json!({"type": "boulevard"}); boulevards],
            vec![json!({"type": "water", "objects": log}); rivers],
            vec![json!({"type": "hedge", "objects": exits})],
        ];
        let lanes = lanes.concat();
        let board = json!({"size": [9, lanes.len()], "start": [4, 0], "lanes": lanes});
        (format!("{index}.json"), board.to_string())
    };
    counts.iter().enumerate().map(board).collect()
}

#[test]
fn each_lack_of_a_frogger_pack_fails_its_own_tier() {
    let (first, second, third) = ([2, 0, 0, 1], [5, 0, 1, 3], [5, 5, 0, 5]);
    let of_every_tier = [5, 5, 1, 5];
    let cases: [(&[[usize; 4]], &str); 13] = [
        (&[first, second, third], ""),
        (&[of_every_tier; 3], ""),
        (&[first, of_every_tier, third], ""),
        (&[[1, 0, 0, 1], second, third], "tier-1"),
        (&[second, third], "tier-1"),
        (&[first, [4, 0, 1, 3], third], "tier-2"),
        (&[first, [5, 0, 0, 3], third], "tier-2"),
        (&[first, [5, 0, 1, 2], third], "tier-2"),
        (&[first, of_every_tier], "tier-2"),
        (&[first, second, [4, 5, 0, 5]], "tier-3"),
        (&[first, second, [5, 4, 0, 5]], "tier-3"),
        (&[first, second, [5, 5, 0, 4]], "tier-3"),
        (&[first], "tier-2 tier-3"),
    ];
    for (counts, ids) in cases {
        assert_eq!(lost(&mark_files("frogger-pack", &boards(counts))), ids, "{counts:?}");
    }
}

#[test]
fn a_pack_is_read_from_a_zip_alone_or_among_other_files() {
    let handed_in = folder(&[("essay.pdf", "%PDF")]);
    let path = handed_in.path().join("World.ZIP");
    let mut zip = zip::ZipWriter::new(fs::File::create(&path).unwrap());
    for (name, text) in world(8, &[]) {
        zip.start_file(format!("my world/{name}"), zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
    for path in [&path, handed_in.path()] {
        assert_eq!(mark_path("adventure-pack", path).score, 5);
    }
}

#[test]
fn a_pack_that_does_not_load_has_its_errors_and_no_row_of_failures() {
    let files = course(&[("coin", "coyn")]);
    let beside_a_valid_level = mark_files("runner-pack", &files);
    assert!(beside_a_valid_level.notes[0].starts_with("1.json:1: this level is skipped"));
    let marked = mark_files("runner-pack", &files[..1]);
    assert_eq!((marked.status, marked.checks.len(), marked.max_score), (Status::DidNotBuild, 0, 4));
    assert!(marked.message.unwrap().contains("\n1.json:1"));
}

#[cfg(unix)]
#[test]
fn a_link_to_a_classmate_is_not_followed() {
    let class = folder(&[("ada/2.json", &course(&[])[1].1), ("bo/1.json", &course(&[])[0].1)]);
    std::os::unix::fs::symlink("../bo/1.json", class.path().join("ada/1.json")).unwrap();
    assert_eq!(mark_path("runner-pack", &class.path().join("ada")).score, 0);
}
