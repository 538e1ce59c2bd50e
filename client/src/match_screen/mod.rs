//! Shows a match that is being played, watched or replayed, with its menus and panels.

mod bar;
mod cards;
mod header;
mod help;
mod input;
mod moments;
mod network;
mod panel;
mod question;
mod status;

use labcade_client_core::{Control, Hold, Seconds, Status, Target, Viewer, is_paused, key_guide};
use labcade_shared::{
    Name,
    message::ErrorCode,
    scene::{EntityId, Phase},
};
use macroquad::prelude::{Rect, Vec2, vec2};

use self::{bar::Bar, network::Switch, panel::Panel, status::Toast};
use crate::{
    app::{Context, Exit},
    gfx::Painter,
    preferences,
    render::{Anchor, MatchView, draw_notes},
    ui::{self, Buttons},
};

/// How long the server may take to show a pause that was asked for.
const PAUSE_ROUND_TRIP: Seconds = 1.0;

/// Keys and taps that were meant for the last moments of a match must not start the next.
const RESTART_GUARD: Seconds = 0.7;
/// The most sounds that start on one frame.
const MAX_SOUNDS: usize = 16;
/// A card stays this far from the player's head, which leaves room for them and their tag.
const PLAYER_ROOM: f32 = 40.0;
/// A card is as wide as the stage, unless the stage is narrower than this.
const LEAST_CARD_WIDTH: f32 = 300.0;

/// What a key, a button or a menu's row does.
#[derive(Clone, PartialEq)]
enum Action {
    Control(Control),
    OpenMenu,
    OpenHelp,
    OpenKeys,
    OpenFollow,
    Close,
    Mute,
    /// Changes the music's volume by some steps.
    Music(i32),
    ToggleMotion,
    Toggle3d,
    Inspect,
    Network,
    Switch(Switch),
    CopyLink,
    Restart,
    PlayBots,
    Answer(bool),
    DismissAnnouncement,
    /// Asks for a new button for a key of one of the players at this keyboard.
    Rebind(usize, Name),
    ResetKeys,
    Follow(Option<String>),
    Leave,
    Quit,
}

pub struct MatchScreen {
    target: Target,
    pub viewer: Viewer,
    view: MatchView,
    panel: Option<Panel>,
    bar: Bar,
    buttons: Buttons<Action>,
    shows_network: bool,
    toast: Toast,
    /// Whether the client last asked to pause or to resume, and when.
    pause: (bool, Seconds),
    /// The phase and countdown on screen, and when they began.
    phase: Option<((Phase, u8), Seconds)>,
    /// Where in the world the pointer's button went down, while it is held.
    pressed_at: Option<Vec2>,
    /// The draggable entity that the pointer went down on, and the point in its box.
    grab: Option<(EntityId, Vec2)>,
}

impl MatchScreen {
    pub fn new(target: Target, cx: &Context) -> Self {
        let mut view = MatchView::default();
        view.is_3d = preferences::is_3d(&cx.client);
        view.omits_card = true;
        let open =
            if cx.platform.asks_before_attempt() { Viewer::new } else { Viewer::asking_first };
        Self {
            viewer: open(&cx.client, target.clone(), cx.now),
            target,
            view,
            panel: None,
            bar: Bar::default(),
            buttons: Buttons::default(),
            shows_network: false,
            toast: Default::default(),
            pause: (false, Seconds::NEG_INFINITY),
            phase: None,
            pressed_at: None,
            grab: None,
        }
    }

    /// Gives up the seat.
    pub fn leave(&mut self) {
        self.viewer.leave();
    }

    pub fn update(&mut self, cx: &mut Context) {
        self.viewer.update(cx.now);
        self.view.update(&mut self.viewer, cx.now);
        self.bar.update(&self.viewer, cx.now);
        if self.is_typing() != self.view.line.is_some() {
            self.view.line = self.is_typing().then(Default::default);
        }
        match &mut self.panel {
            Some(Panel::Code(_)) => {}
            _ if self.viewer.refusal() == Some(ErrorCode::BadCode) => {
                self.panel = Some(Panel::Code(Default::default()));
            }
            _ => self.update_follow_panel(cx),
        }
        self.update_keys(cx);
        cx.platform.observe(&self.viewer, self.view.line.as_ref().map_or("", |line| line.text()));
        self.play_sounds(cx);
        if let Some(frame) = self.viewer.frame() {
            let stage = &frame.scene.stage;
            let label = self.viewer.contest_label().map_or(0.0, |_| header::LABEL_HEIGHT);
            let bar = if self.is_player() { 0.0 } else { bar::height(ui::SIDE, cx) };
            let size = vec2(stage.width.into(), f32::from(stage.height) + label + bar);
            cx.platform.fit_window(size.max(Vec2::splat(ui::SIDE)));
        }
    }

    /// Tells the meters and the page's touch controls about the keys.
    fn update_keys(&mut self, cx: &Context) {
        let guides = key_guide(&self.viewer);
        let own = guides.iter().take(1).flatten().map(|it| (it.key.clone(), it.action.clone()));
        cx.description.borrow_mut().keys = own.collect();
        let players = self.viewer.local_seats().into_iter().zip(&guides).filter(|_| !cx.is_touch);
        let caps = players.flat_map(|(seat, hints)| {
            hints.iter().map(move |hint| (seat, hint.key.clone(), cards::cap(hint, cx)))
        });
        self.view.key_caps = caps.collect();
    }

    /// Plays the sounds of the frame's events and of a new phase. The first frame shows a hint.
    fn play_sounds(&mut self, cx: &mut Context) {
        let arrived = if cx.audio.is_on { self.viewer.take_sounds() } else { Vec::new() };
        let Some(frame) = self.viewer.frame() else { return };
        let scene = &frame.scene;
        cx.audio.update_own_sounds(scene, arrived);
        scene.game.as_str().clone_into(&mut cx.audio.game);
        // A pause silences the tune, except in the menu, where its volume is chosen.
        let is_halted = is_paused(scene) || self.viewer.scrubber().is_some_and(|it| it.paused);
        let is_silent = is_halted && !matches!(self.panel, Some(Panel::Menu(_)));
        let volume = if is_silent { 0.0 } else { preferences::music(&cx.client) as f32 / 100.0 };
        let has_stopped = scene.phase.is_over() || self.viewer.status() != Status::Live;
        cx.audio.music_volume = (!has_stopped).then_some(volume);
        let events = frame.events.iter().filter(|event| !event.is_note());
        let mut sounds: Vec<_> = events.map(|event| (&event.kind, &event.code)).collect();
        sounds.sort();
        sounds.dedup();
        let mut has_played = false;
        for (kind, code) in sounds.into_iter().take(MAX_SOUNDS) {
            has_played |= cx.audio.play(&scene.game, kind, code);
        }
        let phase = (scene.phase, scene.countdown);
        match self.phase.map(|(before, _)| before) {
            Some(before) if before == phase => return,
            Some((before, _)) => match scene.phase {
                Phase::Countdown => cx.play_ui_sound("match.count"),
                Phase::Playing if before == Phase::Countdown => cx.play_ui_sound("match.go"),
                Phase::Won | Phase::Ended if !has_played => cx.play_ui_sound("match.won"),
                Phase::Lost if !has_played => cx.play_ui_sound("match.lost"),
                _ => {}
            },
            None if self.viewer.has_bot_notes() && cx.is_touch => {
                self.show_toast("The menu's inspector has the bot's notes", cx)
            }
            None if self.viewer.has_bot_notes() => self.show_toast("I: the bot's notes", cx),
            None if self.is_typing() || cx.is_touch => {}
            None if scene.stage.has_depth => self.show_toast("?: help   V: 3-D view", cx),
            None => self.show_toast("?: help   Esc: menu", cx),
        }
        self.phase = Some((phase, cx.now));
    }

    pub fn draw(&mut self, painter: &Painter, cx: &Context) {
        self.buttons.clear();
        let question = self.viewer.question();
        let has_ended = matches!(self.viewer.status(), Status::Ended(_));
        let is_covered = self.panel.is_some() || question.is_some() || has_ended;
        self.view.pointer = Some(cx.pointer).filter(|_| self.panel.is_none());
        let all = painter.bounds();
        let top = header::draw(painter, &self.viewer, &mut self.buttons, cx);
        let bar = if self.is_player() { 0.0 } else { bar::height(all.w, cx) };
        let picture = Rect { y: top, h: (all.h - top - bar).max(1.0), ..all };
        self.view.draw(painter, picture, &self.viewer, cx.now);
        let large = &ui::dialog_painter(painter);
        let large_picture = large.local_rect(painter.screen_rect(picture));
        if !is_covered {
            moments::draw(large, large_picture, &self.view, &self.viewer, cx);
            let layout = self.card_layout(large, large_picture, cx);
            // A bot's last note is often the one that matters, so no card covers its marks.
            if !(self.view.inspecting && self.viewer.has_bot_notes()) {
                cards::draw(large, &layout, &self.viewer, &mut self.buttons, cx);
            }
            if self.view.inspecting {
                let said = draw_notes(&large.clipped(large_picture), &self.viewer);
                cx.description.borrow_mut().lines.extend(said);
            }
        }
        let under = Rect { y: picture.bottom(), h: bar, ..all };
        self.bar.draw(painter, under, &self.viewer, &mut self.buttons, cx);
        if self.shows_network {
            network::draw(painter, &self.viewer, &mut self.buttons, cx);
        }
        let is_asking_for_code = matches!(self.panel, Some(Panel::Code(_)));
        status::draw(painter, picture, &self.viewer, is_asking_for_code, &mut self.buttons, cx);
        if let Some(question) = question {
            self.buttons.clear();
            question::draw(large, &question, &mut self.buttons, cx);
        }
        self.draw_panel(large, cx);
        self.toast.draw(large, large_picture, cx.now);
    }

    fn card_layout(&self, painter: &Painter, picture: Rect, cx: &Context) -> cards::Layout {
        let [stage, field] = self.view.drawn.map(|place| painter.local_rect(place));
        let head = self.viewer.frame().and_then(|it| moments::head_of(it, &self.view, it.seat));
        let is_high = head.is_some_and(|pixel| pixel.y < self.view.drawn[1].center().y);
        let far_edge = if is_high { Anchor::Bottom } else { Anchor::Top };
        let mut area = if stage.w < LEAST_CARD_WIDTH { picture } else { stage };
        // A card keeps off the HUD, unless the picture is too small for that.
        let top = if field.h < 200.0 { area.y } else { field.y };
        (area.y, area.h) = (top.floor(), area.bottom() - top.floor());
        let has_spare_room = area.h - stage.h >= 2.0 * PLAYER_ROOM;
        let head = head.filter(|_| !has_spare_room).map(|pixel| painter.screen_to_local(pixel).y);
        let start = head.map_or(far_edge, |y| Anchor::Avoiding(y - PLAYER_ROOM, y + PLAYER_ROOM));
        cards::Layout { area, far_edge, start, may_restart: self.may_restart(cx) }
    }

    fn may_restart(&self, cx: &Context) -> bool {
        self.is_over() && self.phase.is_some_and(|(_, since)| cx.now - since > RESTART_GUARD)
    }

    fn is_player(&self) -> bool {
        self.viewer.seat().is_some()
    }

    fn is_typing(&self) -> bool {
        self.is_player() && self.viewer.controls().is_some_and(|controls| controls.typing)
    }

    fn is_over(&self) -> bool {
        self.viewer.frame().is_some_and(|frame| frame.scene.phase.is_over())
    }

    fn has_depth(&self) -> bool {
        self.viewer.frame().is_some_and(|frame| frame.scene.stage.has_depth)
    }

    fn show_toast(&mut self, message: &str, cx: &Context) {
        self.toast = Toast::new(message, cx.now);
    }

    /// Opens or closes a panel. A one-seat match is paused while a panel is open.
    fn set_panel(&mut self, panel: Option<Panel>, cx: &Context) {
        self.release_all(cx);
        self.toast = Default::default();
        let wanted = panel.is_some();
        self.panel = panel;
        let Some(frame) = self.viewer.frame().filter(|_| self.is_player()) else { return };
        let (asked, when) = self.pause;
        // The instructor's pause hides whether the player's own is on.
        let is_paused = if cx.now - when < PAUSE_ROUND_TRIP || self.viewer.is_paused_by_instructor()
        {
            asked
        } else {
            is_paused(&frame.scene)
        };
        // The pause key would start a match that is waiting for its first press.
        let may_pause = !self.is_over() && Hold::of(&frame.scene) != Some(Hold::Start);
        if frame.scene.players.len() < 2 && may_pause && is_paused != wanted {
            self.viewer.toggle_pause(cx.now);
            self.pause = (wanted, cx.now);
        }
    }

    fn release_all(&mut self, cx: &Context) {
        self.viewer.release_all(cx.now);
        (self.pressed_at, self.view.dragged) = (None, None);
    }

    fn act(&mut self, action: Action, cx: &mut Context) -> Option<Exit> {
        match action {
            Action::Control(control) => self.viewer.control(control, cx.now),
            Action::OpenMenu => self.set_panel(Some(Panel::Menu(Default::default())), cx),
            Action::OpenHelp => self.set_panel(Some(Panel::Help(Default::default())), cx),
            Action::OpenKeys => {
                self.set_panel(Some(Panel::Keys { menu: Default::default(), asking: None }), cx)
            }
            Action::OpenFollow => self.set_panel(Some(Panel::follow(cx)), cx),
            Action::Close => self.set_panel(None, cx),
            Action::Mute => {
                cx.client.change_settings(|settings| settings.muted ^= true);
                self.show_toast(
                    if cx.client.settings().muted { "Sound off" } else { "Sound on" },
                    cx,
                );
            }
            Action::Music(steps) => preferences::step_music(&cx.client, steps),
            Action::ToggleMotion => preferences::toggle_motion(&cx.client),
            Action::Toggle3d if !self.has_depth() => {
                self.show_toast("This game has no 3-D view", cx)
            }
            Action::Toggle3d => {
                self.view.is_3d ^= true;
                preferences::set_3d(&cx.client, self.view.is_3d);
            }
            Action::Inspect => self.view.inspecting ^= true,
            Action::Network => self.shows_network ^= true,
            Action::Switch(switch) => switch.step(&mut self.viewer),
            Action::CopyLink => match self.viewer.link() {
                Some(link) => {
                    cx.platform.copy(&link);
                    self.show_toast(&format!("Copied {link}"), cx);
                }
                None => self.show_toast("A replay from a file has no link", cx),
            },
            Action::Restart => {
                self.set_panel(None, cx);
                self.viewer.play_again(cx.now);
            }
            Action::PlayBots => return self.viewer.match_with_bots().map(Exit::Open),
            Action::Answer(false) if !self.is_player() => return Some(Exit::Quit),
            Action::Answer(yes) => self.viewer.answer(yes, cx.now),
            Action::DismissAnnouncement => self.viewer.dismiss_announcement(),
            Action::Rebind(player, key) => {
                if let Some(Panel::Keys { asking, .. }) = &mut self.panel {
                    *asking = Some((player, key));
                }
            }
            Action::ResetKeys => self.viewer.reset_bindings(),
            Action::Follow(name) => {
                self.set_panel(None, cx);
                self.viewer.follow(name.as_deref(), cx.now);
            }
            Action::Leave => return Some(Exit::Lobby),
            Action::Quit => return Some(Exit::Quit),
        }
        None
    }
}
