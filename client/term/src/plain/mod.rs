//! Plays turn-based games as lines of text, for screen readers and pipes.

mod board;
mod narrator;

use std::{
    collections::VecDeque,
    error::Error,
    io::{self, BufRead, Write},
    sync::mpsc::{self, Receiver, TryRecvError},
    thread,
    time::{Duration, Instant},
};

use labcade_client_core::{Client, Seconds, Status, Target, Viewer, key_guide};
use labcade_shared::scene::Phase;
use narrator::Narrator;

use crate::{capabilities::is_safe_to_print, view::Sprites};

const POLL_TIME: Duration = Duration::from_millis(10);
/// The next input waits this long for the answer to the last. Some inputs change nothing.
const ANSWER_TIME: Seconds = 2.0;
/// An input also waits until nothing has been printed for this long, so that a question can be read
/// and a result can follow its match.
const QUIET_TIME: Seconds = 0.05;
const READING_TIME: Seconds = 0.6;
const REAL_TIME: &str = "this match runs in real time; --plain plays --game adventure, and \
    --game frogger --option mode=turns";

pub fn run(client: &Client, target: Target, sprites: &Sprites) -> Result<(), Box<dyn Error>> {
    let start = Instant::now();
    let mut viewer = Viewer::asking_first(client, target, 0.0);
    let outcome = play(&mut viewer, sprites, || start.elapsed().as_secs_f64());
    viewer.leave();
    outcome
}

fn play(
    viewer: &mut Viewer,
    sprites: &Sprites,
    clock: impl Fn() -> Seconds,
) -> Result<(), Box<dyn Error>> {
    let (typed, mut narrator) = (read_lines()?, Narrator::default());
    let mut inputs: VecDeque<String> = VecDeque::new();
    let mut busy_until = 0.0;
    loop {
        thread::sleep(POLL_TIME);
        let now = clock();
        viewer.update(now);
        if let Status::Ended(why) = viewer.status() {
            return Err(why.into());
        }
        let scene = viewer.frame().map(|frame| &frame.scene);
        if scene.is_some_and(board::runs_by_itself) {
            return Err(REAL_TIME.into());
        }
        let news = narrator.news(viewer, sprites);
        if !news.is_empty() {
            busy_until = now + if viewer.question().is_some() { READING_TIME } else { QUIET_TIME };
            print(&news)?;
        }
        let is_turn = scene.is_some_and(|it| it.phase == Phase::Playing || it.phase.is_over());
        if now < busy_until || !(is_turn || viewer.question().is_some()) {
            continue;
        }
        let is_typed = viewer.controls().is_some_and(|controls| controls.typing);
        let Some(input) = inputs.pop_front() else {
            match typed.try_recv() {
                Ok(line) if is_typed => inputs.push_back(line.trim().into()),
                Ok(line) => inputs.extend(line.split_whitespace().map(str::to_lowercase)),
                Err(TryRecvError::Empty) => {}
                Err(TryRecvError::Disconnected) => return Ok(()),
            }
            continue;
        };
        let is_yes = matches!(input.as_str(), "y" | "yes");
        match input.as_str() {
            "" => continue,
            "quit" => return Ok(()),
            _ if viewer.question().is_some() && !is_yes && viewer.seat().is_none() => return Ok(()),
            _ if viewer.question().is_some() => viewer.answer(is_yes, now),
            "again" if viewer.may_play_again() => viewer.play_again(now),
            _ if scene.is_some_and(|it| it.phase.is_over()) => continue,
            _ if is_typed => viewer.command(&input, now),
            word if press(viewer, word, now) => {}
            word => {
                print(&narrator::answer(viewer, word))?;
                continue;
            }
        }
        busy_until = now + ANSWER_TIME;
    }
}

/// Taps the key that a word or an initial names. Returns false if there is none.
fn press(viewer: &mut Viewer, word: &str, now: Seconds) -> bool {
    let mut hints = key_guide(viewer).into_iter().take(1).flatten();
    let Some(hint) =
        hints.find(|it| it.action == word || it.key == word || it.key.get(..1) == Some(word))
    else {
        return false;
    };
    viewer.key(&hint.key, true, now);
    viewer.key(&hint.key, false, now);
    true
}

fn read_lines() -> io::Result<Receiver<String>> {
    let (sender, receiver) = mpsc::sync_channel(0);
    let read = move || {
        for line in io::stdin().lock().split(b'\n').map_while(Result::ok) {
            sender.send(String::from_utf8_lossy(&line).into_owned()).ok();
        }
    };
    thread::Builder::new().name("input".into()).spawn(read)?;
    Ok(receiver)
}

fn print(lines: &[String]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    for line in lines.iter().flat_map(|line| line.split('\n')) {
        writeln!(out, "{}", line.replace(|it| !is_safe_to_print(it), ""))?;
    }
    Ok(())
}
