//! Holds the names and entity templates that both ends of a stream know, so that they are sent only
//! once.

use std::collections::BTreeMap;

use super::{
    DecodeError,
    patch::Patch,
    wire::{Reader, Writer},
};
use crate::{Name, scene::Entity};

/// Every keyframe repeats the dictionary, so it is kept small. A name that does not fit is written
/// in full each time.
const MAX_NAMES: usize = 512;
const MAX_NAME_BYTES: usize = 128;
const MAX_TEMPLATES: usize = 48;

/// The stream's numbered names, and the newest entity of each kind as a template for the next one.
#[derive(Clone, Debug, Default)]
pub(super) struct Dictionary {
    names: Vec<Name>,
    numbers: BTreeMap<Name, usize>,
    templates: Vec<Entity>,
    /// Whether additions are ignored. A keyframe goes to one receiver only, so it must leave the
    /// dictionary as the other receivers have it.
    frozen: bool,
}

impl Dictionary {
    pub fn frozen(&self) -> Self {
        Self { frozen: true, ..self.clone() }
    }

    pub fn unfrozen(self) -> Self {
        Self { frozen: false, ..self }
    }

    pub fn number_of(&self, name: &Name) -> Option<usize> {
        self.numbers.get(name).copied()
    }

    pub fn name(&self, number: usize) -> Option<Name> {
        self.names.get(number).cloned()
    }

    /// Gives a name the next number. Returns false if the dictionary is full or frozen.
    pub fn try_add_name(&mut self, name: &Name) -> bool {
        !self.frozen && self.add_name(name)
    }

    fn add_name(&mut self, name: &Name) -> bool {
        let fits = self.names.len() < MAX_NAMES && name.len() <= MAX_NAME_BYTES;
        if fits {
            self.numbers.insert(name.clone(), self.names.len());
            self.names.push(name.clone());
        }
        fits
    }

    pub fn template_for(&self, kind: &Name) -> Option<usize> {
        self.templates.iter().position(|template| template.kind == *kind)
    }

    pub fn template(&self, number: usize) -> Option<&Entity> {
        self.templates.get(number)
    }

    pub fn update_template(&mut self, entity: &Entity) {
        match self.template_for(&entity.kind) {
            _ if self.frozen => {}
            Some(number) => self.templates[number].clone_from(entity),
            None if self.templates.len() < MAX_TEMPLATES => self.templates.push(entity.clone()),
            None => {}
        }
    }

    pub fn write(&self, writer: &mut Writer<'_>) {
        writer.count(self.names.len());
        self.names.iter().for_each(|name| writer.value(name.as_str()));
        writer.count(self.templates.len());
        self.templates.iter().for_each(|template| template.write(&Entity::default(), writer));
    }

    /// Fills the reader's dictionary, which must be empty.
    pub fn read(reader: &mut Reader<'_>) -> Result<(), DecodeError> {
        for _ in 0..reader.unsigned()? {
            let name = reader.value()?;
            if !reader.dictionary.add_name(&name) {
                return Err(DecodeError::TooLarge);
            }
        }
        let templates = reader.unsigned_as()?;
        if templates > MAX_TEMPLATES {
            return Err(DecodeError::TooLarge);
        }
        for _ in 0..templates {
            let mut template = Entity::default();
            template.read(reader)?;
            reader.dictionary.templates.push(template);
        }
        Ok(())
    }
}
