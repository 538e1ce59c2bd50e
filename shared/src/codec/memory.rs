//! What both ends of a stream remember beside the scene, so that it need not be said twice.

use std::collections::BTreeMap;

use super::{
    DecodeError,
    patch::Patch,
    wire::{Reader, Writer},
};
use crate::{Name, scene::Entity};

/// Every keyframe repeats the memory, so it is kept small; what does not fit is spelled out.
const MAX_NAMES: usize = 512;
const MAX_NAME_BYTES: usize = 128;
const MAX_TEMPLATES: usize = 48;

/// Names by number, and the newest entity of each kind as a template for the next.
#[derive(Clone, Debug, Default)]
pub(super) struct Memory {
    names: Vec<Name>,
    numbers: BTreeMap<Name, usize>,
    templates: Vec<Entity>,
    /// A keyframe goes to one receiver only, so it must leave the memory as the others have it.
    frozen: bool,
}

impl Memory {
    pub fn frozen(&self) -> Self {
        Self { frozen: true, ..self.clone() }
    }

    pub fn thawed(self) -> Self {
        Self { frozen: false, ..self }
    }

    pub fn number_of(&self, name: &Name) -> Option<usize> {
        self.numbers.get(name).copied()
    }

    pub fn name(&self, number: usize) -> Option<Name> {
        self.names.get(number).cloned()
    }

    /// Gives a name the next number, if there is room.
    pub fn remember_name(&mut self, name: &Name) -> bool {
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

    pub fn remember_entity(&mut self, entity: &Entity) {
        match self.template_for(&entity.kind) {
            _ if self.frozen => {}
            Some(number) => self.templates[number].clone_from(entity),
            None if self.templates.len() < MAX_TEMPLATES => self.templates.push(entity.clone()),
            None => {}
        }
    }

    pub fn write(&self, writer: &mut Writer<'_>) {
        writer.count(self.names.len());
        self.names.iter().for_each(|name| writer.plain(name.as_str()));
        writer.count(self.templates.len());
        self.templates.iter().for_each(|template| template.write(&Entity::default(), writer));
    }

    /// Fills the reader's own memory, which must be empty.
    pub fn read(reader: &mut Reader<'_>) -> Result<(), DecodeError> {
        for _ in 0..reader.unsigned()? {
            let name = reader.plain()?;
            if !reader.memory.add_name(&name) {
                return Err(DecodeError::TooLarge);
            }
        }
        let templates = reader.narrow()?;
        if templates > MAX_TEMPLATES {
            return Err(DecodeError::TooLarge);
        }
        for _ in 0..templates {
            let mut template = Entity::default();
            template.read(reader)?;
            reader.memory.templates.push(template);
        }
        Ok(())
    }
}
