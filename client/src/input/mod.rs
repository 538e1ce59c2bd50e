//! Turns the window's events into edges of named buttons, in the order that they happened.

mod names;
#[cfg(test)]
mod tests;

use labcade_client_core::{Control, PadButton};
use labcade_shared::Name;
use macroquad::{
    input::utils::{register_input_subscriber, repeat_all_miniquad_input},
    miniquad::{EventHandler, KeyCode, KeyMods, MouseButton, TouchPhase},
    prelude::{Vec2, vec2},
};

use crate::platform::Platform;

/// Something that the user did.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Button(Button),
    /// An edge of one of the game's own keys, as from a touch control.
    #[cfg_attr(not(target_arch = "wasm32"), allow(dead_code, reason = "only a page sends it"))]
    GameKey {
        key: Name,
        down: bool,
    },
    /// An edge of a gamepad's button. Pads are counted from 0.
    Pad {
        pad: usize,
        button: PadButton,
        down: bool,
    },
    /// A spectator's control from outside the canvas.
    #[cfg_attr(not(target_arch = "wasm32"), allow(dead_code, reason = "only a page sends it"))]
    Control(Control),
    /// Typed or pasted text. This comes after the edge of the button that typed it.
    Text(String),
    /// The whole typed line, from a text field outside the canvas.
    #[cfg_attr(not(target_arch = "wasm32"), allow(dead_code, reason = "only a page sends it"))]
    SetLine(String),
    /// Asks for the clipboard's text.
    Paste,
    /// The pointer moved to this device pixel.
    Pointer(Vec2),
    /// The wheel turned. A positive turn is away from the user.
    Wheel(f32),
    FocusLost,
}

/// An edge of a key or a mouse button.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Button {
    /// The character that the button types, in lower case, or a word such as `Up`, `F1`, `Ctrl+w`
    /// or `MouseLeft`.
    pub name: Name,
    /// The name to try if `name` is not bound: the key's name on a US keyboard, without Shift.
    pub alias: Option<Name>,
    /// The name of the key in this place on a US keyboard, where the system tells.
    pub place: Option<Name>,
    pub down: bool,
    /// Whether the edge is the keyboard's auto-repeat.
    pub repeat: bool,
}

impl Input {
    /// Returns an edge of the button with this name.
    pub fn button(name: &str, down: bool) -> Self {
        Self::Button(Button { name: name.into(), down, ..Button::default() })
    }

    /// Returns the input as a menu takes it, where a gamepad stands for the arrows, Enter and
    /// Escape.
    pub fn for_menus(&self) -> Self {
        let Self::Pad { button, down, .. } = *self else { return self.clone() };
        match button {
            PadButton::A => Self::button("Enter", down),
            PadButton::B | PadButton::Start => Self::button("Escape", down),
            _ if button.name().len() > 1 => Self::button(button.name(), down),
            _ => self.clone(),
        }
    }

    /// Returns the name of the button that went down, or that repeats.
    pub fn pressed(&self) -> Option<&str> {
        match self {
            Self::Button(button) if button.down => Some(&button.name),
            _ => None,
        }
    }

    /// Returns the name of the button that went down, ignoring auto-repeat.
    pub fn just_pressed(&self) -> Option<&str> {
        self.pressed().filter(|_| matches!(self, Self::Button(button) if !button.repeat))
    }
}

/// The window's input.
pub struct Inputs {
    subscriber: usize,
    translator: Translator,
}

impl Inputs {
    pub fn new() -> Self {
        let translator =
            Translator { text_comes_first: cfg!(target_os = "linux"), ..Translator::default() };
        Self { subscriber: register_input_subscriber(), translator }
    }

    /// Returns everything that has happened since the last call.
    pub fn take(&mut self, platform: &mut dyn Platform) -> Vec<Input> {
        repeat_all_miniquad_input(&mut self.translator, self.subscriber);
        // macroquad keeps typed characters until they are asked for.
        macroquad::input::clear_input_queue();
        let mut inputs = self.translator.take();
        inputs.extend(std::iter::from_fn(|| platform.poll_input()));
        for input in inputs.iter_mut().filter(|input| **input == Input::Paste) {
            *input = Input::Text(platform.paste().unwrap_or_default());
        }
        inputs
    }
}

/// Pairs each key with the character that it types, which systems report as separate events.
#[derive(Default)]
struct Translator {
    /// Whether a character is reported before its key, as on X11, rather than after it.
    text_comes_first: bool,
    key: Option<(KeyCode, KeyMods)>,
    character: Option<char>,
    held: Vec<(KeyCode, Button)>,
    inputs: Vec<Input>,
}

impl Translator {
    fn take(&mut self) -> Vec<Input> {
        self.flush_pending();
        std::mem::take(&mut self.inputs)
    }

    fn push(&mut self, input: Input) {
        self.flush_pending();
        self.inputs.push(input);
    }

    /// Reports the key and the character that are waiting for each other.
    fn flush_pending(&mut self) {
        let typed = self.character.take().filter(|&character| names::is_printable(character));
        if let Some((code, mods)) = self.key.take() {
            // Windows reports AltGr as Ctrl and Alt together.
            if (mods.ctrl && !mods.alt || mods.logo) && !names::is_modifier(code) {
                return self.shortcut(code);
            }
            self.press(code, typed, mods.shift);
        }
        self.inputs.extend(typed.map(|character| Input::Text(character.into())));
    }

    /// Reports a shortcut. It is never held, because a key pressed with Command gets no key-up on
    /// macOS.
    fn shortcut(&mut self, code: KeyCode) {
        match names::of_key(code) {
            Some("v") => self.inputs.push(Input::Paste),
            Some(name) => self.inputs.push(Input::button(&format!("Ctrl+{name}"), true)),
            None => {}
        }
    }

    fn press(&mut self, code: KeyCode, typed: Option<char>, shift: bool) {
        let Some((name, alias)) = names::of_press(code, typed, shift) else { return };
        // Repeats are detected here, because the system's own flag is wrong after a missed key-up.
        let same = |(held, button): &&(KeyCode, Button)| {
            *held == code && (code != KeyCode::Unknown || button.name == name)
        };
        if let Some((_, button)) = self.held.iter().find(same) {
            self.inputs.push(Input::Button(Button { repeat: true, ..button.clone() }));
        } else {
            let place = names::of_key(code).map(Name::new_static);
            let button = Button { name, alias, place, down: true, repeat: false };
            self.held.push((code, button.clone()));
            self.inputs.push(Input::Button(button));
        }
    }

    fn click(&mut self, button: MouseButton, at: Vec2, down: bool) {
        let name = match button {
            MouseButton::Left => "MouseLeft",
            MouseButton::Right => "MouseRight",
            _ => return,
        };
        self.push(Input::Pointer(at));
        self.push(Input::button(name, down));
    }
}

impl EventHandler for Translator {
    fn update(&mut self) {}

    fn draw(&mut self) {}

    fn key_down_event(&mut self, code: KeyCode, mods: KeyMods, _repeat: bool) {
        if !self.text_comes_first {
            self.flush_pending();
        }
        self.key = Some((code, mods));
        if self.text_comes_first {
            self.flush_pending();
        }
    }

    fn char_event(&mut self, character: char, _mods: KeyMods, _repeat: bool) {
        if self.text_comes_first {
            self.flush_pending();
        }
        self.character = Some(character);
        if !self.text_comes_first {
            self.flush_pending();
        }
    }

    fn key_up_event(&mut self, code: KeyCode, _mods: KeyMods) {
        self.flush_pending();
        // macOS drops the key-ups that happen while Command is down.
        let is_command = matches!(code, KeyCode::LeftSuper | KeyCode::RightSuper);
        let released = self.held.extract_if(.., |(held, _)| is_command || *held == code);
        self.inputs
            .extend(released.map(|(_, button)| Input::Button(Button { down: false, ..button })));
    }

    fn mouse_motion_event(&mut self, x: f32, y: f32) {
        self.push(Input::Pointer(vec2(x, y)));
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.click(button, vec2(x, y), true);
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.click(button, vec2(x, y), false);
    }

    /// macroquad has already reported each touch as the mouse, and the default would do so again.
    fn touch_event(&mut self, _phase: TouchPhase, _id: u64, _x: f32, _y: f32) {}

    fn mouse_wheel_event(&mut self, _x: f32, y: f32) {
        if y != 0.0 {
            self.push(Input::Wheel(y.signum()));
        }
    }

    fn window_minimized_event(&mut self) {
        self.push(Input::FocusLost);
        self.held.clear();
    }
}
