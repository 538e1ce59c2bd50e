//! Keeps a program's pictures at the size that a terminal can use.

use std::collections::{BTreeMap, BTreeSet};

use labcade_art::{Picture, Style};
use labcade_client_core::{Point, Viewer, program::picture_hashes};
use labcade_shared::{
    Name,
    program::{find_picture, is_program},
    scene::Scene,
};

/// The most pixels along a thumbnail's side.
const SIDE: usize = 64;
/// A pixel of the screen is the mean of this many samples each way.
const SAMPLES: usize = 4;

/// The first frame of a picture, made small.
pub struct Thumbnail {
    width: usize,
    pixels: Vec<[u8; 4]>,
    /// How a text sprite asks to be shown.
    pub style: Option<Style>,
}

impl Thumbnail {
    fn new(picture: Picture) -> Option<Self> {
        let (across, down) = (picture.width as usize, picture.height as usize);
        let (width, height) = (across.min(SIDE), down.min(SIDE));
        let frame = picture.frames.first()?.as_chunks::<4>().0;
        let pixel = |at: usize| {
            frame.get(at / width * down / height * across + at % width * across / width).copied()
        };
        let pixels = (0..width * height).map(pixel).collect::<Option<Vec<_>>>()?;
        (!pixels.is_empty()).then_some(Self { width, pixels, style: picture.style })
    }

    /// Returns the mean colour around a point, if the picture were `size` pixels wide and high. The
    /// point is given as shares of the width and height.
    pub fn colour_at(&self, at: Point, size: Point) -> [u8; 4] {
        let index = |share: f32, pixels: f32, sample: usize, length: usize| {
            let offset = ((sample as f32 + 0.5) / SAMPLES as f32 - 0.5) / pixels;
            (((share + offset) * length as f32) as usize).min(length - 1)
        };
        let (mut sums, mut weight) = ([0; 3], 0);
        for sample in 0..SAMPLES * SAMPLES {
            let column = index(at.x, size.x, sample % SAMPLES, self.width);
            let row = index(at.y, size.y, sample / SAMPLES, self.pixels.len() / self.width);
            let [colour @ .., opacity] = self.pixels[row * self.width + column].map(usize::from);
            sums.iter_mut().zip(colour).for_each(|(sum, part)| *sum += part * opacity);
            weight += opacity;
        }
        let [red, green, blue] = sums.map(|sum| (sum / weight.max(1)) as u8);
        // A small figure covers few pixels whole, and would fade into its ground.
        [red, green, blue, (2 * weight / (SAMPLES * SAMPLES)).min(255) as u8]
    }
}

/// The thumbnails of the program whose game is on screen, by hash.
#[derive(Default)]
pub struct Thumbnails(BTreeMap<Name, Thumbnail>);

impl Thumbnails {
    /// Fetches a program's pictures. A pack's are of no use here.
    pub fn update(&mut self, viewer: &mut Viewer) {
        let Some(scene) = viewer.frame().map(|it| &it.scene).filter(|it| is_program(it)) else {
            return;
        };
        let listed: BTreeSet<&str> = picture_hashes(scene).collect();
        self.0.retain(|hash, _| listed.contains(hash.as_str()));
        let small = |(hash, bytes): (Name, Vec<u8>)| {
            Some((hash, Thumbnail::new(Picture::decode(&bytes).ok()?)?))
        };
        self.0.extend(viewer.take_pictures().into_iter().filter_map(small));
    }

    pub fn find(&self, scene: &Scene, name: &str) -> Option<&Thumbnail> {
        self.0.get(find_picture(&scene.replaced_sprites, name)?)
    }
}
