//! Defines the frame, which is what a front end draws.

use crate::{
    Seat,
    scene::{Camera, Entity, Event, Rect, SUBPIXELS, Scene},
};

/// A scene with its entities between two ticks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// The scene of the tick to draw.
    pub scene: Scene,
    /// Where to draw the top left corner of each of the scene's entities.
    pub places: Vec<Point>,
    /// Whose camera and HUD to use.
    pub seat: Seat,
    /// The part of the world that the seat's camera shows.
    pub view: Area,
    /// The scene's tick, plus the fraction of the next tick that has passed.
    pub time: f64,
    /// What has happened since the last frame.
    pub events: Vec<Event>,
    /// The boxes to outline, which show where the server last put the players.
    pub outlines: Vec<Area>,
}

impl Frame {
    /// Creates a frame with everything exactly where the scene has it.
    pub fn exact(scene: Scene, seat: Seat) -> Self {
        Self {
            places: scene.entities.iter().map(Point::of).collect(),
            seat,
            view: match camera(&scene, seat) {
                Some(Camera::Window { x, y, w, h }) => {
                    Area::at(Point::from_subpixels(x.at, y.at), w, h)
                }
                _ => scene.view(seat).into(),
            },
            time: scene.tick.into(),
            events: Vec::new(),
            outlines: Vec::new(),
            scene,
        }
    }

    /// Returns each entity with its place.
    pub fn entities(&self) -> impl DoubleEndedIterator<Item = (&Entity, Point)> + Clone {
        self.scene.entities.iter().zip(self.places.iter().copied())
    }
}

/// Returns the camera that a seat looks through.
pub(super) fn camera(scene: &Scene, seat: Seat) -> Option<Camera> {
    scene.views.get(usize::from(seat)).or(scene.views.first()).copied()
}

/// A place or a distance in world pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    /// The distance to the right.
    pub x: f32,
    /// The distance downward.
    pub y: f32,
}

impl Point {
    /// Converts from the rules' fixed-point units.
    pub fn from_subpixels(x: i32, y: i32) -> Self {
        let pixels = |at: i32| (f64::from(at) / f64::from(SUBPIXELS)) as f32;
        Self { x: pixels(x), y: pixels(y) }
    }

    /// Returns an entity's top left corner.
    pub fn of(entity: &Entity) -> Self {
        Self::from_subpixels(entity.x.at, entity.y.at)
    }

    /// Returns how far an entity has gone from one state to another, by the shorter way round.
    pub fn travel(from: &Entity, to: &Entity) -> Self {
        Self::from_subpixels(from.x.distance_to(to.x.at), from.y.distance_to(to.y.at))
    }

    /// Returns the distance from the origin.
    pub fn length(self) -> f32 {
        self.x.hypot(self.y)
    }

    /// Returns this point plus a multiple of another.
    #[must_use]
    pub fn plus(self, other: Self, times: f32) -> Self {
        Self { x: self.x + other.x * times, y: self.y + other.y * times }
    }
}

/// A rectangle in world pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Area {
    /// The left edge.
    pub x: f32,
    /// The top edge.
    pub y: f32,
    /// The width.
    pub w: f32,
    /// The height.
    pub h: f32,
}

impl Area {
    /// Creates an area from its top left corner and size.
    pub fn at(corner: Point, w: i32, h: i32) -> Self {
        Self { x: corner.x, y: corner.y, w: w as f32, h: h as f32 }
    }

    /// Moves the area by a multiple of a distance.
    pub fn shift(&mut self, by: Point, times: f32) {
        self.x += by.x * times;
        self.y += by.y * times;
    }
}

impl From<Rect> for Area {
    fn from(rect: Rect) -> Self {
        Self::at(Point { x: rect.x as f32, y: rect.y as f32 }, rect.w, rect.h)
    }
}
