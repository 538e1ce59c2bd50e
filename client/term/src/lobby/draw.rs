//! Draws the lobby.

use labcade_client_core::{LobbyStatus, duration, program};
use labcade_shared::{message::RoomListing, scene::Phase};
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Margin, Rect},
    style::{Style, Stylize},
    text::{Line, Text},
    widgets::{Row, Table, TableState},
};

use super::{LobbyScreen, Question, TABS, Tab};
use crate::{
    colour::{AQUA, GOLD, RED, STEEL},
    widgets::{card, card_lines, cells, hints, prompt, wrap},
};

const LOGO: [&str; 4] = [
    r" _      _   ___  ___   _   ___  ___ ",
    r"| |    /_\ | _ )/ __| /_\ |   \| __|",
    r"| |__ / _ \| _ \ (__ / _ \| |) | _| ",
    r"|____/_/ \_\___/\___/_/ \_\___/|___|",
];

/// A shorter terminal has no room for the logo.
const ROWS_FOR_LOGO: u16 = 22;

impl LobbyScreen {
    pub fn draw(&self, frame: &mut Frame<'_>) {
        let area = frame.area().inner(Margin::new(1, 0));
        let header_rows = if area.height >= ROWS_FOR_LOGO { 5 } else { 2 };
        let rows = [Constraint::Length(header_rows), Constraint::Length(2), Constraint::Fill(1)];
        let [page, footer] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(2)]).areas(area);
        let [header, tabs, body] = Layout::vertical(rows).areas(page);
        self.draw_header(frame, header);
        frame.render_widget(self.tabs(), tabs);
        let problem = match self.lobby.status() {
            LobbyStatus::Ready => None,
            LobbyStatus::Loading => Some(format!("Connecting to {}...", self.client.address())),
            LobbyStatus::NeedsCode if self.tried_a_code => {
                Some("That is not this lab's code.".into())
            }
            LobbyStatus::NeedsCode => Some("This lab has a code. Your instructor knows it.".into()),
            LobbyStatus::Unreachable(why) => {
                Some(format!("{why}.\nTrying again. The flag --server names another."))
            }
        };
        match (problem, self.tab) {
            (Some(message), _) => card(frame, body, card_lines(&message, body)),
            (None, Tab::Play) => self.draw_choices(frame, body),
            (None, Tab::Matches) => self.draw_rooms(frame, body),
            (None, Tab::Replays) => self.draw_replays(frame, body),
            (None, Tab::Contests) => self.draw_contests(frame, body),
        }
        self.draw_footer(frame, footer);
    }

    fn draw_header(&self, frame: &mut Frame<'_>, area: Rect) {
        let logo = if area.height > 4 { Text::from_iter(LOGO) } else { Text::raw("LABCADE") };
        let columns = [Constraint::Length(cells(logo.width())), Constraint::Fill(1)];
        let [left, right] = Layout::horizontal(columns).areas(area);
        frame.render_widget(logo.fg(GOLD).bold(), left);
        let name = Some(self.client.name()).filter(|name| !name.is_empty());
        let lines = [
            Line::from(name.unwrap_or_else(|| "No name yet: press n".into())).fg(AQUA),
            Line::from(self.client.address().to_string()).fg(STEEL),
        ];
        let right = right.inner(Margin::new(0, u16::from(area.height > 4)));
        frame.render_widget(Text::from_iter(lines).right_aligned(), right);
    }

    fn tabs(&self) -> Line<'static> {
        let label = |tab: Tab| {
            let title = match tab {
                Tab::Play => "Play".into(),
                Tab::Matches => format!("Matches ({})", self.lobby.rooms().len()),
                Tab::Replays => format!("Replays ({})", self.lobby.replays().len()),
                Tab::Contests => format!("Contests ({})", self.lobby.contests().len()),
            };
            if tab == self.tab {
                format!("[ {title} ]  ").fg(GOLD).bold()
            } else {
                format!("  {title}    ").fg(STEEL)
            }
        };
        TABS.into_iter().map(label).collect()
    }

    fn draw_choices(&self, frame: &mut Frame<'_>, area: Rect) {
        let Some(game) = self.lobby.game() else { return };
        let choices = self.lobby.choices().into_iter().map(|it| (it.label, it.value));
        let choices = [("Game".into(), game.title.clone())].into_iter().chain(choices);
        let rows = choices.map(|(label, value)| Row::new([label, format!("< {value} >")]));
        let rows: Vec<_> = rows.collect();
        let heights = [Constraint::Length(cells(rows.len() + 1)), Constraint::Fill(1)];
        let [list, about] = Layout::vertical(heights).areas(area);
        self.draw_table(frame, list, Table::new(rows, [14, 48]));

        let about = about.inner(Margin::new(2, 0));
        let mut lines = wrap(&game.blurb, about.width, AQUA);
        for problem in &game.problems {
            let line = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
            let text = format!("{}/{}{line}: {}", problem.pack, problem.file, problem.message);
            lines.extend(wrap(&text, about.width, RED));
        }
        frame.render_widget(Text::from(lines), about);
    }

    fn draw_rooms(&self, frame: &mut Frame<'_>, area: Rect) {
        if self.lobby.rooms().is_empty() {
            return frame.render_widget("  No one is playing now.".fg(STEEL), area);
        }
        let rows = self.lobby.rooms().iter().map(|room| {
            let (code, watching) = (room.room.clone(), room.spectators.to_string());
            Row::new([
                code,
                self.title(&room.game, &room.pack),
                room.players.join(", "),
                state(room),
                watching,
            ])
        });
        let header = Row::new(["Room", "Game", "Players", "State", "Watching"]).fg(STEEL);
        let code =
            self.lobby.rooms().iter().map(|it| it.room.len()).fold(5, usize::max).min(16) as u16;
        self.draw_table(frame, area, Table::new(rows, [code, 15, 35 - code, 13, 8]).header(header));
    }

    fn draw_replays(&self, frame: &mut Frame<'_>, area: Rect) {
        if self.lobby.replays().is_empty() {
            return frame.render_widget("  No match has been recorded yet.".fg(STEEL), area);
        }
        let rows = self.lobby.replays().iter().map(|replay| {
            let (pack, players) = (replay.pack.clone(), replay.players.join(", "));
            Row::new([
                self.title(&replay.game, &replay.pack),
                pack,
                players,
                duration(replay.ticks),
            ])
        });
        let header = Row::new(["Game", "Pack", "Players", "Length"]).fg(STEEL);
        self.draw_table(frame, area, Table::new(rows, [15, 16, 34, 7]).header(header));
    }

    fn draw_contests(&self, frame: &mut Frame<'_>, area: Rect) {
        if self.lobby.contests().is_empty() {
            return frame.render_widget("  The instructor has set no contest.".fg(STEEL), area);
        }
        let contests = self.lobby.contests().iter();
        let rows = contests.map(|it| Row::new([it.title.clone(), it.kind.clone(), it.outlook()]));
        let header = Row::new(["Title", "Kind", "For you"]).fg(STEEL);
        self.draw_table(frame, area, Table::new(rows, [24, 11, 38]).header(header));
    }

    fn draw_table(&self, frame: &mut Frame<'_>, area: Rect, table: Table<'_>) {
        let table = table.highlight_symbol("> ").row_highlight_style(Style::new().fg(GOLD).bold());
        frame.render_stateful_widget(table, area, &mut TableState::new().with_selected(self.row));
    }

    fn draw_footer(&self, frame: &mut Frame<'_>, area: Rect) {
        let [first, second] = Layout::vertical([1, 1]).areas(area);
        if let Some((question, line)) = &self.asking {
            let label = match question {
                Question::Name => "Your name: ",
                Question::LabCode => "Lab code: ",
                Question::PersonalCode => "Your personal code: ",
                Question::Room => "Join the room: ",
                Question::Follow => "Follow the player: ",
            };
            prompt(frame, first, label, line);
            return frame.render_widget(hints(&[("Enter", "done"), ("Esc", "give up")]), second);
        }
        let keys: &[_] = match self.tab {
            Tab::Play => &[("Enter", "start"), ("Arrows", "choose"), ("Tab", "matches")],
            Tab::Matches => &[("Enter", "join or watch"), ("w", "watch"), ("Tab", "replays")],
            Tab::Replays => &[("Enter", "play it"), ("Tab", "contests")],
            Tab::Contests => &[("Enter", "take part"), ("Tab", "start a match")],
        };
        let always = [
            ("n", "name"),
            ("r", "join by room code"),
            ("f", "follow a player"),
            ("c", "personal code"),
            ("q", "quit"),
        ];
        frame.render_widget(hints(keys), first);
        frame.render_widget(hints(&always), second);
    }

    fn title(&self, game: &str, pack: &str) -> String {
        let listing = self.lobby.games().iter().find(|listing| listing.id == game);
        program::title(game, pack).unwrap_or(listing.map_or(game, |it| &it.title)).into()
    }
}

fn state(room: &RoomListing) -> String {
    match (room.free_seats, room.phase) {
        (1, _) => "1 free seat".into(),
        (free @ 2.., _) => format!("{free} free seats"),
        (_, Phase::Waiting | Phase::Countdown) => "starting".into(),
        (_, Phase::Playing) => "playing".into(),
        (_, Phase::Paused) => "paused".into(),
        (_, Phase::Won | Phase::Lost | Phase::Ended) => "over".into(),
    }
}
