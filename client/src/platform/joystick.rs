//! Reads gamepads through Linux's joystick devices. Other systems have no such files.

use std::{
    env,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver, Sender},
    thread,
    time::Duration,
};

use labcade_client_core::PadButton::{self, *};

use crate::input::Input;

const PADS: usize = 2;
/// How often to look for a pad that is not plugged in.
const SEARCH_INTERVAL: Duration = Duration::from_secs(2);
/// A stick counts as pushed from half way.
const DEAD_ZONE: i16 = i16::MAX / 2;
/// The kinds of event. The driver sets a further bit on those that give a pad's first state.
const BUTTON_EVENT: u8 = 1;
const AXIS_EVENT: u8 = 2;

/// Starts to read the pads, each on a thread that lasts as long as the program.
pub fn listen() -> Receiver<Input> {
    let folder = env::var_os("LABCADE_JOYSTICKS").map_or("/dev/input".into(), PathBuf::from);
    let (sender, receiver) = mpsc::channel();
    for pad in (0..PADS).filter(|_| folder.is_dir()) {
        let (path, sender) = (folder.join(format!("js{pad}")), sender.clone());
        let work = move || {
            loop {
                read_until_unplugged(&path, pad, &sender);
                thread::sleep(SEARCH_INTERVAL);
            }
        };
        // Without its thread a pad does nothing, and the keyboard still works.
        thread::Builder::new().name("gamepad".into()).spawn(work).ok();
    }
    receiver
}

fn read_until_unplugged(path: &Path, pad: usize, sender: &Sender<Input>) {
    let Ok(mut device) = File::open(path) else { return };
    let report = |button, down| _ = sender.send(Input::Pad { pad, button, down });
    let (mut held, mut event) = (Held::default(), [0; 8]);
    while device.read_exact(&mut event).is_ok() {
        held.apply(event, report);
    }
    held.0.into_iter().for_each(|(_, button)| report(button, false));
}

/// Each button or axis that is in use, by its kind and number, with the button that it holds.
#[derive(Default)]
struct Held(Vec<([u8; 2], PadButton)>);

impl Held {
    /// Applies a `js_event`, and reports the buttons that it releases and presses.
    fn apply(&mut self, event: [u8; 8], mut report: impl FnMut(PadButton, bool)) {
        let [.., low, high, kind, number] = event;
        let (value, source) = (i16::from_ne_bytes([low, high]), [kind, number]);
        let pushed = |less, more| match value {
            DEAD_ZONE.. => Some(more),
            _ => (value <= -DEAD_ZONE).then_some(less),
        };
        // Xbox and PlayStation pads agree on these numbers, except for Start.
        let now = match source {
            [BUTTON_EVENT, _] if value == 0 => None,
            [BUTTON_EVENT, 7 | 9] => Some(Start),
            [BUTTON_EVENT, _] => [A, B, X, Y, L, R].get(usize::from(number)).copied(),
            [AXIS_EVENT, 0 | 6] => pushed(Left, Right),
            [AXIS_EVENT, 1 | 7] => pushed(Up, Down),
            _ => None,
        };
        let before = self.0.extract_if(.., |(it, _)| *it == source).next().map(|(_, it)| it);
        self.0.extend(now.map(|button| (source, button)));
        if before != now {
            before.into_iter().for_each(|button| report(button, false));
            now.into_iter().for_each(|button| report(button, true));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stick_presses_once_past_its_dead_zone_and_a_first_state_presses_nothing() {
        let (mut held, mut edges) = (Held::default(), Vec::new());
        let events =
            [(0x81, 0, 1), (2, 0, 900), (2, 0, 20_000), (2, 0, 30_000), (2, 0, -30_000), (1, 1, 1)];
        for (kind, number, value) in events {
            let [low, high] = i16::to_ne_bytes(value);
            held.apply([0, 0, 0, 0, low, high, kind, number], |it, down| edges.push((it, down)));
        }
        assert_eq!(edges, [(Right, true), (Right, false), (Left, true), (B, true)]);
    }
}
