//! Says how every front end shows a game that a user's own program rules.

use std::{cmp::Reverse, collections::BTreeSet};

use labcade_shared::{
    Name, Seat,
    message::Welcome,
    program::{
        Colour, Drawing, GAME_ID, SOUND_EXTENSION, Shape, decimal, find_picture, is_program,
        score_name,
    },
    scene::{Align, Entity, Phase, Rgb, SUBPIXELS, Scene, Value, Whose, WidgetStyle},
    timeline::{Area, Frame, Point},
};

/// The title of the banner that a server shows when a room's program has failed.
const STOPPED: &str = "THE GAME STOPPED";
const INK: Rgb = [0x14, 0x12, 0x1f];
const WHITE: Rgb = [0xf6, 0xf7, 0xfb];
/// The colours of labelled boxes. Each kind keeps one of them.
const BOX_COLOURS: [Rgb; 8] = [
    [0xe8, 0x48, 0x3f],
    [0xff, 0xc2, 0x33],
    [0x4f, 0xa8, 0x4a],
    [0x4a, 0x8c, 0xe8],
    [0x80, 0x48, 0xc4],
    [0xd4, 0x5f, 0xb0],
    [0xc8, 0x56, 0x1b],
    [0x2b, 0xb5, 0xad],
];

/// What a program's entity is drawn as. Any text goes on top.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Figure<'a> {
    /// The sprite of this name, or a labelled box if there is none.
    Sprite(&'a str),
    /// A shape.
    Shape(Shape),
    /// Nothing but its text.
    Text,
}

/// A program's entity, with the defaults for all that the program left out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Appearance<'a> {
    /// What to draw.
    pub figure: Figure<'a>,
    /// The box that it covers. A line goes from this box's corner, by sides that may be negative.
    pub place: Area,
    /// The colour inside the shape or the labelled box, or that of the line.
    pub fill: Option<Colour>,
    /// The colour of the edge.
    pub outline: Option<Colour>,
    /// The width of the edge or the line, in world pixels.
    pub stroke: f32,
    /// The colour that the sprite's own are multiplied by.
    pub tint: Option<Colour>,
    /// The colour of the text or the label.
    pub ink: Colour,
    /// Whether the sprite is mirrored left to right.
    pub flip: bool,
    /// Where in the box the text goes.
    pub align: Align,
    /// A polygon's corners, in world pixels.
    pub points: Vec<Point>,
}

impl<'a> Appearance<'a> {
    /// Works out how to draw an entity whose top left corner is at a point.
    pub fn of(scene: &Scene, entity: &'a Entity, at: Point) -> Self {
        let drawing = Drawing::of(entity);
        let figure = match drawing.shape_for(entity) {
            _ if !entity.look.sprite.is_empty() => Figure::Sprite(&entity.look.sprite),
            Some(shape) => Figure::Shape(shape),
            None if entity.text.is_empty() => Figure::Sprite(&entity.kind),
            None => Figure::Text,
        };
        let Drawing { colour, outline, tint, flip, .. } = drawing;
        let background = scene.stage.background;
        let of_seat = entity.seat.and_then(|seat| seat_colour(scene, seat));
        let plain = Colour::opaque(of_seat.unwrap_or(ink_on(background)));
        let (fill, ink) = match figure {
            Figure::Text => (None, colour.unwrap_or(plain)),
            Figure::Sprite(_) => {
                let fill = of_seat.unwrap_or_else(|| kind_colour(&entity.kind));
                (Some(Colour::opaque(fill)), colour.unwrap_or(Colour::opaque(WHITE)))
            }
            Figure::Shape(shape) => {
                let is_hollow = outline.is_some() && shape != Shape::Line;
                let fill = colour.or((!is_hollow).then(|| outline.unwrap_or(plain)));
                (fill, Colour::opaque(ink_on(fill.map_or(background, Colour::rgb))))
            }
        };
        let mut place = Area::at(at, entity.w, entity.h);
        let mut align = drawing.align.unwrap_or(Align::Centre);
        if figure == Figure::Text {
            align = drawing.align.unwrap_or(Align::Left);
            place.x -= share_before(align) * place.w;
        }
        let stroke =
            if drawing.stroke > 0 { drawing.stroke as f32 / SUBPIXELS as f32 } else { 1.0 };
        let corner = |&[x, y]: &[i32; 2]| at.plus(Point::from_subpixels(x, y), 1.0);
        let points = drawing.points.iter().map(corner).collect();
        Self { figure, place, fill, outline, stroke, tint, ink, flip, align, points }
    }

    /// Returns how far from the box's left edge some text starts, given the width that it leaves.
    pub fn indent(&self, spare: f32) -> f32 {
        share_before(self.align) * spare
    }
}

fn share_before(align: Align) -> f32 {
    match align {
        Align::Left => 0.0,
        Align::Centre => 0.5,
        Align::Right => 1.0,
    }
}

/// Returns the colour of text that can be read on a background.
pub fn ink_on([red, green, blue]: Rgb) -> Rgb {
    let brightness = 3 * u32::from(red) + 6 * u32::from(green) + u32::from(blue);
    if brightness > 1_400 { INK } else { WHITE }
}

fn kind_colour(kind: &str) -> Rgb {
    let hash = kind.bytes().fold(0, |hash, byte| (hash * 31 + usize::from(byte)) % 251);
    BOX_COLOURS[hash % BOX_COLOURS.len()]
}

/// Returns the colour in which the HUD writes a seat's name, if it does.
pub fn seat_colour(scene: &Scene, seat: Seat) -> Option<Rgb> {
    let mut names = scene.stage.widgets.iter().filter(|it| it.style == WidgetStyle::PlayerName);
    names.find(|widget| widget.whose == Whose::Seat(seat)).map(|widget| widget.colour)
}

/// Returns the entities in the order that their program listed them, which is the drawing order.
pub fn listed(frame: &Frame) -> Vec<(&Entity, Point)> {
    let mut entities: Vec<_> = frame.entities().collect();
    entities.sort_by_key(|(entity, _)| Drawing::rank_of(entity));
    entities
}

/// Returns a seat's character. In a program's game with no `player`, it is the seat's first entity.
pub fn character(frame: &Frame, seat: Seat) -> Option<(&Entity, Point)> {
    let is_program = is_program(&frame.scene);
    let own = frame.entities().filter(|(it, _)| it.seat == Some(seat));
    own.filter(|(it, _)| is_program || it.kind == "player")
        .min_by_key(|(it, _)| (it.kind != "player", Drawing::rank_of(it)))
}

/// Returns whether a match ended because its program failed.
pub fn has_stopped(scene: &Scene) -> bool {
    let has_banner = scene.banner.as_ref().is_some_and(|banner| banner.title == STOPPED);
    is_program(scene) && scene.phase == Phase::Ended && has_banner
}

/// Returns a seat's score, from the HUD or else from a program's `scores`.
pub fn score(scene: &Scene, seat: Seat) -> Option<i64> {
    let listed = || scene.hud.shared.get(&score_name(seat.into()));
    scene.hud.for_seat(seat, "score").or_else(listed)?.number()
}

/// Returns a row for each seat that a program has given a score, with the best first.
pub fn score_rows(scene: &Scene) -> Vec<String> {
    let seats = scene.players.iter().zip(0..=Seat::MAX).filter(|(it, _)| !it.name.is_empty());
    let mut rows: Vec<_> =
        seats.filter_map(|(player, seat)| Some((&player.name, score(scene, seat)?))).collect();
    rows.sort_by_key(|(_, score)| Reverse(*score));
    rows.iter().map(|(name, score)| format!("{:<13.12}{score:>6}", name.as_str())).collect()
}

/// Writes a HUD's number. A program's may have a fraction.
pub fn number_text(scene: &Scene, value: &Value) -> Option<String> {
    match decimal(value).filter(|_| is_program(scene)) {
        // A fixed number of places keeps a running clock from jittering.
        Some(number) if number.abs() >= 10.0 => Some(format!("{number:.1}")),
        Some(number) => Some(format!("{number:.2}")),
        None => value.number().map(|number| number.to_string()),
    }
}

/// Lists the hashes of a program's sounds.
pub fn sound_hashes(scene: &Scene) -> impl Iterator<Item = &str> {
    hashes(scene, true)
}

/// Lists the hashes of a program's pictures.
pub fn picture_hashes(scene: &Scene) -> impl Iterator<Item = &str> {
    hashes(scene, false)
}

/// Lists the hashes of the program's pictures that a scene's tiles, entities and effects name.
pub fn pictures_in_use(scene: &Scene) -> impl Iterator<Item = &str> {
    let assets = &scene.replaced_sprites;
    let effects = assets.iter().map(|(key, _)| key).filter(|key| key.starts_with("fx."));
    let tiles = scene.stage.tiles.iter().map(|(_, name)| name);
    let names: BTreeSet<_> =
        scene.entities.iter().map(Entity::sprite).chain(tiles).chain(effects).collect();
    names.into_iter().filter_map(|name| find_picture(assets, name)).map(Name::as_str)
}

fn hashes(scene: &Scene, of_sounds: bool) -> impl Iterator<Item = &str> {
    let assets = if is_program(scene) { &scene.replaced_sprites[..] } else { &[] };
    let wanted = assets.iter().filter(move |(key, _)| key.ends_with(SOUND_EXTENSION) == of_sounds);
    wanted.map(|(_, hash)| hash.as_str())
}

/// Returns the title of a listed match's game, if that is a program's.
pub fn title<'a>(game: &str, pack: &'a str) -> Option<&'a str> {
    (game == GAME_ID).then_some(pack)
}

/// Returns the name under which a user's own bindings are saved. Each program's game has its own.
pub(crate) fn bindings_name(welcome: &Welcome) -> Name {
    match title(&welcome.game, &welcome.pack) {
        Some(title) => format!("{GAME_ID}/{title}").into(),
        None => welcome.game.as_str().into(),
    }
}

#[cfg(test)]
mod tests {
    use labcade_shared::scene::Rect;

    use super::*;

    fn entity(text: &str, drawing: Drawing) -> Entity {
        let plain = Entity::new(1, "thing", Rect::new(100, 0, 40, 10));
        Entity { text: text.into(), body: drawing.to_body(), ..plain }
    }

    fn appearance(entity: &Entity) -> Appearance<'_> {
        Appearance::of(&Scene::default(), entity, Point::of(entity))
    }

    #[test]
    fn an_entity_is_a_shape_or_text_or_else_its_kinds_sprite() {
        let red = Colour::parse("red");
        let coloured = Drawing { colour: red, ..Drawing::default() };
        let (bare, shape) = (entity("", Drawing::default()), entity("", coloured.clone()));
        let (text, both) =
            (entity("hi", coloured.clone()), Drawing { shape: Some(Shape::Ellipse), ..coloured });
        assert_eq!(appearance(&bare).figure, Figure::Sprite("thing"));
        assert_eq!(appearance(&shape).figure, Figure::Shape(Shape::Rect));
        assert_eq!((appearance(&text).figure, Some(appearance(&text).ink)), (Figure::Text, red));
        let both = entity("hi", both);
        assert_eq!((appearance(&both).fill, appearance(&both).ink.rgb()), (red, WHITE));
    }

    #[test]
    fn an_outline_alone_leaves_a_shape_hollow_and_colours_a_line() {
        let outline = Colour::parse("blue");
        let fill =
            |shape| appearance(&entity("", Drawing { shape, outline, ..Drawing::default() })).fill;
        assert_eq!([None, Some(Shape::Line)].map(fill), [None, outline]);
    }

    #[test]
    fn alignment_says_which_part_of_a_text_is_at_its_x() {
        let left =
            |align| appearance(&entity("hi", Drawing { align, ..Drawing::default() })).place.x;
        assert_eq!([None, Some(Align::Centre), Some(Align::Right)].map(left), [100.0, 80.0, 60.0]);
    }
}
