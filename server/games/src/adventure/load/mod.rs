//! Reads a world's folder. Names are declared first, so that any file may refer to any other.

pub mod fields;
mod images;
mod listing;
mod names;
mod script;

use self::{
    fields::{FieldFile, FileKind, Line, PAGE, SHAPE, WORLD},
    images::Images,
    listing::Listing,
    names::{Names, new_name, unquoted},
    script::Script,
};
use super::{
    words::{is_one_of, lookup_key, normalize_name, plain_words},
    world::{Direction, Image, NameId, Origin, Page, PageId, Shape, ShapeId, World},
};
use crate::{
    game::Likeness,
    level_files::warn_of_alternatives,
    pack::{PackFiles, Report, decode_text, file_name, has_extension, natural_order},
};

pub const WORLD_FILE: &str = "world.txt";
/// How much of a file is read to tell whether it belongs to a world.
const SAMPLE_BYTES: usize = 16 << 10;

/// Judges how much some files look like a world, or a part of one.
pub fn likeness(source: &PackFiles) -> Likeness {
    let has_fields = |path: &str| {
        let bytes = source.bytes(path).map_or(&[][..], |bytes| bytes);
        let sample = decode_text(&bytes[..bytes.len().min(SAMPLE_BYTES)]);
        let mut marked = sample.lines().filter_map(|line| line.trim().strip_prefix('#'));
        marked.any(|word| fields::kind_with_field(word.trim()).is_some())
    };
    let in_pages = |path: &str| path.to_lowercase().split('/').any(|part| part == "pages");
    let mut paths = source.files().map(|(path, _)| path).filter(|path| is_text(path));
    match source.topmost(WORLD_FILE) {
        Some(path) if has_fields(path) || paths.any(in_pages) => Likeness::Certain,
        Some(_) => Likeness::Possible,
        None if paths.any(has_fields) => Likeness::Likely,
        None => Likeness::None,
    }
}

/// Reads a world, and reports every fault in it.
pub fn world(source: &PackFiles, report: &mut Report) -> Option<World> {
    let Some(path) = source.topmost(WORLD_FILE) else {
        let message = "there is no world.txt; a world is a folder with world.txt and pages/";
        report.error("missing-file", WORLD_FILE, None, message);
        return None;
    };
    warn_of_alternatives(source, "world", path, source.named(WORLD_FILE), report);
    let root = &path[..path.len() - WORLD_FILE.len()];
    let parsed = FieldFile::read(path, &report.ok_or_report(source.text(path))?, &WORLD, report);
    let pages = read_folder(source, &format!("{root}pages/"), &PAGE, report);
    let shapes = read_folder(source, &format!("{root}shapes/"), &SHAPE, report);
    if pages.is_empty() {
        let message = "there are no pages; a world is a folder, with a file for each in pages/";
        report.error("missing-file", path, Some(1), message);
    }

    let images = Images::new(source, root);
    let mut loader = Loader { world: World::default(), names: Names::default(), images, report };
    for parsed in &pages {
        loader.declare_page(parsed);
    }
    for parsed in &shapes {
        loader.declare_shape(parsed);
    }
    for (page, parsed) in pages.iter().enumerate() {
        for line in parsed.lines("Shapes") {
            loader.list_shape(page, line, shapes.len());
        }
    }
    let mut world = loader.finish(&parsed, &pages, &shapes);
    world.shapes.iter_mut().for_each(|shape| shape.plain_words = plain_words(&shape.name));
    world.lookup_keys = world.shapes.iter().map(|shape| shape.lookup_key.clone()).collect();

    report.summarise("pages", world.pages.len());
    report.summarise("shapes", world.shapes.len());
    report.summarise("fixed", world.shapes.iter().filter(|shape| !shape.takeable).count());
    report.errors.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    report.is_ok().then_some(world)
}

/// Returns true for a world's text file, and false for editors' backups and hidden files.
fn is_text(path: &str) -> bool {
    let name = file_name(path);
    (has_extension(name, "txt") || !name.contains('.')) && !name.starts_with(['.', '~', '#'])
}

fn read_folder(
    source: &PackFiles,
    folder: &str,
    kind: &FileKind,
    report: &mut Report,
) -> Vec<FieldFile> {
    let inside = |path: &str| path.get(..folder.len()).is_some_and(|it| is_one_of(it, &[folder]));
    let paths = source.files().map(|(path, _)| path);
    let mut paths: Vec<_> = paths.filter(|path| inside(path) && is_text(path)).collect();
    paths.sort_by(|a, b| natural_order(a, b));
    let read = |path| {
        let text = report.ok_or_report(source.text(path))?;
        if !text.contains('#') {
            let message = "this has no #fields, so it is no part of the world, and is skipped";
            report.warn("skipped", path, None, message);
            return None;
        }
        Some(FieldFile::read(path, &text, kind, report))
    };
    paths.into_iter().filter_map(read).collect()
}

/// Builds a world. Every page and shape file gets an id in order, even a faulty one, so that the
/// rest of the file is still checked.
struct Loader<'a> {
    world: World,
    names: Names,
    images: Images<'a>,
    report: &'a mut Report,
}

impl Loader<'_> {
    fn declare_page(&mut self, parsed: &FieldFile) {
        let id = self.world.pages.len();
        let origin = Origin { file: parsed.file.clone(), line: 1 };
        let mut page = Page { origin, image: self.image(parsed), ..Page::default() };
        if let Some(line) = parsed.required("PageName", self.report)
            && let Some(name) = new_name(&line.text, line, self.report)
        {
            let first = *self.names.pages.entry(normalize_name(&name)).or_insert(id);
            if let Some(first) = self.world.pages.get(first) {
                let what = format!("a page named {name}");
                duplicate(line, &what, &first.origin, self.report);
            }
            (page.name, page.origin) = (name, line.origin.clone());
        }
        if let Some(line) = parsed.value("PageNumber") {
            self.number_page(id, line);
        }
        self.world.pages.push(page);
    }

    fn number_page(&mut self, id: PageId, line: &Line) -> Option<()> {
        let Ok(number) = line.text.parse() else {
            let message = format!("a page's number is 0 or more, not \"{:.40}\"", line.text);
            return line.fault(self.report, "syntax", message);
        };
        let first = self.world.pages.get(*self.names.page_numbers.entry(number).or_insert(id))?;
        duplicate(line, &format!("a page numbered {number}"), &first.origin, self.report)
    }

    fn declare_shape(&mut self, parsed: &FieldFile) {
        let line = parsed.required("ShapeName", self.report);
        let name = line.and_then(|line| new_name(&line.text, line, self.report));
        let id = self.world.shapes.len();
        let mut shape = Shape { name_id: id, image: self.image(parsed), ..Shape::default() };
        if let Some((line, name)) = line.zip(name) {
            let first = *self.names.shapes.entry(normalize_name(&name)).or_insert(id);
            if let Some(first) = self.world.shapes.get(first) {
                duplicate(line, &format!("a shape named {name}"), &first.origin, self.report);
            }
            (shape.lookup_key, shape.name, shape.origin) =
                (lookup_key(&name), name, line.origin.clone());
        }
        let takeable = parsed.value("Takeable").and_then(|line| yes_or_no(line, self.report));
        shape.takeable = takeable.unwrap_or(false);
        for line in parsed.lines("States") {
            self.declare_state(&mut shape, line);
        }
        self.world.shapes_by_name.push(vec![id]);
        self.world.shapes.push(shape);
    }

    fn declare_state(&mut self, shape: &mut Shape, line: &Line) -> Option<()> {
        let (name, picture) = line.text.split_once(':').unwrap_or((&line.text, ""));
        let name = new_name(name, line, self.report)?;
        let states = self.names.states.entry(shape.name_id).or_default();
        if *states.entry(normalize_name(&name)).or_insert(shape.states.len()) != shape.states.len()
        {
            return line.fault(self.report, "duplicate", format!("{name} is already a state"));
        }
        let picture = Some(picture).filter(|picture| !picture.trim().is_empty());
        let image = picture.and_then(|picture| self.images.get(picture, line, self.report));
        shape.states.push((name, image));
        Some(())
    }

    /// Puts a shape on a page. Name ids below `shape_files` belong to shapes that have their own
    /// file.
    fn list_shape(&mut self, page: PageId, line: &Line, shape_files: NameId) -> Option<()> {
        let Listing { name, door, hidden, spot } = Listing::read(line, &self.names, self.report)?;
        let World { shapes, shapes_by_name, pages, .. } = &mut self.world;
        let name_id =
            *self.names.shapes.entry(normalize_name(&name)).or_insert(shapes_by_name.len());
        if name_id == shapes_by_name.len() {
            shapes_by_name.push(Vec::new());
        }
        let has_file = name_id < shape_files;
        if let Some(last) = shapes_by_name[name_id].last().map(|&last| &shapes[last])
            && last.home.is_some_and(|home| has_file || home == page)
        {
            let Origin { file, line: number } = &last.origin;
            let message = format!(
                "{name} is already listed in {file}, line {number}; a name may recur only on \
                 another page, and only for scenery with no file"
            );
            return line.fault(self.report, "duplicate", message);
        }
        let id: ShapeId = if has_file { name_id } else { shapes.len() };
        if !has_file {
            shapes_by_name[name_id].push(id);
            shapes.push(Shape { lookup_key: lookup_key(&name), name, name_id, ..Shape::default() });
        }
        let shape = &mut shapes[id];
        (shape.home, shape.origin) = (Some(page), line.origin.clone());
        (shape.door, shape.starts_hidden, shape.spot) = (door, hidden, spot);
        pages[page].doors.extend(door.map(|_| id));
        Some(())
    }

    fn image(&mut self, parsed: &FieldFile) -> Option<Image> {
        let line = parsed.value("Image")?;
        self.images.get(&line.text, line, self.report)
    }

    /// Reads the parts that refer to names, now that every name is declared.
    fn finish(self, parsed: &FieldFile, pages: &[FieldFile], shapes: &[FieldFile]) -> World {
        let Self { mut world, names, report, .. } = self;
        let mut script = Script { names: &names, report };
        for (page, parsed) in world.pages.iter_mut().zip(pages) {
            (page.text, page.rules) = (script.text(parsed), script.rules(parsed, &PAGE));
            page.sights = script.sights(parsed);
            page.exits = Direction::ALL.map(|direction| {
                let line = parsed.value(direction.name()).filter(|line| line.text != "-1")?;
                names.page(&line.text, line, script.report)
            });
            world.bare_verbs.extend(page.rules.iter().map(|rule| rule.verb.clone()));
        }
        for (shape, parsed) in world.shapes.iter_mut().zip(shapes) {
            (shape.text, shape.rules) = (script.text(parsed), script.rules(parsed, &SHAPE));
            world.shape_verbs.extend(shape.rules.iter().map(|rule| rule.verb.clone()));
        }
        (world.premise, world.rules) = (script.text(parsed), script.rules(parsed, &WORLD));
        world.sights = script.sights(parsed);
        world.bare_verbs.extend(world.rules.iter().map(|rule| rule.verb.clone()));
        let title = parsed.value("Title").map_or("Untitled", |line| unquoted(&line.text));
        world.title = format!("{title:.200}").into();
        let mut page = |field| {
            let line = parsed.required(field, report).filter(|_| !pages.is_empty())?;
            Some((names.page(&line.text, line, report)?, line.origin.clone()))
        };
        (world.start, _) = page("Start").unwrap_or_default();
        (world.end, world.end_origin) = page("End").unwrap_or_default();
        World { page_by_name: names.pages, name_ids: names.shapes, ..world }
    }
}

fn duplicate(line: &Line, what: &str, first: &Origin, report: &mut Report) -> Option<()> {
    line.fault(report, "duplicate", format!("there is already {what}, in {}", first.file))
}

fn yes_or_no(line: &Line, report: &mut Report) -> Option<bool> {
    match normalize_name(&line.text).as_str() {
        "yes" | "y" | "true" => Some(true),
        "no" | "n" | "false" => Some(false),
        other => line.fault(report, "syntax", format!("write yes or no, not \"{other:.40}\"")),
    }
}
