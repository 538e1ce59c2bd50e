//! Plays small worlds through the same `Run` that a room uses.

mod commands;
mod files;
mod hints;
mod pointer;
mod properties;
mod rules;
mod saves;
mod search;
mod shipped;
mod sights;
mod typing;

use labcade_shared::{
    Seat,
    scene::{Entity, Phase, Value},
};

use super::Adventure;
use crate::{
    pack::{Pack, PackFiles, Report},
    play::{Action, Input, Run},
    testing,
};

/// A whole world in one text, where `== path` starts a file and `|` ends a line.
const TIDE: &str = r#"
== world.txt
#Title|Low Tide|#Start|1|#End|Harbour|#Text|The premise.
== pages/cellar.txt
#PageNumber|1|#PageName|The Cellar
#Shapes|Lever at 120,80|Hatch 3 n hide at 300,20|Oil at 400,200|Puddle at 40,300
#Text|Water drips.|[if here Oil] Something gleams.|[if not state Lever up] Gears grind.
#Exits|#North|3|#South|2|#East|-1
== pages/store.txt
#PageNumber|2|#PageName|Store|#Shapes|"Brass Key"|"Iron Key"|Puddle|Chest|Coin hide
#North|the cellar|#Text|Shelves.
== pages/harbour.txt
#PageNumber|3|#PageName|Harbour|#Text|Daylight.
== shapes/lever.txt
#ShapeName|Lever|#Text|A rusty lever.|#Takeable|no|#States|up|down
#On pull|if has Oil|state Lever down|show Hatch|sound creak|say A hatch grinds open.
#On pull|say It is rusted solid.
== shapes/oil.txt
#ShapeName|Oil|#Takeable|yes|#On use Puddle|hide Puddle|say A rainbow, then nothing.
== shapes/brass.txt
#ShapeName|Brass Key|#Takeable|yes|#On use Chest|show Coin|move Coin possessions
== shapes/iron.txt
#ShapeName|Iron Key|#Takeable|yes
"#;

/// Splits a world in the form of [`TIDE`] into files. A later file replaces one with the same path.
fn files(text: &str) -> Vec<(String, String)> {
    let file = |part: &str| {
        let (path, body) = part.split_once('\n').unwrap_or((part, ""));
        (path.to_owned(), body.replace('|', "\n"))
    };
    format!("\n{text}").split("\n== ").skip(1).map(file).collect()
}

fn source(text: &str) -> PackFiles {
    PackFiles::folder(files(text))
}

fn check(text: &str) -> Report {
    Pack::check(&Adventure, source(text)).1
}

struct TestMatch(Run);

impl TestMatch {
    fn new(text: &str) -> Self {
        Self::of(&testing::pack("adventure", source(text)), 1)
    }

    fn of(pack: &Pack, seats: u32) -> Self {
        Self(Run::start(pack, &testing::setup(pack, 0, Some(seats), &[])).unwrap())
    }

    /// Plays a tick, and returns its reply as `code: text`. The result is empty if there is no
    /// reply.
    fn send(&mut self, seat: Seat, action: Action) -> String {
        self.0.step(&[Input { seat, action }]);
        let mut replies = self.0.scene().events.iter().filter(|event| event.kind == "say");
        let reply = replies.next().map(|event| format!("{}: {}", event.code, event.text));
        assert!(replies.next().is_none());
        reply.unwrap_or_default()
    }

    fn say_as(&mut self, seat: Seat, text: &str) -> String {
        self.send(seat, Action::Command { text: text.into() })
    }

    fn say(&mut self, text: &str) -> String {
        self.say_as(0, text)
    }

    /// Types commands with `;` between them, each of which must succeed.
    #[track_caller]
    fn play(&mut self, commands: &str) {
        for command in commands.split(';') {
            let reply = self.say(command);
            assert!(reply.starts_with("ok: "), "{command} -> {reply}");
        }
    }

    fn drag(&mut self, from: (i32, i32), to: (i32, i32)) -> String {
        assert_eq!(self.send(0, Action::Pointer { x: from.0, y: from.1, down: true }), "");
        self.send(0, Action::Pointer { x: to.0, y: to.1, down: false })
    }

    fn click(&mut self, name: &str) -> String {
        self.drag(self.middle(name), self.middle(name))
    }

    fn shape(&self, name: &str) -> Option<&Entity> {
        self.0.scene().all("shape").find(|entity| entity.name == name)
    }

    fn middle(&self, name: &str) -> (i32, i32) {
        let rect = self.shape(name).unwrap().rect();
        (rect.x + rect.w / 2, rect.y + rect.h / 2)
    }

    /// Returns a HUD value as text, with commas between a list's items.
    fn hud(&self, name: &str) -> String {
        match self.0.scene().hud.shared.get(name).unwrap() {
            Value::Text(text) => text.to_string(),
            Value::List(names) => names.join(","),
            other => panic!("{other:?}"),
        }
    }

    /// Describes everything on the screen except the log.
    fn screen(&self) -> String {
        let scene = self.0.scene();
        format!("{:?}", (&scene.entities, &scene.hud, &scene.stage))
    }

    fn is_won(&self) -> bool {
        self.0.scene().phase == Phase::Won
    }
}

/// Returns whether the solver's walkthrough wins. The error says why there is none.
fn solve_and_play(pack: &Pack) -> Result<bool, String> {
    let inputs = pack.levels.solve(&testing::setup(pack, 0, None, &[]))?;
    let mut game = TestMatch::of(pack, 1);
    testing::play(&mut game.0, &inputs, 0);
    Ok(game.is_won())
}

#[track_caller]
fn assert_reply(reply: String, code: &str, part: &str) {
    assert!(reply.starts_with(&format!("{code}: ")) && reply.contains(part), "{reply}");
}
