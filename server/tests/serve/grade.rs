//! `grade` marks a class, and `autograder` packs it for Gradescope.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::Command,
};

use labcade_harness::{Folder, Output, column, signal, zipped};
use serde_json::{Value, json};

const CHECKLIST: &str = r#"
version = 1
title = "Dot"
model = "../solution/model.py"
kinds = ["dot"]

[[check]]
id = "start"
name = "The dot starts in its place"
steps = 'compare dot.x else "the dot starts at {got}, not {want}"'

[[check]]
id = "speed"
name = "The dot moves"
points = 2
hidden = true
steps = '''
wait 3
compare dot.x else "the dot is at {got}, not {want}"
'''
"#;

/// Returns a game whose dot starts at `x`. It earns 3 points at 0, and none anywhere else.
fn dot(x: &str) -> String {
    format!(
        r#"import json, os, sys, time
def say(**line): print(json.dumps(line), flush=True)
say(type="game", title="Dot")
for line in sys.stdin:
    say(type="frame", entities=[dict(kind="dot", x={x} + json.loads(line).get("tick", 0), y=0)])
"#
    )
}

fn course() -> Folder {
    let folder = Folder::new();
    folder.write("course's/dot.toml", CHECKLIST);
    folder.write("solution/model.py", dot("0"));
    folder.write("ada/main.py", dot("0"));
    folder.write("bo.zip", zipped(&[("game/main.py", dot("5"))]));
    folder
}

const GRADE: &str = if cfg!(target_os = "linux") {
    "grade course's/dot.toml --json"
} else {
    "grade course's/dot.toml --json --no-sandbox"
};

#[track_caller]
fn grade(folder: &Folder, arguments: &str) -> Output {
    let ran = folder.run(&format!("{GRADE} {arguments}"));
    assert_eq!(ran.status, 0, "{}", ran.err);
    ran
}

/// Returns each student with their score, or else their status.
fn marks(ran: &Output) -> Value {
    let mark = |it: &Value| {
        json!([it["student"], it[if it["status"] == "marked" { "score" } else { "status" }]])
    };
    ran.lines().iter().map(mark).collect()
}

fn read(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.path(name)).unwrap()
}

#[test]
fn each_submission_gets_a_line_a_page_and_replays_with_nothing_hidden_in_its_folder() {
    let folder = course();
    folder.write("late/ada/essay.pdf", "%PDF");
    folder.write("hidden.py", "raise SystemExit(3)");
    let ran = grade(&folder, "bo.zip ada late/ada hidden.py --out marks");
    let expected = json!([
        ["bo", 0],
        ["ada", 3],
        ["late-ada", "did-not-build"],
        ["hidden-2", "did-not-start"]
    ]);
    assert_eq!(marks(&ran), expected);
    assert!(ran.err.contains("[4/4]"), "{}", ran.err);

    let bo = &ran.lines()[0];
    assert_eq!(json!([bo["path"], bo["max_score"]]), json!(["bo.zip", 3]));
    assert_eq!(bo["checks"][0]["message"], "the dot starts at 5, not 0");
    assert_eq!(column(&bo["checks"], "replay"), ["bo/start.replay", "hidden/bo/speed.replay"]);
    assert_eq!(folder.run("replay marks/bo/start.replay").lines()[0]["entities"][0]["x"], 5);
    let mut own: Vec<_> =
        fs::read_dir(folder.path("marks/bo")).unwrap().map(|it| it.unwrap().file_name()).collect();
    own.sort();
    assert_eq!(own, ["report.html", "start.replay"]);
    assert!(!read(&folder, "marks/bo/report.html").contains("The dot moves"));
    assert!(read(&folder, "marks/index.html").contains("bo/report.html"));
    assert_eq!(read(&folder, "marks/marks.csv").lines().count(), 5);

    folder.run(&format!("{GRADE} ada --out .")).assert_fails(1, "written into ada");
    folder.run(&format!("{GRADE} ada absent")).assert_fails(1, "absent");
}

#[test]
fn a_canvas_download_is_read_as_a_zip_a_folder_or_its_files() {
    let folder = course();
    let main = format!("import start\n{}", dot("start.X + int(open('offset.txt').read())"));
    let files = [
        ("ada_LATE_11_905_main-2.py", main.into_bytes()),
        ("ada_LATE_11_906_start-1.py", b"X = 4".to_vec()),
        ("ada_LATE_11_907_offset-1.txt", b"-4".to_vec()),
        ("bo_12_1001_game-1.zip", zipped(&[("main.py", dot("0"))])),
        ("bo_12_999_game.zip", zipped(&[("main.py", dot("5"))])),
        ("bo_12_998_essay.pdf", b"%PDF".to_vec()),
        ("bo_13_900_game.zip", b"PK, and then damaged".to_vec()),
        ("cy_14_link.html", b"<a>".to_vec()),
    ];
    folder.write("class.zip", zipped(&files));
    files.iter().for_each(|(name, bytes)| folder.write(&format!("class/{name}"), bytes));
    let each = files.map(|(name, _)| format!("class/{name}")).join(" ");
    for arguments in ["class.zip", "class", &each] {
        let ran = grade(&folder, arguments);
        let expected = json!([
            ["ada_11", 3],
            ["bo_12", 3],
            ["bo_13", "did-not-build"],
            ["cy_14", "did-not-build"]
        ]);
        assert_eq!(marks(&ran), expected, "{arguments}: {}", ran.out);
        assert_eq!(column(&json!(ran.lines()), "late"), [true, false, false, false]);
        assert!(ran.lines()[1]["notes"].to_string().contains("in place of bo_12_999_game.zip"));
    }
}

#[test]
fn a_moodle_download_and_a_plain_folder_of_projects_are_classes_too() {
    let folder = course();
    let files = [
        ("Ada Lövelace_7_assignsubmission_file_/src/main.py", dot("0").into_bytes()),
        ("Ada Lövelace_7_assignsubmission_onlinetext_/onlinetext.html", b"<p>".to_vec()),
        ("Bo_8_assignsubmission_file_my_game.zip", zipped(&[("main.py", dot("5"))])),
        ("by-email/main.py", dot("0").into_bytes()),
    ];
    folder.write("moodle.zip", zipped(&files));
    files.iter().for_each(|(name, bytes)| folder.write(&format!("unpacked/moodle/{name}"), bytes));
    for path in ["moodle.zip", "unpacked"] {
        assert_eq!(
            marks(&grade(&folder, path)),
            json!([["Ada Lövelace_7", 3], ["Bo_8", 0], ["by-email", 3]])
        );
    }
    for (name, x) in [("a", "0"), ("b", "1"), ("c", "0")] {
        folder.write(&format!("plain/{name}/main.py"), dot(x));
    }
    assert_eq!(marks(&grade(&folder, "plain")), json!([["a", 3], ["b", 0], ["c", 3]]));

    // These only look like the files of one student.
    let game = zipped(&[("main.py", dot("0"))]);
    folder.write(
        "cs.zip",
        zipped(&["cs_24_1_a.zip", "cs_24_2_a.zip", "cs_24_3_a.zip"].map(|it| (it, &game))),
    );
    assert_eq!(
        marks(&grade(&folder, "cs.zip")),
        json!([["cs_24_1_a", 3], ["cs_24_2_a", 3], ["cs_24_3_a", 3]])
    );
    folder.write("lab_1_101_ada.py", dot("0"));
    folder.write("lab_1_102_bo.py", dot("1"));
    let ran = grade(&folder, "lab_1_101_ada.py lab_1_102_bo.py");
    assert_eq!(marks(&ran), json!([["lab_1_101_ada", 3], ["lab_1_102_bo", 0]]));
}

#[test]
fn labcades_own_download_gives_each_student_in_its_manifest() {
    let folder = course();
    let manifest = "\u{feff}player,student_id,file,late\r\n'=A,1,A_1/game.zip,yes\r\n\
        B,2,B_2/dot.py,no\r\nC,3,B_2/dot.py,no\r\nD,4,,\r\nE,5,../ada/main.py,no\r\n";
    let files = [
        ("A_1/game.zip", zipped(&[("main.py", dot("5"))])),
        ("B_2/dot.py", dot("0").into_bytes()),
        ("by-email/main.py", dot("0").into_bytes()),
        ("manifest.csv", manifest.into()),
    ];
    folder.write("class.zip", zipped(&files));
    files.iter().for_each(|(name, bytes)| folder.write(&format!("class/{name}"), bytes));
    let each = "class/A_1/ class/B_2 class/by-email class/manifest.csv";
    for arguments in ["class.zip", "class", each] {
        let ran = grade(&folder, arguments);
        let expected = json!([
            ["A 1", 0],
            ["B 2", 3],
            ["C 3", 3],
            ["D 4", "did-not-build"],
            ["E 5", "did-not-build"],
            ["by-email", 3]
        ]);
        assert_eq!(marks(&ran), expected, "{arguments}: {}", ran.out);
        assert_eq!(json!([ran.lines()[0]["late"], ran.lines()[1]["late"]]), json!([true, false]));
        assert_eq!(ran.lines()[3]["message"], "the download has no work by this student");
    }
}

#[test]
#[cfg(unix)]
fn an_interrupted_run_carries_on_and_whatever_has_changed_is_marked_again() {
    let folder = course();
    folder.write("cy/main.py", dot("time.sleep(600)"));
    fs::create_dir(folder.path("tmp")).unwrap();
    let arguments = "ada bo.zip cy --jobs 1";
    let mut command = folder.command();
    command.args(format!("{GRADE} {arguments}").split(' ')).env("TMPDIR", folder.path("tmp"));
    let mut running = command.spawn().unwrap();
    let mut lines = BufReader::new(running.stdout.take().unwrap()).lines();
    let before: Vec<_> = lines.by_ref().take(2).map(Result::unwrap).collect();
    signal(&running, "INT");
    assert_eq!(running.wait().unwrap().code(), Some(130));
    assert_eq!(fs::read_dir(folder.path("tmp")).unwrap().count(), 0);

    let kept = |ran: &Output| ran.err.matches("unchanged").count();
    folder.write("cy/main.py", dot("0"));
    let ran = grade(&folder, arguments);
    assert_eq!(
        (kept(&ran), ran.out.lines().take(2).collect()),
        (2, Vec::from_iter(before.iter().map(String::as_str)))
    );

    folder.write("bo.zip", zipped(&[("main.py", dot("0"))]));
    let ran = grade(&folder, arguments);
    assert_eq!((kept(&ran), marks(&ran)), (2, json!([["ada", 3], ["bo", 3], ["cy", 3]])));
    assert!(!folder.path("labcade-marks/bo/start.replay").exists());

    folder.write("solution/model.py", dot("1"));
    let ran = grade(&folder, "ada");
    assert_eq!((kept(&ran), marks(&ran)), (0, json!([["ada", 0]])));
    assert_eq!(kept(&grade(&folder, "ada --afresh")), 0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_submission_cannot_find_the_checklist_or_a_classmate_and_needs_a_sandbox_or_the_flag() {
    let folder = course();
    let secrets = ["course's/dot.toml", "solution/model.py", "ada/main.py", "labcade-marks"];
    let secrets = secrets.map(|name| folder.path(name));
    folder.write("spy/main.py", dot(&format!("sum(map(os.path.exists, {secrets:?}))")));
    assert_eq!(marks(&grade(&folder, "spy ada")), json!([["spy", 3], ["ada", 3]]));

    let ran = grade(&folder, "spy --no-sandbox");
    assert_eq!(ran.lines()[0]["checks"][0]["message"], "the dot starts at 4, not 0");
    assert!(ran.err.contains("nothing is hidden"), "{}", ran.err);

    let mut command = folder.command();
    let refused = command
        .args(format!("{GRADE} spy").split(' '))
        .env("PATH", folder.path("ada"))
        .output()
        .unwrap();
    let message = String::from_utf8(refused.stderr).unwrap();
    assert_eq!((refused.status.code(), refused.stdout.len()), (Some(1), 0));
    assert!(message.contains("bubblewrap") && message.contains("--no-sandbox"), "{message}");
}

#[test]
#[cfg(target_os = "linux")]
fn the_autograder_marks_a_submission_with_only_what_is_in_its_zip() {
    let folder = course();
    // The real program is large, and slow to compress in a debug build.
    let server = labcade_harness::command().get_program().to_owned();
    folder.write("server", format!("#!/bin/sh\nexec {server:?} \"$@\"\n"));
    let ran = folder.run("autograder course's/dot.toml --server server");
    assert!(ran.out.contains("with 3 autograder points"), "{}", ran.err);
    folder.run("autograder snake --server bo.zip").assert_fails(1, "x86-64 Linux");

    let container = Folder::new();
    let zip = fs::File::open(folder.path("autograder.zip")).unwrap();
    zip::ZipArchive::new(zip).unwrap().extract(container.path("source")).unwrap();
    drop(folder);
    assert!(container.path("source/setup.sh").exists());
    let results = |main: &str| {
        container.write("submission/main.py", main);
        let mut script = Command::new(container.path("source/run_autograder"));
        let ran = script.env("AUTOGRADER", container.path("")).output().unwrap();
        assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
        serde_json::from_str::<Value>(&read(&container, "results/results.json")).unwrap()
    };
    let expected = json!([
        {"name": "The dot starts in its place", "score": 1, "max_score": 1, "status": "passed",
         "output": "", "visibility": "visible"},
        {"name": "The dot moves", "score": 0, "max_score": 2, "status": "failed",
         "output": "the dot is at 0, not 3", "visibility": "hidden"},
    ]);
    assert_eq!(results(&dot("0 *"))["tests"], expected);
    let broken = results("def (");
    assert_eq!(json!([broken["score"], broken["tests"][0]["max_score"]]), json!([0, 3]));
    assert!(broken["tests"][0]["output"].to_string().contains("SyntaxError"), "{broken}");
}
