//! The drawing state of one game: the screen, the target, the transform stack and the camera.

use std::{
    cell::{Ref, RefCell},
    rc::Rc,
};

use glam::{DAffine2, DVec2};

use super::{
    Bitmap, Blend, Color, Image, Level, Painter, Region, Texture,
    draw_list::DrawList,
    painter::{Scratch, Surface},
    pen::Pen,
    stencil::StencilUse,
};
use crate::core::{
    collide::{Aabb, narrow::push_inside},
    util::threads::Threads,
};

pub struct Camera {
    pub position: DVec2,
    /// Above zero.
    pub zoom: f64,
    pub angle: f64,
    pub bounds: Option<Aabb>,
    /// In screen pixels.
    pub shake: DVec2,
    /// The part of the target to centre in and clip to.
    pub view: Option<Aabb>,
}

/// A clip of the screen, and the camera that was drawn through there, as in a split screen.
#[derive(Clone, Copy)]
pub struct Viewport {
    pub area: Aabb,
    pub camera: DAffine2,
}

const MAX_VIEWPORTS: usize = 16;

pub struct Graphics {
    screen: Image,
    target: Image,
    pub pen: Pen,
    pub stack: Vec<DAffine2>,
    /// World to screen, by the last camera that was given a position.
    pub camera: DAffine2,
    /// From the next frame on, nothing is painted on the screen. Canvases are painted as ever.
    pub skips_screen: bool,
    clip: Option<Aabb>,
    /// The camera's own clip.
    camera_view: Option<Aabb>,
    saved_view: Option<(DAffine2, Blend, [Option<Aabb>; 2])>,
    viewports: Vec<Viewport>,
    /// Whether anything has been drawn with the present camera, clip and target.
    has_painted: bool,
    scratch: Scratch,
    /// What has yet to be painted on the screen. Reading the screen paints it.
    draw_list: RefCell<Option<DrawList>>,
}

/// The clone paints on the same screen.
impl Clone for Graphics {
    fn clone(&self) -> Graphics {
        self.flush();
        let Region { right: width, bottom: height, .. } = self.screen.region;
        let draw_list = DrawList::for_screen(width, height, self.pen.level, self.pen.threads).into();
        let mut scratch = Scratch::default();
        scratch.stencil.clone_from(&self.scratch.stencil);
        let screen = self.screen.clone();
        let target = self.target.clone();
        let stack = self.stack.clone();
        Graphics { screen, target, stack, scratch, draw_list, viewports: self.viewports.clone(), ..*self }
    }
}

impl Graphics {
    pub fn new(width: usize, height: usize, level: Level, threads: Threads) -> Graphics {
        let screen = Image::from(Texture::canvas(width, height));
        let pen = Pen { threads, ..Pen::new(screen.region, level) };
        let target = screen.clone();
        let camera = DAffine2::IDENTITY;
        let scratch = Scratch::default();
        let mut graphics = Graphics {
            screen,
            target,
            pen,
            stack: Vec::new(),
            camera,
            skips_screen: false,
            clip: None,
            camera_view: None,
            saved_view: None,
            viewports: Vec::new(),
            has_painted: false,
            scratch,
            draw_list: DrawList::for_screen(width, height, level, threads).into(),
        };
        graphics.begin_frame();
        graphics
    }

    /// Paints what has been recorded.
    pub fn flush(&self) {
        if let Some(list) = self.draw_list.borrow_mut().as_mut().filter(|list| !list.is_empty()) {
            list.flush(&mut self.screen.texture.bitmap.borrow_mut().as_band());
        }
    }

    pub fn screen(&self) -> Ref<'_, Bitmap> {
        self.flush();
        self.screen.texture.bitmap.borrow()
    }

    pub fn show(&mut self, picture: &Bitmap) {
        self.flush();
        if picture.whole() == self.screen.region {
            self.screen.texture.bitmap.borrow_mut().clone_from(picture);
        }
    }

    pub fn target(&self) -> &Image {
        self.flush();
        &self.target
    }

    pub fn is_target_screen(&self) -> bool {
        Rc::ptr_eq(&self.target.texture, &self.screen.texture)
    }

    /// Black, with every setting but `smooth` back at its default.
    pub fn begin_frame(&mut self) {
        self.stack.clear();
        self.pen.transform = DAffine2::IDENTITY;
        self.pen.blend = Blend::Normal;
        self.clip = None;
        self.camera_view = None;
        self.viewports.clear();
        self.pen.stencil = StencilUse::None;
        self.set_target(None);
        self.paint(|painter| painter.clear(Color::BLACK));
    }

    /// What both the clip and the camera's view leave.
    fn clipped_area(&self) -> Option<Aabb> {
        self.clip.into_iter().chain(self.camera_view).reduce(|clip, view| clip.shared(&view))
    }

    fn current_viewport(&self) -> Option<Viewport> {
        let area = self.clipped_area().filter(|_| self.has_painted && self.is_target_screen())?;
        Some(Viewport { area, camera: self.camera })
    }

    fn end_viewport(&mut self) {
        if let Some(viewport) = self.current_viewport().filter(|_| self.viewports.len() < MAX_VIEWPORTS) {
            self.viewports.push(viewport);
        }
        self.has_painted = false;
    }

    /// The clips that this frame has drawn in, each with its last camera. There are none unless the cameras differ.
    pub fn viewports(&self) -> Vec<Viewport> {
        let mut viewports: Vec<Viewport> = Vec::new();
        for viewport in self.viewports.iter().copied().chain(self.current_viewport()) {
            viewports.retain(|earlier| earlier.area != viewport.area);
            viewports.push(viewport);
        }
        if viewports.iter().all(|viewport| viewport.camera == self.camera) { Vec::new() } else { viewports }
    }

    /// Draws in the target's own pixels, with no clip and the normal blend, until `restore_view`.
    pub fn reset_view(&mut self) {
        self.saved_view = Some((self.pen.transform, self.pen.blend, [self.clip, self.camera_view]));
        self.pen.transform = DAffine2::IDENTITY;
        self.pen.blend = Blend::Normal;
        self.set_camera_view(None);
        self.set_clip(None);
    }

    pub fn restore_view(&mut self) {
        if let Some((transform, blend, [clip, camera_view])) = self.saved_view.take() {
            self.pen.transform = transform;
            self.pen.blend = blend;
            self.set_camera_view(camera_view);
            self.set_clip(clip);
        }
    }

    /// A whole canvas, or the screen.
    pub fn set_target(&mut self, canvas: Option<Image>) {
        // The list may read the canvas that is about to change.
        self.flush();
        self.end_viewport();
        self.target = canvas.unwrap_or_else(|| self.screen.clone());
        self.target.texture.snapshot_cache.invalidate();
        self.set_clip(self.clip);
    }

    /// Limits drawing to an area of the target's pixels.
    pub fn set_clip(&mut self, area: Option<Aabb>) {
        self.end_viewport();
        self.clip = area;
        self.pen.clip = self.clipped_area().map_or(self.target.region, |area| self.target.region.covered_by(&area));
        if self.pen.stencil == StencilUse::Limit {
            self.pen.clip = self.pen.clip.shared(&self.scratch.stencil.bounds);
        }
        if self.skips_screen && self.is_target_screen() {
            self.pen.clip = Region::default();
        }
    }

    /// Limits drawing to the pixels that `draw` would fill with no clip and no smoothing, grown by a margin.
    pub fn set_mask<R>(&mut self, margin: f64, draw: impl FnOnce(&mut Painter) -> R) -> R {
        /// In pixels.
        const MAX_MARGIN: f64 = 4096.0;
        let margin = (margin * self.pen.zoom() + 1e-9).min(MAX_MARGIN);
        let border = margin as usize;
        let whole = self.target.region;
        let clip = Region { right: whole.right + 2 * border, bottom: whole.bottom + 2 * border, ..whole };
        let transform = DAffine2::from_translation(DVec2::splat(border as f64)) * self.pen.transform;
        let pen = Pen { transform, clip, smooth: false, stencil: StencilUse::Trace, ..self.pen };
        let mut empty_bitmap = Bitmap { width: clip.right, height: clip.bottom, pixels: Vec::new() };
        let target = empty_bitmap.as_band().into();
        self.scratch.stencil.clear();
        let outcome = draw(&mut Painter { target, pen: &pen, scratch: &mut self.scratch });
        self.scratch.stencil.finish(margin, border, whole);
        self.pen.stencil = StencilUse::Limit;
        self.set_clip(self.clip);
        outcome
    }

    pub fn lift_mask(&mut self) {
        self.pen.stencil = StencilUse::None;
        self.set_clip(self.clip);
    }

    #[inline(always)]
    pub fn paint<R>(&mut self, draw: impl FnOnce(&mut Painter) -> R) -> R {
        self.has_painted = true;
        let is_screen = self.is_target_screen();
        let mut bitmap = self.target.texture.bitmap.borrow_mut();
        let target = Surface::new(bitmap.as_band(), self.draw_list.get_mut().as_mut().filter(|_| is_screen));
        draw(&mut Painter { target, pen: &self.pen, scratch: &mut self.scratch })
    }

    /// A copy of the image if it shares the target's pixels, so that it is read as it was before the drawing.
    #[inline]
    pub fn copy_if_target(&self, image: &Image) -> Option<Image> {
        Rc::ptr_eq(&image.texture, &self.target.texture).then(|| image.detached())
    }

    /// Returns false, changing nothing, if the result would not be finite.
    pub fn set_transform(&mut self, transform: DAffine2) -> bool {
        let is_finite = transform.to_cols_array().iter().all(|number| number.abs() < 1e150);
        if is_finite {
            self.pen.transform = transform;
        }
        is_finite
    }

    fn set_camera_view(&mut self, view: Option<Aabb>) {
        if view != self.camera_view {
            self.end_viewport();
            self.camera_view = view;
            self.set_clip(self.clip);
        }
    }

    /// Goes back to the target's own pixels.
    pub fn remove_camera(&mut self) {
        self.pen.transform = DAffine2::IDENTITY;
        self.set_camera_view(None);
    }

    pub fn set_camera(&mut self, camera: &Camera) -> bool {
        let area = camera.view.unwrap_or(self.target.region.to_aabb());
        let half = area.size() / 2.0;
        let turn = DAffine2::from_scale_angle_translation(DVec2::splat(camera.zoom), -camera.angle, DVec2::ZERO);
        let reach =
            Aabb::around(Aabb { min: -half, max: half }.corners().map(|at| turn.inverse().transform_point2(at)));
        let push = camera.bounds.map_or(DVec2::ZERO, |bounds| push_inside(&reach.moved(camera.position), &bounds));
        let view =
            DAffine2::from_translation(area.min + half) * turn * DAffine2::from_translation(-camera.position - push);
        let is_finite = self.set_transform(DAffine2::from_translation(camera.shake) * view);
        if is_finite {
            self.end_viewport();
            self.camera = view;
            self.set_camera_view(camera.view);
        }
        is_finite
    }
}
