//! Shows a world's pages in the editor, and places and moves their shapes.

mod map;
mod text;

use labcade_game_api::editor::{
    Edit, Edited, Field, Item, LevelEditor, LevelView, Solution, Tool, Trial,
};
use labcade_shared::scene::{Audience, Grid, Rect, Value};

use self::text::FieldText;
use super::{
    Adventure,
    gameplay::View,
    layout::{PAGE, arrange, size, within_page},
    load::{self, WORLD_FILE},
    search,
    state::{Change, State, Status},
    words::normalize_name,
    world::{Direction, Page, PageId, Place, Shape, World},
};
use crate::{
    editing::{self, overlaps},
    pack::{PackFiles, Report, has_extension, natural_order},
    play::{Action, Run},
};

/// These two choices for an exit are not names of pages.
const NOWHERE: &str = "(nowhere)";
const NEW_PAGE: &str = "(a new page)";
const EXITS: [&str; 4] = ["North", "South", "East", "West"];
const SCENERY: &str = "scenery";
const PORTABLE: &str = "portable";
/// The most shapes that the palette offers, and the most pages that an exit does.
const MAX_CHOICES: usize = 200;

pub struct Editor;

/// A world with the page that is being edited.
struct OpenPage<'a> {
    files: &'a PackFiles,
    world: World,
    id: PageId,
    /// The world as it starts, but at this page and with the page's hidden shapes shown.
    state: State,
}

impl<'a> OpenPage<'a> {
    fn read(files: &'a PackFiles, level: &str) -> Option<Self> {
        let world = load::world(files, &mut Report::default())?;
        let id = world.pages.iter().position(|page| page.origin.file == level)?;
        let mut state = State::new(&world);
        state.apply(Change::Page(id));
        for (index, shape) in world.shapes.iter().enumerate() {
            if Status::initial(shape).place == Place::Page(id) {
                state.apply(Change::Shape(
                    index,
                    Status { hidden: false, ..Status::initial(shape) },
                ));
            }
        }
        Some(Self { files, world, id, state })
    }

    fn page(&self) -> &Page {
        &self.world.pages[self.id]
    }

    fn items(&self) -> Vec<Item> {
        let item = |(id, place): (usize, Rect)| {
            let shape = &self.world.shapes[id];
            Item {
                id: shape.name.to_string(),
                label: shape.name.to_string(),
                badge: if shape.starts_hidden { "hidden" } else { "" }.into(),
                place,
                line: shape.origin.line,
                fields: vec![Field::flag("hidden", "Starts hidden", shape.starts_hidden)],
            }
        };
        arrange(&self.world, &self.state).into_iter().map(item).collect()
    }

    fn tools(&self) -> Vec<Tool> {
        let tool = |id: String, label: &str, group, size| Tool {
            id,
            label: label.into(),
            group,
            size,
            snap: (1, 1),
            ..Tool::default()
        };
        let mut tools = vec![
            tool(SCENERY.into(), "Scenery", "New shapes", (88, 24)),
            tool(PORTABLE.into(), "Thing to carry", "New shapes", (72, 24)),
        ];
        let unlisted = self.world.shapes.iter().enumerate().filter(|(_, it)| it.home.is_none());
        tools.extend(unlisted.take(MAX_CHOICES).map(|(id, shape)| Tool {
            sprite: shape.image_in(0).map(|image| image.sprite.clone()).unwrap_or_default(),
            ..tool(
                format!("shape {}", shape.name),
                &shape.name,
                "On no page",
                size(&self.world, &self.state, id),
            )
        }));
        tools
    }

    fn fields(&self) -> Vec<Field> {
        let World { pages, start, end, .. } = &self.world;
        let choice = |id, chosen: Option<PageId>, others: &[&str]| {
            let listed =
                pages.iter().enumerate().filter(|(id, _)| *id < MAX_CHOICES || Some(*id) == chosen);
            let choices: Vec<_> =
                others.iter().copied().chain(listed.map(|(_, it)| it.name.as_str())).collect();
            Field::choice(id, id, chosen.map_or(NOWHERE, |id| &pages[id].name), &choices)
        };
        let exits = EXITS
            .into_iter()
            .zip(self.page().exits)
            .map(|(id, to)| choice(id, to, &[NOWHERE, NEW_PAGE]));
        exits.chain([choice("Start", Some(*start), &[]), choice("End", Some(*end), &[])]).collect()
    }

    fn shape(&self, name: &str) -> Option<(usize, &Shape)> {
        self.world
            .shapes
            .iter()
            .enumerate()
            .find(|(_, it)| it.home == Some(self.id) && it.name == name)
    }

    /// Finds a name that no page or shape has, and a free path in a folder for its file.
    fn fresh(&self, stem: &str, folder: &str) -> Option<(String, String)> {
        let world_file = self.files.topmost(WORLD_FILE)?;
        let root = &world_file[..world_file.len() - WORLD_FILE.len()];
        let numbered = |number| {
            (
                format!("{stem} {number}"),
                format!("{root}{folder}/{}-{number}.txt", stem.to_lowercase()),
            )
        };
        (1..u32::MAX).map(numbered).find(|(name, path)| {
            let key = normalize_name(name);
            let is_known = self.world.page_by_name.contains_key(&key)
                || self.world.name_ids.contains_key(&key);
            !is_known && self.files.files().all(|(other, _)| !other.eq_ignore_ascii_case(path))
        })
    }

    fn apply(&self, edit: &Edit) -> Option<Edited> {
        let (file, mut edited) = (self.page().origin.file.as_str(), Edited::default());
        let mut text = FieldText::new(editing::typed(self.files, file)?);
        match edit {
            Edit::Paint { tool, areas } => {
                let Rect { x, y, w, h } = *areas.last()?;
                let name = match tool.as_str() {
                    SCENERY => self.fresh("Scenery", "shapes")?.0,
                    PORTABLE => {
                        let (name, path) = self.fresh("Thing", "shapes")?;
                        let file = format!(
                            "#ShapeName\n{name}\n#Text\nIt could be useful.\n#Takeable\nyes\n"
                        );
                        edited.texts.insert(path, file);
                        name
                    }
                    _ => tool.strip_prefix("shape ")?.into(),
                };
                text.add_shape(&name, within_page((x, y), (w, h)));
                edited.selected = Some(name);
            }
            Edit::Erase { areas } => {
                let hit = self
                    .items()
                    .into_iter()
                    .filter(|it| areas.iter().any(|&area| overlaps(area, it.place)));
                hit.for_each(|item| text.remove(item.line));
            }
            Edit::Remove { item } => text.remove(self.shape(item)?.1.origin.line),
            Edit::Move { item, x, y } => {
                let (id, shape) = self.shape(item)?;
                text.move_shape(
                    shape.origin.line,
                    within_page((*x, *y), size(&self.world, &self.state, id)),
                )?;
                edited.selected = Some(item.clone());
            }
            Edit::Set { item: Some(item), value, .. } => {
                text.hide_shape(self.shape(item)?.1.origin.line, value == "true")?;
                edited.selected = Some(item.clone());
            }
            Edit::Set { item: None, field, value } => {
                let Some(way) = EXITS.iter().position(|exit| exit == field) else {
                    let path = self.files.topmost(WORLD_FILE)?;
                    let mut text = FieldText::new(editing::typed(self.files, path)?);
                    text.set(field, value);
                    return Some(Edited::file(path, text.finish(), None));
                };
                if value == NEW_PAGE {
                    let (name, path) = self.fresh("Page", "pages")?;
                    let (back, here) = (EXITS[way ^ 1], &self.page().name);
                    let page = format!("#PageName\n{name}\n#Text\nA new place.\n#{back}\n{here}\n");
                    edited.texts.insert(path, page);
                    text.set(field, &name);
                } else {
                    text.set(field, if value == NOWHERE { "-1" } else { value });
                }
            }
        }
        edited.texts.insert(file.into(), text.finish());
        Some(edited)
    }
}

impl LevelEditor for Editor {
    fn levels(&self, files: &PackFiles) -> Vec<String> {
        let is_page = |path: &&str| {
            let is_text = has_extension(path, "txt") || !path.contains('.');
            let has_fields = || files.bytes(path).is_some_and(|bytes| bytes.contains(&b'#'));
            is_text
                && has_fields()
                && path.split('/').any(|part| part.eq_ignore_ascii_case("pages"))
        };
        let mut pages: Vec<_> = files.files().map(|(path, _)| path).filter(is_page).collect();
        pages.sort_by(|a, b| natural_order(a, b));
        pages.into_iter().map(String::from).collect()
    }

    fn opening_level(&self, files: &PackFiles) -> Option<String> {
        let world = load::world(files, &mut Report::default());
        let start = world.and_then(|it| Some(it.pages.get(it.start)?.origin.file.to_string()));
        start.or_else(|| self.levels(files).into_iter().next())
    }

    fn view(&self, files: &PackFiles, level: &str) -> Option<LevelView> {
        let open = OpenPage::read(files, level)?;
        let View { stage, mut entities, .. } = View::new(&open.world, &open.state);
        for entity in &mut entities {
            if open.world.shapes[entity.id as usize - 1].starts_hidden {
                entity.look.audience = Audience::GhostToOthers;
            }
        }
        Some(LevelView {
            scene: editing::scene(&Adventure, files, &stage, PAGE, Grid::default(), entities),
            bounds: PAGE,
            tools: open.tools(),
            items: open.items(),
            fields: open.fields(),
            map: map::places(&open.world, open.id),
            can_solve: true,
            ..LevelView::default()
        })
    }

    fn apply(&self, files: &PackFiles, level: &str, edit: &Edit) -> Result<Edited, String> {
        let edited = OpenPage::read(files, level).and_then(|open| open.apply(edit));
        edited.ok_or_else(|| "That cannot be done until the world's errors are mended.".into())
    }

    /// A page makes sense only with what the player has done before, so play starts at the start.
    fn trial(&self, files: &PackFiles, _level: &str) -> Trial {
        Trial { files: files.clone(), options: Default::default() }
    }

    fn solve(&self, files: &PackFiles, level: &str) -> Solution {
        let (pack, setup) = match editing::load(&Adventure, self.trial(files, level)) {
            Ok(loaded) => loaded,
            Err(refusal) => return *refusal,
        };
        let (Some(world), Ok(mut run)) =
            (load::world(files, &mut Report::default()), Run::start(&pack, &setup))
        else {
            return Solution::unknown("This world cannot be started.");
        };
        let mut report = Report::default();
        search::examine(&world, &mut report);
        let unreached = report.warnings.into_iter().filter(|it| it.code == "unreachable");
        let mut solution =
            Solution { unreached: unreached.map(|it| it.file).collect(), ..Solution::default() };
        let inputs = match pack.levels.solve(&setup) {
            Ok(inputs) => inputs,
            Err(cause) => return Solution { message: editing::sentence(&cause), ..solution },
        };
        for timed in inputs {
            let here = match run.scene().hud.shared.get("page") {
                Some(Value::Text(name)) => Some(normalize_name(name)),
                _ => None,
            };
            let here = here.and_then(|name| world.pages.get(*world.page_by_name.get(&name)?));
            if let Some((page, Action::Command { text })) = here.zip(Some(&timed.input.action)) {
                solution.steps.push((text.clone(), page.origin.file.to_string()));
            }
            run.step(&[timed.input]);
            run.step(&[]);
        }
        let commands = if solution.steps.len() == 1 { "command" } else { "commands" };
        let message = format!("The solver wins with {} {commands}.", solution.steps.len());
        Solution { wins: true, message, ..solution }
    }
}

/// Returns a step on the map, across and down.
fn offset(direction: Direction) -> (i32, i32) {
    [(0, -1), (0, 1), (1, 0), (-1, 0)][direction as usize]
}
