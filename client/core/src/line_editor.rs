//! Edits a line of typed text, with history and completion.

use std::collections::VecDeque;

use labcade_shared::{
    Name,
    message::MAX_COMMAND_CHARS,
    scene::{Value, WidgetStyle},
    timeline::Frame,
};

/// The most lines that the history keeps.
const HISTORY: usize = 100;

/// A key that edits a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    /// Moves the cursor one character back.
    Left,
    /// Moves the cursor one character forward.
    Right,
    /// Moves the cursor to the start.
    Home,
    /// Moves the cursor to the end.
    End,
    /// Removes the character before the cursor.
    Backspace,
    /// Removes the character under the cursor.
    Delete,
    /// Removes the word before the cursor.
    DeleteWord,
    /// Empties the line.
    Clear,
    /// Recalls an earlier line.
    Older,
    /// Recalls a later line, or after the newest, the text that was being typed.
    Newer,
}

/// One line of input.
#[derive(Clone, Debug)]
pub struct LineEditor {
    text: String,
    /// The cursor's offset in bytes.
    cursor: usize,
    limit: usize,
    /// The submitted lines, newest first.
    history: VecDeque<String>,
    /// The index of the history line that is shown, and the text that was being typed before.
    recalled: Option<(usize, String)>,
    /// Where the last completion starts, and the completions to offer next.
    completions: Option<(usize, VecDeque<Name>)>,
}

impl Default for LineEditor {
    /// Creates an editor with the length limit of a command.
    fn default() -> Self {
        Self::with_limit(MAX_COMMAND_CHARS)
    }
}

impl LineEditor {
    /// Creates an empty line that holds at most `limit` characters.
    pub fn with_limit(limit: usize) -> Self {
        let history = VecDeque::new();
        Self { text: String::new(), cursor: 0, limit, history, recalled: None, completions: None }
    }

    /// Returns what has been typed.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns how many characters are before the cursor.
    pub fn cursor(&self) -> usize {
        self.text[..self.cursor].chars().count()
    }

    /// Replaces the line.
    pub fn set_text(&mut self, text: &str) {
        self.text.clear();
        self.cursor = 0;
        self.insert(text);
    }

    /// Types or pastes at the cursor, as far as there is room. Line ends and tabs become spaces,
    /// and other control characters are dropped.
    pub fn insert(&mut self, text: &str) {
        let room = self.limit.saturating_sub(self.text.chars().count());
        let typed = text.chars().map(|c| if c.is_whitespace() && c != '\r' { ' ' } else { c });
        let typed: String = typed.filter(|c| !c.is_control()).take(room).collect();
        self.text.insert_str(self.cursor, &typed);
        self.cursor += typed.len();
        self.completions = None;
    }

    /// Applies an editing key.
    pub fn edit(&mut self, edit: Edit) {
        let (before, after) = self.text.split_at(self.cursor);
        let previous = self.cursor - before.chars().next_back().map_or(0, char::len_utf8);
        let next = self.cursor + after.chars().next().map_or(0, char::len_utf8);
        let word = before.trim_end().rfind(' ').map_or(0, |space| space + 1);
        let shown = self.recalled.as_ref().map(|(index, _)| *index);
        self.completions = None;
        match edit {
            Edit::Left => self.cursor = previous,
            Edit::Right => self.cursor = next,
            Edit::Home => self.cursor = 0,
            Edit::End => self.cursor = self.text.len(),
            Edit::Backspace => self.erase_back_to(previous),
            Edit::Delete => self.text.replace_range(self.cursor..next, ""),
            Edit::DeleteWord => self.erase_back_to(word),
            Edit::Clear => self.set_text(""),
            Edit::Older => self.recall(shown.map_or(0, |index| index + 1)),
            Edit::Newer => match self.recalled.take_if(|(index, _)| *index == 0) {
                Some((_, draft)) => self.set_text(&draft),
                None => {
                    if let Some(index) = shown {
                        self.recall(index - 1);
                    }
                }
            },
        }
    }

    /// Completes the text before the cursor to one of `words`, which may have spaces in them.
    /// Calling it again offers the next word that fits.
    pub fn complete(&mut self, words: &[Name]) {
        let found = self.completions.take().or_else(|| self.candidates(words));
        let Some((start, mut fitting)) = found else { return };
        let Some(word) = fitting.pop_front() else { return };
        self.erase_back_to(start);
        self.insert(&word);
        if fitting.is_empty() {
            self.insert(" ");
        } else {
            fitting.push_back(word);
            self.completions = Some((start, fitting));
        }
    }

    /// Clears the line and returns its text, which joins the history. Returns `None` for a blank
    /// line.
    pub fn submit(&mut self) -> Option<String> {
        let line = self.text.trim().to_owned();
        self.set_text("");
        self.recalled = None;
        if line.is_empty() {
            return None;
        }
        if self.history.front() != Some(&line) {
            self.history.push_front(line.clone());
            self.history.truncate(HISTORY);
        }
        Some(line)
    }

    fn erase_back_to(&mut self, start: usize) {
        self.text.replace_range(start..self.cursor, "");
        self.cursor = start;
    }

    fn recall(&mut self, index: usize) {
        let Some(line) = self.history.get(index).cloned() else { return };
        let draft = self.recalled.take().map_or_else(|| self.text.clone(), |(_, draft)| draft);
        self.set_text(&line);
        self.recalled = Some((index, draft));
    }

    /// Finds the longest run of words before the cursor that begins any of `words`. Returns where
    /// that run starts, and all the words that it begins.
    fn candidates(&self, words: &[Name]) -> Option<(usize, VecDeque<Name>)> {
        let typed = &self.text[..self.cursor];
        let mut starts = [0].into_iter().chain(typed.match_indices(' ').map(|(at, _)| at + 1));
        starts.find_map(|start| {
            let stem = typed[start..].to_lowercase();
            let fitting = words.iter().filter(|word| word.to_lowercase().starts_with(&stem));
            Some((start, fitting.cloned().collect::<VecDeque<_>>())).filter(|it| !it.1.is_empty())
        })
    }
}

/// Returns the words that a frame's command line completes.
pub fn prompt_words(frame: &Frame) -> &[Name] {
    let scene = &frame.scene;
    let prompt = scene.stage.widgets.iter().find(|widget| widget.style == WidgetStyle::Prompt);
    match prompt.and_then(|widget| scene.hud.for_seat(frame.seat, &widget.value)) {
        Some(Value::List(words)) => words,
        _ => &[],
    }
}
