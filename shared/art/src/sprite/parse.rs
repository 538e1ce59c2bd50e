//! Reads `.sprite` files.

use super::{Fit, Glyph, Sprite};
use crate::{
    ArtError,
    error::{lines_of_words, number},
    palette::{self, CLEAR, Rgb},
};

/// The widest or tallest frame, so that any sprite fits an atlas.
const MAX_SIDE: usize = 1024;
/// The most frames, which is as many as an entity's animation can count.
const MAX_FRAMES: usize = 255;
/// The most pixels in a file, which limits what a short file can ask for by copying.
const MAX_PIXELS: usize = 16 << 20;

const USAGE: [&str; 13] = [
    "sprite NAME",
    "scale N",
    "fit feet|centre|stretch|tile|slice L T R B",
    "glyph TEXT INK [PAPER]",
    "height N",
    "rate N",
    "shake N",
    "frame",
    "copy NAME",
    "mirror NAME",
    "flip NAME",
    "turn NAME",
    "swap FROM TO",
];

type Line<'a> = (u32, Vec<&'a str>);
type Fault = (u32, String);

/// Reads the sprites of one file, in order. `file` names it in errors.
pub fn parse_sprites(file: &str, text: &str) -> Result<Vec<Sprite>, ArtError> {
    let mut sprites = Vec::new();
    parse_into(&mut sprites, file, text).map(|()| sprites)
}

/// Adds a file's sprites to a sheet. They may copy the sprites that are already in it.
pub(crate) fn parse_into(sheet: &mut Vec<Sprite>, file: &str, text: &str) -> Result<(), ArtError> {
    let lines: Vec<Line> = lines_of_words(text).collect();
    let mut pixels = 0;
    for block in lines.chunk_by(|_, (_, words)| !words[0].eq_ignore_ascii_case("sprite")) {
        let sprite = read(block, sheet).map_err(|(line, why)| ArtError::new(file, line, why))?;
        pixels += sprite.frames.iter().map(Vec::len).sum::<usize>();
        if pixels > MAX_PIXELS {
            return Err(ArtError::new(file, block[0].0, too_many_pixels()));
        }
        sheet.push(sprite);
    }
    Ok(())
}

fn too_many_pixels() -> String {
    format!("a file's sprites may have {MAX_PIXELS} pixels in all")
}

fn read(block: &[Line], earlier: &[Sprite]) -> Result<Sprite, Fault> {
    let (start, heading) = &block[0];
    let name = match heading[..] {
        [word, name] if word.eq_ignore_ascii_case("sprite") => name,
        _ => return Err((*start, "expected `sprite NAME`".into())),
    };
    if earlier.iter().any(|sprite| sprite.name == name) {
        return Err((*start, format!("there is already a sprite {name:?}")));
    }
    let mut sprite = Sprite { name: name.into(), ..Sprite::default() };
    let mut settings = Vec::new();
    for part in block[1..].chunk_by(|_, (_, words)| is_row(words)) {
        let ((line, words), rows) = (&part[0], &part[1..]);
        let here = |why| (*line, why);
        let keyword = words[0].to_ascii_lowercase();
        match (keyword.as_str(), &words[1..]) {
            ("frame", []) => {
                let (width, pixels) = frame(rows, sprite.width as usize)?;
                add_frame(&mut sprite, width as u32, rows.len() as u32, pixels).map_err(here)?;
                continue;
            }
            (how @ ("copy" | "mirror" | "flip" | "turn"), [source]) => {
                derive(&mut sprite, how, source, earlier).map_err(here)?;
            }
            ("swap", [from, to]) => swap(&mut sprite, from, to).map_err(here)?,
            _ => settings.push((*line, keyword, &words[1..])),
        }
        if let Some((line, words)) = rows.first() {
            return Err((*line, usage_message(&words[0].to_ascii_lowercase())));
        }
    }
    // Settings are applied last, so that they override copied ones wherever they are written.
    for (line, keyword, values) in settings {
        set(&mut sprite, &keyword, values).map_err(|why| (line, why))?;
    }
    if sprite.frames.is_empty() {
        return Err((*start, format!("sprite {name:?} has no frame")));
    }
    Ok(sprite)
}

fn is_row(words: &[&str]) -> bool {
    matches!(words, [word] if !word.eq_ignore_ascii_case("frame"))
}

/// Reads a frame's rows. `known_width` is the width of earlier frames, or 0 if there are none.
fn frame(rows: &[Line], known_width: usize) -> Result<(usize, Vec<u8>), Fault> {
    let mut width = known_width;
    let mut pixels = Vec::new();
    for (line, words) in rows {
        let row = palette_characters(words[0]).map_err(|why| (*line, why))?;
        if width == 0 {
            width = row.len();
        } else if row.len() != width {
            return Err((*line, format!("this row has {} pixels, not {width}", row.len())));
        }
        pixels.extend(row);
    }
    Ok((width, pixels))
}

fn add_frame(sprite: &mut Sprite, width: u32, height: u32, pixels: Vec<u8>) -> Result<(), String> {
    if pixels.is_empty() {
        return Err("this frame has no rows".into());
    }
    if width.max(height) as usize > MAX_SIDE || sprite.frames.len() == MAX_FRAMES {
        return Err(format!("a sprite may have {MAX_FRAMES} frames of {MAX_SIDE} pixels a side"));
    }
    if (sprite.frames.len() + 1) * pixels.len() > MAX_PIXELS {
        return Err(too_many_pixels());
    }
    if !sprite.frames.is_empty() && (width, height) != (sprite.width, sprite.height) {
        let first = format!("{} x {}", sprite.width, sprite.height);
        return Err(format!("this frame is {width} x {height}, but the first is {first}"));
    }
    (sprite.width, sprite.height) = (width, height);
    sprite.frames.push(pixels);
    Ok(())
}

fn derive(sprite: &mut Sprite, how: &str, source: &str, earlier: &[Sprite]) -> Result<(), String> {
    let found = earlier.iter().find(|sprite| sprite.name == source);
    let source = found.ok_or_else(|| format!("no earlier sprite is called {source:?}"))?;
    let (across, down) = (source.width, source.height);
    let (width, height) = if how == "turn" { (down, across) } else { (across, down) };
    let origin = |index: u32| {
        let (x, y) = (index % width, index / width);
        match how {
            "mirror" => y * across + (across - 1 - x),
            "flip" => (down - 1 - y) * across + x,
            "turn" => (down - 1 - x) * across + y,
            _ => index,
        }
    };
    for frame in &source.frames {
        let pixels = (0..width * height).map(|index| frame[origin(index) as usize]);
        add_frame(sprite, width, height, pixels.collect())?;
    }
    sprite.style = source.style.clone();
    if let Fit::Slice([left, top, right, bottom]) = source.style.fit {
        sprite.style.fit = Fit::Slice(match how {
            "mirror" => [right, top, left, bottom],
            "flip" => [left, bottom, right, top],
            "turn" => [bottom, left, top, right],
            _ => [left, top, right, bottom],
        });
    }
    Ok(())
}

fn swap(sprite: &mut Sprite, from: &str, to: &str) -> Result<(), String> {
    let (from, to) = (palette_characters(from)?, palette_characters(to)?);
    if from.len() != to.len() || sprite.frames.is_empty() {
        return Err("`swap` needs frames before it, and as many colours in TO as in FROM".into());
    }
    let mut table: [u8; 256] = std::array::from_fn(|pixel| pixel as u8);
    from.iter().zip(to).for_each(|(&old, &new)| table[usize::from(old)] = new);
    sprite.frames.iter_mut().flatten().for_each(|pixel| *pixel = table[usize::from(*pixel)]);
    if let Some(glyph) = &mut sprite.style.glyph {
        let colour = |pixel: u8| palette::colour(pixel.into());
        let old = from.iter().find(|&&old| colour(old) == Some(glyph.ink));
        glyph.ink = old.and_then(|&old| colour(table[usize::from(old)])).unwrap_or(glyph.ink);
    }
    Ok(())
}

fn set(sprite: &mut Sprite, keyword: &str, values: &[&str]) -> Result<(), String> {
    let style = &mut sprite.style;
    match (keyword, values) {
        ("scale", [scale]) => style.scale = number(scale, 1..=64)?,
        ("height", [height]) => style.height = number(height, 0..=1024)?,
        ("rate", [rate]) => style.rate = number(rate, 1..=3600)?,
        ("shake", [shake]) => style.shake = number(shake, 0..=64)?,
        ("fit", [how, borders @ ..]) => style.fit = fit(how, borders, sprite.width, sprite.height)?,
        ("glyph", [text, ink, paper @ ..]) if paper.len() < 2 => {
            if !text.bytes().all(|byte| byte.is_ascii_graphic()) {
                return Err("a glyph's text must be ASCII".into());
            }
            let paper = paper.first().filter(|&&paper| paper != ".");
            let paper = paper.map(|paper| colour(paper)).transpose()?;
            style.glyph = Some(Glyph { text: text.replace('_', " "), ink: colour(ink)?, paper });
        }
        _ => return Err(usage_message(keyword)),
    }
    Ok(())
}

fn fit(how: &str, borders: &[&str], width: u32, height: u32) -> Result<Fit, String> {
    Ok(match (how.to_ascii_lowercase().as_str(), borders) {
        ("feet", []) => Fit::Feet,
        ("centre" | "center", []) => Fit::Centre,
        ("stretch", []) => Fit::Stretch,
        ("tile", []) => Fit::Tile,
        ("slice", [left, top, right, bottom]) => {
            let border = |word| number(word, 0..=MAX_SIDE as u16);
            let [left, top, right, bottom] =
                [border(left)?, border(top)?, border(right)?, border(bottom)?];
            if u32::from(left + right) > width || u32::from(top + bottom) > height {
                return Err(format!("these borders do not fit in {width} x {height} pixels"));
            }
            Fit::Slice([left, top, right, bottom])
        }
        _ => return Err(usage_message("fit")),
    })
}

fn usage_message(keyword: &str) -> String {
    match USAGE.iter().find(|usage| usage.split(' ').next() == Some(keyword)) {
        Some(usage) => format!("expected `{usage}`"),
        None => format!("{keyword:?} is no setting; rows follow `frame` and have no spaces"),
    }
}

fn palette_characters(word: &str) -> Result<&[u8], String> {
    match word.chars().find(|&pixel| pixel != CLEAR && palette::colour(pixel).is_none()) {
        Some(pixel) => Err(format!("{pixel:?} is not in the palette")),
        None => Ok(word.as_bytes()),
    }
}

fn colour(word: &str) -> Result<Rgb, String> {
    let colour = word.parse().ok().and_then(palette::colour);
    colour.ok_or_else(|| format!("{word:?} is not a colour of the palette"))
}
