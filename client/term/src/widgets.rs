//! Small pieces that several screens draw, all in ASCII.

use labcade_client_core::LineEditor;
use ratatui::{
    Frame,
    layout::{Constraint, Flex, Layout, Rect},
    style::{Style, Stylize},
    symbols::border,
    text::{Line, Span},
    widgets::{Block, Clear, Padding, Paragraph},
};

use crate::colour::{GOLD, NIGHT, STEEL, WHITE};

const BORDER: border::Set = border::Set {
    top_left: "+",
    top_right: "+",
    bottom_left: "+",
    bottom_right: "+",
    vertical_left: "|",
    vertical_right: "|",
    horizontal_top: "-",
    horizontal_bottom: "-",
};

/// The columns that a card's border and padding take.
const CARD_MARGIN: u16 = 6;

/// Draws lines in a box in the middle of an area.
pub fn card(frame: &mut Frame<'_>, area: Rect, lines: Vec<Line<'_>>) {
    let width = lines.iter().map(Line::width).max().unwrap_or(0);
    let place = centred(area, cells(width).saturating_add(CARD_MARGIN), cells(lines.len() + 2));
    let block = Block::bordered().border_set(BORDER).border_style(GOLD);
    let card = Paragraph::new(lines).centered().block(block.padding(Padding::horizontal(2)));
    frame.render_widget(Clear, place);
    frame.render_widget(card.fg(WHITE).bg(NIGHT), place);
}

/// Wraps text into lines that fit a card in an area.
pub fn card_lines(text: &str, area: Rect) -> Vec<Line<'static>> {
    wrap(text, area.width.saturating_sub(CARD_MARGIN).min(64), Style::new())
}

pub fn wrap(text: &str, width: u16, style: impl Into<Style>) -> Vec<Line<'static>> {
    let style = style.into();
    let lines = textwrap::wrap(text, usize::from(width.max(1)));
    lines.into_iter().map(|line| Line::styled(line.into_owned(), style)).collect()
}

pub fn centred(area: Rect, width: u16, height: u16) -> Rect {
    let [area] = Layout::horizontal([Constraint::Length(width)]).flex(Flex::Center).areas(area);
    let [area] = Layout::vertical([Constraint::Length(height)]).flex(Flex::Center).areas(area);
    area
}

/// Returns a line of keys, each with what it does.
pub fn hints(hints: &[(&str, &str)]) -> Line<'static> {
    let spans =
        |(key, action): &(&str, &str)| [key.to_string().fg(GOLD), format!(" {action}  ").fg(STEEL)];
    hints.iter().flat_map(spans).collect()
}

/// Draws a line that is being typed, scrolled so that the cursor shows.
pub fn prompt(frame: &mut Frame<'_>, area: Rect, label: &str, line: &LineEditor) {
    let typed: String = line.text().chars().take(line.cursor()).collect();
    let cursor = cells(Span::raw(label).width() + Span::raw(typed).width());
    let hidden = cursor.saturating_sub(area.width.saturating_sub(1));
    let text = Line::from(vec![label.fg(GOLD), line.text().fg(WHITE)]);
    frame.render_widget(Paragraph::new(text).scroll((0, hidden)), area);
    frame.set_cursor_position((area.x + (cursor - hidden), area.y));
}

/// Converts a count to a terminal coordinate.
pub fn cells(count: usize) -> u16 {
    u16::try_from(count).unwrap_or(u16::MAX)
}
