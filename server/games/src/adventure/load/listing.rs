//! Parses one line of a page's `#Shapes`.

use labcade_shared::Name;

use super::{
    fields::Line,
    names::{Names, new_name, tokens},
};
use crate::{
    adventure::{
        layout::PAGE,
        words::is_one_of,
        world::{Direction, PageId, Point},
    },
    pack::Report,
};

/// A shape as a page lists it.
#[derive(Default)]
pub struct Listing {
    pub name: Name,
    pub door: Option<(Direction, PageId)>,
    pub hidden: bool,
    pub spot: Option<Point>,
}

impl Listing {
    /// Returns as much as could be read, so that a fault here does not also cause an error in every
    /// rule that names the shape.
    pub fn read(line: &Line, names: &Names, report: &mut Report) -> Option<Self> {
        let words = tokens(&line.text, line, report)?;
        let (name, mut rest) = words.split_first()?;
        let mut listing = Self { name: new_name(name, line, report)?, ..Self::default() };
        while !rest.is_empty() {
            rest = listing.read_part(rest, line, names, report).unwrap_or_default();
        }
        Some(listing)
    }

    /// Reads `hide`, `at X,Y` or `PAGE DIRECTION`, and returns the words after it.
    fn read_part<'a>(
        &mut self,
        words: &'a [&'a str],
        line: &Line,
        names: &Names,
        report: &mut Report,
    ) -> Option<&'a [&'a str]> {
        match words {
            [word, rest @ ..] if is_one_of(word, &["hide"]) => {
                self.hidden = true;
                Some(rest)
            }
            [word, rest @ ..] if is_one_of(word, &["at"]) => {
                // Spaces around the comma can split `X,Y` into as many as three words.
                let read = |count| Some((point(&rest.get(..count)?.concat())?, &rest[count..]));
                let Some(((x, y), rest)) = (1..=3).find_map(read) else {
                    return line.fault(report, "syntax", "write a place as in: at 120,80");
                };
                if !PAGE.contains(x, y) {
                    let message = format!("{x},{y} is off the 640 x 360 page, so it is moved in");
                    report.warn("off-page", &line.origin.file, Some(line.origin.line), message);
                }
                self.spot = Some((x, y));
                Some(rest)
            }
            [page, direction, rest @ ..]
                if self.door.is_none() && Direction::named(direction).is_some() =>
            {
                self.door = Direction::named(direction).zip(names.page(page, line, report));
                Some(rest)
            }
            _ => {
                let message = format!(
                    "\"{:.40}\" is not understood. After a name come PAGE n|s|e|w, hide and at \
                     X,Y; a name of several words goes in double quotes",
                    words.join(" ")
                );
                line.fault(report, "syntax", message)
            }
        }
    }
}

fn point(text: &str) -> Option<Point> {
    let (x, y) = text.split_once(',')?;
    Some((x.parse().ok()?, y.parse().ok()?))
}
