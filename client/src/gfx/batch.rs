//! Gathers quads, and draws them with a shader that keeps pixel art crisp at any scale.

use std::rc::Rc;

use macroquad::{
    miniquad::{BlendFactor, BlendState, BlendValue, Equation, window},
    prelude::*,
};

/// This many quads fit in one of macroquad's draw calls, which hold 5,000 indices.
const MAX_QUADS: usize = 800;

const VERTEX: &str = "#version 100
attribute vec3 position;
attribute vec2 texcoord;
attribute vec4 color0;
attribute vec4 normal;
varying vec2 texel;
varying vec4 sizes;
varying lowp vec4 tint;
uniform mat4 Model;
uniform mat4 Projection;
void main() {
    gl_Position = Projection * Model * vec4(position, 1);
    texel = texcoord;
    sizes = normal;
    tint = vec4(color0.rgb / 255.0, 1) * color0.a / 255.0;
}";

/// This shader blends two texels only within the one screen pixel that their seam crosses. At a
/// whole scale that is nearest-neighbour sampling. At any other, texels stay even and do not
/// shimmer.
const FRAGMENT: &str = "#version 100
#ifdef GL_FRAGMENT_PRECISION_HIGH
precision highp float;
#else
precision mediump float;
#endif
varying vec2 texel;
varying vec4 sizes;
varying lowp vec4 tint;
uniform sampler2D Texture;
void main() {
    vec2 seam = floor(texel + 0.5);
    vec2 sharp = seam + clamp((texel - seam) * sizes.zw, -0.5, 0.5);
    gl_FragColor = tint * texture2D(Texture, sharp * sizes.xy);
}";

/// A texture whose colours are multiplied by their alpha.
struct Sheet {
    texture: Texture2D,
    /// The share of the texture's width and height that one texel takes.
    texel_size: Vec2,
}

/// A rectangle of a texture.
#[derive(Clone)]
pub struct Region {
    sheet: Rc<Sheet>,
    pub texels: Rect,
}

impl Region {
    /// Uploads pixels as a new texture, and returns all of it.
    pub fn upload(width: usize, rgba: &[u8]) -> Self {
        let height = rgba.len() / 4 / width.max(1);
        let texture = Texture2D::from_rgba8(width as u16, height as u16, rgba);
        texture.set_filter(FilterMode::Linear);
        let size = vec2(width as f32, height as f32);
        let sheet = Rc::new(Sheet { texture, texel_size: size.recip() });
        Self { sheet, texels: Rect::new(0.0, 0.0, size.x, size.y) }
    }

    /// Returns another rectangle of the same texture.
    pub fn part(&self, corner: Vec2, size: Vec2) -> Self {
        Self { texels: Rect::new(corner.x, corner.y, size.x, size.y), ..self.clone() }
    }
}

pub struct Batch {
    mesh: Mesh,
    /// The sheet that the mesh's quads are from.
    sheet: Option<Rc<Sheet>>,
    /// The indices of a full mesh, which are the same for any quads.
    all_indices: Vec<u16>,
    material: Material,
    points_per_pixel: f32,
}

impl Batch {
    pub fn new() -> Self {
        let behind = BlendFactor::OneMinusValue(BlendValue::SourceAlpha);
        let color_blend = Some(BlendState::new(Equation::Add, BlendFactor::One, behind));
        let pipeline_params = PipelineParams { color_blend, ..PipelineParams::default() };
        let material = load_material(
            ShaderSource::Glsl { vertex: VERTEX, fragment: FRAGMENT },
            MaterialParams { pipeline_params, ..MaterialParams::default() },
        );
        Self {
            mesh: Mesh { vertices: Vec::new(), indices: Vec::new(), texture: None },
            sheet: None,
            all_indices: (0..MAX_QUADS as u16)
                .flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|corner| 4 * quad + corner))
                .collect(),
            material: material.expect("the shader is plain GLSL 1.00"),
            points_per_pixel: 1.0,
        }
    }

    /// Adds a quad. Its corners are in device pixels, clockwise from the top left.
    #[inline]
    pub fn push(&mut self, region: &Region, texels: Rect, corners: [Vec2; 4], tint: Color) {
        let is_same = self.sheet.as_ref().is_some_and(|sheet| Rc::ptr_eq(sheet, &region.sheet));
        if !is_same || self.mesh.vertices.len() >= 4 * MAX_QUADS {
            self.start(region);
        }
        let zoom = ((corners[2] - corners[0]) / texels.size()).abs().max(Vec2::ONE);
        let (normal, color) = (Vec4::from((region.sheet.texel_size, zoom)), tint.into());
        let uvs = super::painter::corners(texels);
        let vertex = |corner: usize| {
            let position = (corners[corner] * self.points_per_pixel).extend(0.0);
            Vertex { position, uv: uvs[corner], color, normal }
        };
        self.mesh.vertices.extend([vertex(0), vertex(1), vertex(2), vertex(3)]);
    }

    #[cold]
    fn start(&mut self, region: &Region) {
        self.flush();
        self.sheet = Some(region.sheet.clone());
        self.points_per_pixel = window::dpi_scale().recip();
    }

    pub fn flush(&mut self) {
        if let Some(sheet) = self.sheet.take() {
            let indices = &self.all_indices[..self.mesh.vertices.len() / 4 * 6];
            indices.clone_into(&mut self.mesh.indices);
            self.mesh.texture = Some(sheet.texture.clone());
            gl_use_material(&self.material);
            draw_mesh(&self.mesh);
            gl_use_default_material();
        }
        self.mesh.vertices.clear();
        self.mesh.texture = None;
    }
}
