//! The Processing adapter, with the real core. One sketch, `Probe.java`, has every case.

use std::path::Path;

use labcade_programs::{Cause, GameProcess, Stopped};
use serde_json::{Value, json};

use crate::{build, folder, strictest};

const WALL: &[u8] =
    include_bytes!("../../../grade/tests/demolition-sketch/src/main/resources/wall/solid.png");

struct Probe {
    process: GameProcess,
    /// The frames so far, each laid over the last.
    scene: Value,
    assets: Vec<String>,
}

impl Probe {
    fn new() -> Self {
        let core = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/processing/core.jar");
        assert!(core.is_file(), "run make test-tools, which fetches Processing's core");
        let project = folder(&[
            ("src/main/java/Probe.java", &include_bytes!("Probe.java")[..]),
            ("src/main/resources/wall/solid.png", WALL),
            ("level.txt", b"its own\r\nmap"),
        ]);
        let process = GameProcess::start(&build(project.path(), &[core], &strictest())).unwrap();
        Self { process, scene: json!({}), assets: Vec::new() }
    }

    fn send(&mut self, message: &Value) -> Result<Value, Stopped> {
        let (_, line) = self.process.answer(&message.to_string(), |it| self.assets.push(it))?;
        let frame: Value = serde_json::from_str(&line).unwrap();
        self.scene.as_object_mut().unwrap().extend(frame.as_object().unwrap().clone());
        Ok(frame)
    }

    fn start(&mut self, case: &str, seed: u64) -> &mut Self {
        self.scene = json!({"entities": []});
        let files = json!({"case.txt": case, "level.txt": "a\nb\n"});
        self.send(&json!({"type": "start", "seed": seed, "options": {}, "files": files})).unwrap();
        self
    }

    fn tick(&mut self, inputs: &[Value]) -> Result<Value, Stopped> {
        self.send(&json!({"type": "tick", "inputs": inputs}))
    }

    fn wait(&mut self, ticks: u32) -> &mut Self {
        (0..ticks).for_each(|_| drop(self.tick(&[]).unwrap()));
        self
    }

    fn text(&self) -> String {
        self.scene["entities"][0]["text"].as_str().unwrap_or_default().into()
    }

    /// Returns the entities' values of one field.
    fn column(&self, field: &str) -> Value {
        self.scene["entities"].as_array().unwrap().iter().map(|it| it[field].clone()).collect()
    }
}

fn key(name: &str, down: bool) -> Value {
    json!({"seat": 0, "type": "key", "key": name, "down": down})
}

#[test]
fn drawing_becomes_entities_that_stay_until_they_are_painted_over() {
    let mut probe = Probe::new();
    probe.start("shapes", 0);
    let expected = json!([
        {"id": 1, "kind": "wall/solid", "sprite": "wall/solid.png", "x": 68, "y": 50, "w": 32, "h": 32,
            "tint": "#ff000080", "flip": true},
        {"id": 2, "kind": "rect", "shape": "rect", "x": 106, "y": 58, "w": 8, "h": 4, "colour": "#0000ff"},
        {"id": 3, "kind": "polygon", "shape": "polygon", "x": 120, "y": 50, "w": 10, "h": 10,
            "colour": "#0000ff", "points": [[0, 0], [10, 0], [0, 10]]},
        {"id": 4, "kind": "ellipse", "shape": "ellipse", "x": 145, "y": 45, "w": 10, "h": 10,
            "colour": "#0000ff", "outline": "#000000", "stroke": 1},
        {"id": 5, "kind": "line", "shape": "line", "x": 100, "y": 40, "w": -20, "h": -20,
            "colour": "#000000", "stroke": 1},
        {"id": 6, "kind": "text", "text": "hi", "align": "left", "x": 78, "y": 5, "w": 22, "h": 20,
            "colour": "#0000ff"},
        {"id": 7, "kind": "rect", "shape": "rect", "x": 162, "y": 52, "w": 4, "h": 4, "colour": "#ffffff"},
    ]);
    assert_eq!(probe.scene["entities"], expected);
    assert_eq!(
        [&probe.scene["size"], &probe.scene["background"]],
        [&json!([200, 100]), &json!("#ffffff")]
    );
    assert_eq!(probe.wait(1).tick(&[]), Ok(json!({"type": "frame"})));

    probe.start("repaint", 0).wait(1);
    assert_eq!((probe.column("id"), probe.column("x")), (json!([1, 2]), json!([0, 32])));
    probe.wait(5);
    assert_eq!((probe.column("id"), probe.column("x")), (json!([2, 3, 4]), json!([32, 0, 16])));
    assert_eq!(probe.assets.len(), 1);

    // What is past a scene's limits is left out, and the reader accepts the rest.
    probe.start("flood", 0);
    assert_eq!(probe.column("text").as_array().unwrap().last().unwrap(), "half ? of a pair");

    probe.start("crash", 0).wait(1);
    let Stopped { cause, log } = probe.tick(&[]).unwrap_err();
    let Cause::Crashed { message, file, line } = cause else { panic!("{cause}") };
    let source = include_str!("Probe.java").lines().nth(line.unwrap() as usize - 1).unwrap();
    assert_eq!((file.as_deref(), source.trim()), (Some("Probe.java"), "said.get(0);"));
    assert!(message.starts_with("IndexOutOfBoundsException"), "{message}");
    for words in ["this is not a frame", "cannot show filter()", "cannot show over 1900 things"] {
        assert!(log.contains(words), "{log}");
    }
}

#[test]
fn time_chance_files_and_input_are_the_hosts() {
    let mut probe = Probe::new();
    assert_eq!(probe.start("time", 0).wait(29).text(), "");
    assert_eq!(probe.wait(1).text(), "timer 500");
    assert_eq!(probe.wait(60).text(), "timer 500, thread 700, timer 1500");
    assert_eq!(probe.start("slow", 0).wait(60).text(), "frame 21");

    let [first, again, other] = [7, 7, 8].map(|seed| probe.start("chance", seed).text());
    assert!(first.starts_with("1 ") && first == again, "{first}; {again}");
    assert!(
        first.split(' ').zip(other.split(' ')).skip(1).all(|(a, b)| a != b),
        "{first}; {other}"
    );

    // The given map has the line ends of the project's own.
    assert_eq!(probe.start("files", 0).text(), "4 bytes, a+b");

    // This opens more files than the sandbox allows at once, and closes none.
    probe.start("leak", 0).wait(700);

    let game: Value = serde_json::from_str(probe.process.game_line()).unwrap();
    assert_eq!(game["keys"], json!(["up", "down", "left", "right", "space", "q"]));
    assert_eq!((&game["title"], &game["pointer"]), (&json!("Probe"), &json!(true)));
    probe.start("input", 0).tick(&[key("q", true), key("q", false)]).unwrap();
    let click = [true, false].map(|down| json!({"type": "pointer", "x": 5, "y": 6, "down": down}));
    probe.tick(&click).unwrap();
    probe.wait(1).tick(&[key("left", true)]).unwrap();
    assert_eq!(probe.wait(29).text(), "Q, click 5 6, code 37");
    assert_eq!(probe.wait(5).text(), "Q, click 5 6, code 37, code 37, code 37");

    assert_eq!(probe.start("exit", 0).wait(1).scene["phase"], Value::Null);
    assert_eq!(probe.wait(1).scene["phase"], "ended");

    let stopped = probe.start("loop", 0).wait(1).tick(&[]).unwrap_err();
    assert!(stopped.cause.to_string().contains("endless loop"), "{stopped}");
}
