//! Finds and measures the pictures that a world names.

use std::collections::BTreeMap;

use super::{fields::Line, names::unquoted};
use crate::{
    adventure::world::Image,
    pack::{PackFiles, Report, content_hash, file_name, is_picture, normalize_path, picture_size},
};

pub struct Images<'a> {
    source: &'a PackFiles,
    /// The folder of `world.txt`, with its final slash.
    root: &'a str,
    /// Every picture by its file name in lower case, so that `cave.png` is found in any folder.
    by_bare_name: BTreeMap<String, &'a str>,
    /// The pictures read so far. Each file is read once, however many pages show it.
    read: BTreeMap<&'a str, Option<Image>>,
}

impl<'a> Images<'a> {
    pub fn new(source: &'a PackFiles, root: &'a str) -> Self {
        let mut by_bare_name = BTreeMap::new();
        for (path, _) in source.files().filter(|(path, _)| is_picture(path)) {
            by_bare_name.entry(file_name(path).to_lowercase()).or_insert(path);
        }
        Self { source, root, by_bare_name, read: BTreeMap::new() }
    }

    pub fn get(&mut self, wanted: &str, line: &Line, report: &mut Report) -> Option<Image> {
        let (wanted, from) = (unquoted(wanted), line.origin.file.as_str());
        if self.leaves_pack(from, wanted) {
            let message = format!(
                "the path \"{wanted:.100}\" leaves the pack; keep pictures in the world's folder"
            );
            return line.fault(report, "missing-file", message);
        }
        let anywhere = || self.by_bare_name.get(&wanted.to_lowercase()).copied();
        let Some(path) = self.source.find(from, wanted).or_else(anywhere) else {
            let message = format!("cannot find the picture \"{wanted:.100}\" in this world");
            return line.fault(report, "missing-file", message);
        };
        if !is_picture(path) {
            let message = format!("{path} is not a .png, .jpg or .sprite file");
            return line.fault(report, "bad-picture", message);
        }
        let bytes = self.source.bytes(path)?;
        let read = || match picture_size(path, bytes) {
            Ok(size) => Some(Image { sprite: format!("#{}", content_hash(bytes)).into(), size }),
            // A fault in a text sprite points at the sprite's own line.
            Err(fault) if fault.line.is_some() => report.ok_or_report(Err(fault)),
            Err(fault) => line.fault(report, fault.code, format!("{path}: {}", fault.message)),
        };
        self.read.entry(path).or_insert_with(read).clone()
    }

    fn leaves_pack(&self, from: &str, wanted: &str) -> bool {
        let from = from.strip_prefix(self.root).unwrap_or(from);
        let is_absolute = wanted.starts_with(['/', '\\', '~']) || wanted.contains(':');
        is_absolute
            || normalize_path(&format!("{from}/../{wanted}")).split('/').next() == Some("..")
    }
}
