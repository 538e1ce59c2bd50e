//! Paints a map that has a character for each cell.

use labcade_game_api::editor::{Edit, Edited, Field, Item, LevelView, Tool};
use labcade_shared::scene::{Grid, MAX_ENTITIES, Rect};

/// A cell's side in world pixels.
pub const CELL: i32 = 32;
/// The fewest columns and rows that a map can be shrunk to, which leave room inside a border.
const MIN_SIDE: i32 = 3;

/// One character of a palette.
#[derive(Clone, Copy)]
pub struct Symbol {
    pub character: char,
    pub label: &'static str,
    pub group: &'static str,
    pub sprite: &'static str,
    pub badge: &'static str,
    pub kind: SymbolKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SymbolKind {
    /// It is painted in strokes.
    Terrain,
    /// It is placed one at a time, and can be dragged.
    Figure,
    /// It is a figure that a map has only one of, so placing it moves it.
    Unique,
}

impl Symbol {
    pub const fn new(
        character: char,
        label: &'static str,
        group: &'static str,
        sprite: &'static str,
        kind: SymbolKind,
    ) -> Self {
        Self { character, label, group, sprite, badge: "", kind }
    }
}

/// A game's facts about its maps.
pub struct Format {
    /// The character that a border is made of.
    pub wall: char,
    /// The characters of an empty cell. Erasing writes whichever the map has most of.
    pub blanks: &'static [char],
    /// The columns and rows of a map whose file is still empty.
    pub usual_size: (i32, i32),
    pub max_size: (i32, i32),
    /// Counts the lines of a title above a map, as the game's loader does.
    pub title_lines: fn(&str) -> usize,
    /// Counts a map's columns, without the spare spaces that the game's loader drops.
    pub width: fn(&str) -> usize,
}

/// A map's text. Each row keeps its own length and line end.
pub struct CharacterMap<'a> {
    format: &'a Format,
    /// The byte-order mark and the title, if the file has them.
    start: &'a str,
    rows: Vec<(Vec<char>, &'a str)>,
    /// The empty lines after the map.
    end: &'a str,
    blank: char,
    cols: i32,
}

impl<'a> CharacterMap<'a> {
    /// Returns `None` for a map that is past the game's limit.
    pub fn read(text: &'a str, format: &'a Format) -> Option<Self> {
        let unmarked = text.trim_start_matches('\u{feff}');
        let title = unmarked.split_inclusive('\n').take((format.title_lines)(unmarked));
        let title_bytes: usize = title.map(str::len).sum();
        let (start, text) = text.split_at(text.len() - unmarked.len() + title_bytes);
        let (body, end) = text.split_at(text.trim_end_matches(['\r', '\n']).len());
        let row = |line: &'a str| {
            let (cells, end) = line.split_at(line.trim_end_matches(['\r', '\n']).len());
            (cells.chars().collect::<Vec<_>>(), end)
        };
        let rows: Vec<_> =
            body.split_inclusive('\n').take(format.max_size.1 as usize + 1).map(row).collect();
        let cols = (format.width)(body).max(1) as i32;
        let blanks = format.blanks.iter().rev().copied();
        let blank = blanks.max_by_key(|&blank| text.matches(blank).count())?;
        let mut map = Self { format, start, rows, end, blank, cols };
        if map.rows.is_empty() {
            let (cols, rows) = format.usual_size;
            map.rows = vec![(vec![blank; cols as usize], "\n"); rows as usize];
            (map.cols, map.end) = (cols, "");
        }
        (map.cols <= format.max_size.0 && map.height() <= format.max_size.1).then_some(map)
    }

    fn height(&self) -> i32 {
        self.rows.len() as i32
    }

    pub fn bounds(&self) -> Rect {
        Rect::new(0, 0, self.cols * CELL, self.height() * CELL)
    }

    /// Returns a cell's character in upper case.
    pub fn get(&self, (col, row): (i32, i32)) -> char {
        let cells = usize::try_from(row).ok().and_then(|row| self.rows.get(row));
        let cell = cells.and_then(|(cells, _)| cells.get(usize::try_from(col).ok()?));
        cell.map_or(self.blank, char::to_ascii_uppercase)
    }

    /// Lists every cell in reading order.
    pub fn cells(&self) -> impl Iterator<Item = (i32, i32)> + use<> {
        self.cells_in(self.bounds())
    }

    fn cells_in(&self, area: Rect) -> impl Iterator<Item = (i32, i32)> + use<> {
        let span = |from: i32, length: i32, count: i32| {
            from.div_euclid(CELL).max(0)..((from + length - 1).div_euclid(CELL) + 1).min(count)
        };
        let cols = span(area.x, area.w, self.cols);
        span(area.y, area.h, self.height())
            .flat_map(move |row| cols.clone().map(move |col| (col, row)))
    }

    /// Makes a grid that has these characters, and a space for every other.
    pub fn grid(&self, tiles: &str) -> Grid {
        let tile =
            |cell| Some(self.get(cell)).filter(|&it| tiles.contains(it)).unwrap_or(' ') as u8;
        Grid::new(CELL as u16, self.cols as u16, self.cells().map(tile).collect())
    }

    /// Describes all of the map but its scene.
    pub fn view(&self, symbols: &[Symbol]) -> LevelView {
        let title_lines = self.start.matches('\n').count() as u32;
        let tool = |symbol: &Symbol| Tool {
            id: symbol.character.into(),
            label: symbol.label.into(),
            group: symbol.group,
            sprite: symbol.sprite.into(),
            badge: symbol.badge,
            size: (CELL, CELL),
            snap: (CELL, CELL),
            repeats: symbol.kind == SymbolKind::Terrain,
        };
        let item = |cell| {
            let symbol = symbols.iter().find(|it| it.character == self.get(cell))?;
            (symbol.kind != SymbolKind::Terrain).then(|| Item {
                id: item_id(cell),
                label: symbol.label.into(),
                place: place(cell),
                line: title_lines + cell.1.unsigned_abs() + 1,
                ..Item::default()
            })
        };
        let (max_cols, max_rows) = self.format.max_size;
        LevelView {
            bounds: self.bounds(),
            cell: CELL,
            cells_are_characters: true,
            title_lines,
            tools: symbols.iter().map(tool).collect(),
            items: self.cells().filter_map(item).take(MAX_ENTITIES).collect(),
            fields: vec![
                Field::number("columns", "Columns", self.cols, [MIN_SIDE, max_cols, 1]),
                Field::number("rows", "Rows", self.height(), [MIN_SIDE, max_rows, 1]),
            ],
            ..LevelView::default()
        }
    }

    pub fn apply(mut self, file: &str, symbols: &[Symbol], edit: &Edit) -> Option<Edited> {
        let mut selected = None;
        match edit {
            Edit::Paint { tool, areas } => {
                let symbol = symbols.iter().find(|it| tool.starts_with(it.character))?;
                let character = if symbol.character == ' ' { self.blank } else { symbol.character };
                let last = self.cells_in(*areas.last()?).last();
                if let Some(cell) = last.filter(|_| symbol.kind == SymbolKind::Unique) {
                    for other in self.cells() {
                        if other != cell && self.get(other) == character {
                            self.set(other, self.blank);
                        }
                    }
                    self.set(cell, character);
                } else {
                    self.fill(areas, character);
                }
                selected = last.filter(|_| symbol.kind != SymbolKind::Terrain);
            }
            Edit::Erase { areas } => self.fill(areas, self.blank),
            Edit::Remove { item } => self.set(cell_of(item)?, self.blank),
            Edit::Move { item, x, y } => {
                let nearest =
                    |at: i32, count: i32| (at + CELL / 2).div_euclid(CELL).min(count - 1).max(0);
                let (from, to) =
                    (cell_of(item)?, (nearest(*x, self.cols), nearest(*y, self.height())));
                let character = self.get(from);
                if from != to {
                    self.set(from, self.blank);
                    self.set(to, character);
                }
                selected = Some(to);
            }
            Edit::Set { field, value, .. } if field == "columns" => {
                self.set_columns(value.parse().ok()?)
            }
            Edit::Set { value, .. } => self.set_rows(value.parse().ok()?)?,
        }
        let rows =
            self.rows.iter().flat_map(|(cells, end)| cells.iter().copied().chain(end.chars()));
        let text = self.start.chars().chain(rows).chain(self.end.chars()).collect();
        Some(Edited::file(file, text, selected.map(item_id)))
    }

    fn fill(&mut self, areas: &[Rect], character: char) {
        for &area in areas {
            self.cells_in(area).for_each(|cell| self.set(cell, character));
        }
    }

    /// Changes a cell, unless it already means the same. A short row is padded only that far.
    fn set(&mut self, cell: (i32, i32), character: char) {
        let (old, blanks) = (self.get(cell), self.format.blanks);
        if old == character || blanks.contains(&old) && blanks.contains(&character) {
            return;
        }
        if let Some((cells, _)) = self.rows.get_mut(cell.1 as usize) {
            cells.resize(cells.len().max(cell.0 as usize + 1), self.blank);
            cells[cell.0 as usize] = character;
        }
    }

    /// Returns what goes between two cells when a map grows, so that its border stays closed.
    fn between(&self, a: (i32, i32), b: (i32, i32)) -> char {
        let wall = self.format.wall;
        if self.get(a) == wall && self.get(b) == wall { wall } else { self.blank }
    }

    /// Columns come and go just before the last one, which is usually the border.
    fn set_columns(&mut self, count: usize) {
        let (last, blank) = (self.cols - 1, self.blank);
        for row in 0..self.height() {
            let added = self.between((last - 1, row), (last, row));
            let (cells, _) = &mut self.rows[row as usize];
            cells.resize(last as usize + 1, blank);
            let border = cells.pop();
            cells.resize(count - 1, added);
            cells.extend(border);
        }
    }

    fn set_rows(&mut self, count: usize) -> Option<()> {
        let last = self.height() - 1;
        let added = (0..self.cols).map(|col| self.between((col, last - 1), (col, last))).collect();
        let end = self.rows.first().map(|(_, end)| *end).filter(|end| !end.is_empty());
        let border = self.rows.pop()?;
        self.rows.resize(count - 1, (added, end.unwrap_or("\n")));
        self.rows.push(border);
        Some(())
    }
}

pub fn place((col, row): (i32, i32)) -> Rect {
    Rect::new(col * CELL, row * CELL, CELL, CELL)
}

fn item_id((col, row): (i32, i32)) -> String {
    format!("{col},{row}")
}

fn cell_of(item: &str) -> Option<(i32, i32)> {
    let (col, row) = item.split_once(',')?;
    col.parse().ok().zip(row.parse().ok())
}
