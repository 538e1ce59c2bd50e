//! Classes and their rosters.

use std::sync::Arc;

use labcade_storage::store::{Change, Class, Store, Student, coursework::CourseChange, new_id};
use serde::Serialize;
use serde_json::json;

use super::{
    EditLock, LabError,
    roster::{Cells, Corrections, Layout, Roster, RosterPreview, recognise},
    spreadsheet::spreadsheet,
    text::{normalize_field, same_name},
};

const MAX_CLASS_NAME_CHARS: usize = 80;

/// Creates, archives and looks up classes. Where a method's class is optional, `None` means the
/// class that is being taught.
pub struct Classes {
    store: Arc<Store>,
    edit_lock: Arc<EditLock>,
}

/// A row of the dashboard's list of classes.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ClassSummary {
    /// The class.
    #[serde(flatten)]
    pub class: Class,
    /// Whether this is the class that is being taught.
    pub current: bool,
    /// How many students are on the class's roster.
    pub students: usize,
}

impl Classes {
    pub(crate) fn new(store: &Arc<Store>, edit_lock: &Arc<EditLock>) -> Self {
        Self { store: store.clone(), edit_lock: edit_lock.clone() }
    }

    /// Lists every class, oldest first. This never blocks.
    pub fn list(&self) -> Vec<ClassSummary> {
        let snapshot = self.store.snapshot();
        let enrolled = || snapshot.players.values().filter(|player| player.position.is_some());
        let summary = |class: &Class| ClassSummary {
            class: class.clone(),
            current: class.id == snapshot.settings.class,
            students: enrolled().filter(|player| player.class == class.id).count(),
        };
        snapshot.classes.iter().map(summary).collect()
    }

    /// Finds a class, archived or not. This never blocks.
    pub fn find(&self, id: Option<&str>) -> Result<Class, LabError> {
        let snapshot = self.store.snapshot();
        let class = snapshot.class(id.unwrap_or(&snapshot.settings.class)).cloned();
        class.ok_or_else(|| LabError::not_found("no-such-class", "class"))
    }

    pub(crate) fn find_active(&self, id: Option<&str>) -> Result<Class, LabError> {
        let class = self.find(id)?;
        if class.archived {
            let message = format!("{} is archived; restore it first", class.name);
            return Err(LabError::conflict(message));
        }
        Ok(class)
    }

    /// Creates a class. A number is added to its name if another class has that name.
    pub fn create(&self, name: &str) -> Result<Class, LabError> {
        let _guard = self.edit_lock.acquire()?;
        self.name_class(new_id(), name)
    }

    /// Renames a class, adding a number as [`Classes::create`] does.
    pub fn rename(&self, id: &str, name: &str) -> Result<(), LabError> {
        let _guard = self.edit_lock.acquire()?;
        self.name_class(self.find(Some(id))?.id, name).map(drop)
    }

    fn name_class(&self, id: String, wanted: &str) -> Result<Class, LabError> {
        let (wanted, snapshot) = (normalize_class_name(wanted)?, self.store.snapshot());
        let is_free = |name: &String| {
            snapshot.classes.iter().all(|other| other.id == id || !same_name(&other.name, name))
        };
        let numbered = (2..).map(|number| format!("{wanted} ({number})"));
        let name = [wanted.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
        self.store.commit(Change::Class { id: id.clone(), name: name.clone() })?;
        Ok(Class { id, name, archived: false })
    }

    /// Makes a class the one that is being taught.
    pub fn teach(&self, id: &str) -> Result<(), LabError> {
        Ok(self.store.commit(Change::setting("class", self.find_active(Some(id))?.id))?)
    }

    /// Archives a class, which revokes its personal codes, and returns its students' ids. If the
    /// class was being taught, the newest other class takes its place, or else a new class does.
    pub fn archive(&self, id: &str) -> Result<Vec<String>, LabError> {
        let _guard = self.edit_lock.acquire()?;
        let class = self.find(Some(id))?.id;
        let snapshot = self.store.snapshot();
        if snapshot.settings.class == class {
            let next = match snapshot.classes.iter().rfind(|it| it.id != class && !it.archived) {
                Some(other) => other.id.clone(),
                None => self.name_class(new_id(), "New class")?.id,
            };
            self.store.commit(Change::setting("class", next))?;
        }
        let students =
            snapshot.players.values().filter(|it| it.class == class && it.code.is_some());
        let students = students.map(|student| student.id.clone()).collect();
        self.store.commit(Change::Archive { class, archived: true })?;
        Ok(students)
    }

    /// Brings an archived class back, with its personal codes.
    pub fn restore(&self, id: &str) -> Result<(), LabError> {
        let class = self.find(Some(id))?.id;
        Ok(self.store.commit(Change::Archive { class, archived: false })?)
    }

    /// Replaces a class's roster with the one in `file`. Known students keep their codes.
    pub fn import_roster(
        &self,
        class: Option<&str>,
        file: &[u8],
        corrections: &Corrections,
    ) -> Result<Vec<Student>, LabError> {
        let Roster { rows, layout, .. } = Roster::read(file, corrections)?;
        let _guard = self.edit_lock.acquire()?;
        let class = self.find_active(class)?.id;
        let (known, earlier) = (self.store.players_of(&class)?, Cells::load(&self.store, &class)?);
        let (matched, none) = (recognise(&rows, &known, &earlier)?, Cells::default());
        let (mut students, mut cells) = (Vec::new(), Vec::new());
        for (row, known) in rows.into_iter().zip(matched) {
            let student = row.to_student(known);
            let own = row.into_cells(&student, earlier.get(&student.id).unwrap_or(&none));
            cells.push((student.id.clone(), json!(own).to_string()));
            students.push(student);
        }
        let layout = json!(layout.with_earlier(Layout::load(&self.store, &class)?)).to_string();
        self.store.commit(Change::Roster { class: class.clone(), students: students.clone() })?;
        self.store.commit_course(CourseChange::RosterColumns { class, layout, cells })?;
        Ok(students)
    }

    /// Says what [`Classes::import_roster`] would do, and changes nothing.
    pub fn preview_roster(
        &self,
        class: Option<&str>,
        file: &[u8],
        corrections: &Corrections,
    ) -> Result<RosterPreview, LabError> {
        let class = self.find_active(class)?.id;
        let (known, cells) = (self.store.players_of(&class)?, Cells::load(&self.store, &class)?);
        Ok(RosterPreview::new(file, corrections, &known, &cells)?)
    }

    /// Returns the students of a class's latest roster, in the roster's order.
    pub fn roster(&self, class: Option<&str>) -> Result<Vec<Student>, LabError> {
        let players = self.store.players_of(&self.find_active(class)?.id)?.into_iter();
        let students = players.filter(|player| player.position.is_some()).filter_map(|player| {
            let (id, name, student_id) = (player.id, player.name, player.student_id);
            Some(Student { id, name, student_id, code: player.code? })
        });
        Ok(students.collect())
    }

    /// Returns a class's roster with its personal codes, as CSV.
    pub fn roster_csv(&self, class: Option<&str>) -> Result<Vec<u8>, LabError> {
        let students = self.roster(class)?.into_iter();
        let rows = students.map(|student| [student.name, student.student_id, student.code]);
        spreadsheet(["name", "student_id", "code"], rows)
    }
}

fn normalize_class_name(name: &str) -> Result<String, LabError> {
    let name = normalize_field(name, "the name", MAX_CLASS_NAME_CHARS)?;
    name.ok_or_else(|| LabError::invalid("a class needs a name"))
}
