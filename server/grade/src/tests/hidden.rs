//! What reaches students, and what a program that misbehaves can do to its own marking.

use super::*;

/// A game whose HUD has the length of its level's file. `TICK` is run on each tick.
const GAME: &str = r#"
import json, sys
print(json.dumps({"type": "game", "title": "Length", "keys": ["a"]}), flush=True)
seen = []
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        text = message["files"]["level.txt"]
        seen.append(text)
    else:
        TICK
    print(json.dumps({"type": "frame", "hud": {"length": len(text)}}), flush=True)
"#;

const CHECKLIST: &str = r#"
model = "model"

[[check]]
id = "secret"
hidden = true
points = 5
files."level.txt" = "xyzzy"
steps = "wait 1\ncompare hud.length"

[[check]]
id = "open"
files."level.txt" = "ab"
steps = "wait 1\ncompare hud.length"
"#;

fn game(tick: &str) -> String {
    GAME.replace("TICK", tick)
}

fn assignment(checklist: &str) -> (TempDir, Checklist) {
    let folder = folder(&[("list.toml", checklist), ("model/main.py", &game("pass"))]);
    let checklist = open(&folder.path().join("list.toml"));
    (folder, checklist)
}

#[test]
fn students_get_nothing_of_a_hidden_check_even_from_a_program_that_tells_all_it_has_seen() {
    let (_folder, checklist) = assignment(CHECKLIST);
    let telling = game(r#"print(json.dumps({"type": "error", "message": str(seen)}), flush=True)"#);
    let marked = mark_python(&checklist, &telling);
    assert_eq!((lost(&marked).as_str(), marked.max_score), ("secret open", 6));
    assert!(check(&marked, "secret").message.ends_with("['xyzzy']"));

    let shown = marked.for_student();
    assert_eq!((lost(&shown).as_str(), shown.max_score), ("open", 1));
    assert!(check(&shown, "open").message.ends_with("['ab']"));
    assert!(!format!("{shown:?}").contains("xyzzy"));
}

#[test]
fn the_replay_of_an_instructors_model_reaches_students_only_if_the_checklist_says_so() {
    for (setting, is_shown) in [("", false), ("show_model = true", true)] {
        let (_folder, checklist) = assignment(&format!("{setting}{CHECKLIST}"));
        let marked = mark_python(&checklist, &game("text += '!'"));
        let has_model =
            |marked: &Marked| check(marked, "open").replays.as_ref().unwrap().model.is_some();
        assert_eq!((has_model(&marked), has_model(&marked.for_student())), (true, is_shown));
        assert_eq!(check(&marked, "open").message, "hud.length is 3, not 2");
        assert_eq!(check(&marked, "open").tick, Some(1));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_program_can_read_the_checklist_only_without_a_sandbox_and_its_marks_then_say_so() {
    let (assignment, checklist) = assignment(CHECKLIST);
    let path = assignment.path().join("list.toml");
    let prying = game(&format!("text += '!' * __import__('os').path.exists({path:?})"));
    let marked = mark_python(&checklist, &prying);
    assert_eq!((lost(&marked).as_str(), marked.notes.len()), ("", 0));

    let settings = Settings { isolation: Isolation::Copied, classpath: vec![] };
    let marked = mark(&checklist, folder(&[("main.py", &prying)]).path(), &settings).unwrap();
    assert_eq!(lost(&marked), "secret open");
    assert!(marked.notes[0].contains("nothing was hidden"));
}

#[test]
fn a_program_that_remembers_an_earlier_run_or_exits_after_one_loses_nothing() {
    let (_folder, checklist) = assignment(&CHECKLIST.replace("hidden = true", ""));
    let exits = r#"print('{"type": "frame"}', flush=True); sys.exit()"#;
    for tick in ["text = ''.join(seen)", exits] {
        assert_eq!(lost(&mark_python(&checklist, &game(tick))), "", "{tick}");
    }
}

#[test]
fn a_model_that_fails_its_own_checklist_stops_the_marking_and_names_the_line() {
    let wrong = CHECKLIST
        .replace(r#""wait 1\ncompare hud.length""#, "'''\nwait 1\nexpect hud.length == 5\n'''");
    let (assignment, checklist) = assignment(&wrong);
    let error = mark(&checklist, &assignment.path().join("model"), &sandboxed()).unwrap_err().0;
    assert!(
        error.ends_with("list.toml:19: the model itself fails here: hud.length is 2, not 5"),
        "{error}"
    );
}

#[test]
fn the_digest_follows_the_model() {
    let (assignment, first) = assignment(CHECKLIST);
    let (path, model) = (assignment.path().join("list.toml"), assignment.path().join("model"));
    assert_eq!(first.files(), [path.clone(), model.clone()]);
    assert_eq!(first.digest(), open(&path).digest());
    fs::write(model.join("main.py"), game("text = ''")).unwrap();
    assert_ne!(first.digest(), open(&path).digest());
}

#[test]
fn a_program_whose_scenes_would_fill_the_markers_memory_is_stopped() {
    let (_folder, checklist) =
        assignment(&CHECKLIST.replace("\"ab\"\nsteps = \"wait 1", "\"ab\"\nsteps = \"wait 9999"));
    let noise = r#"[{"kind": "a", "x": 0, "y": 0, "debug": [str(message["tick"] + n) * 40] * 16} for n in range(50)]"#;
    let flood = game(&format!(
        r#"print(json.dumps({{"type": "frame", "entities": {noise}}}), flush=True); continue"#
    ));
    let marked = mark_python(&checklist, &flood);
    assert!(check(&marked, "open").message.ends_with("too large to keep"), "{}", lost(&marked));
}
