//! A picture of where the bot has been: the first two tracked values, over what the game showed there.

use std::collections::BTreeSet;

use glam::{DAffine2, DVec2};

use super::{BotError, expressions::Tracked, search::Search};
use crate::{
    core::{
        collide::Aabb,
        raster::{Bitmap, Color, Painter},
    },
    script::FrameOptions,
};

const MAX_POINTS: usize = 1 << 20;
const MAX_VIEWS: usize = 200;
/// In pixels.
const MAX_SIDE: f64 = 4096.0;
const VISITED: Color = Color(0xffff_4fd8);

/// Visited points are rounded to this fraction of a unit.
const SUBPIXELS: f64 = 16.0;

/// The points that have been visited, in subpixels.
#[derive(Default)]
pub struct Visits(BTreeSet<[i64; 2]>);

fn point_of(values: &[Tracked]) -> Option<DVec2> {
    let [Tracked::Number(x), Tracked::Number(y), ..] = *values else { return None };
    Some(DVec2::new(x, y)).filter(|point| point.abs().cmplt(DVec2::splat(1e12)).all())
}

impl Visits {
    pub fn note(&mut self, values: &[Tracked]) {
        if self.0.len() < MAX_POINTS
            && let Some(point) = point_of(values)
        {
            self.0.insert((point * SUBPIXELS).round().to_array().map(|at| at as i64));
        }
    }
}

/// The screen in one state, and its camera.
pub struct View(Bitmap, DAffine2);

/// Goes back to enough states for each that is in the archive to be on one of their screens.
pub fn views_of(search: &mut Search) -> Result<Vec<View>, BotError> {
    let trajectories =
        search.archive.trajectories().filter_map(|(values, trajectory)| Some((point_of(values)?, trajectory.clone())));
    let mut trajectories: Vec<_> = trajectories.collect();
    let mut views: Vec<View> = Vec::new();
    trajectories.sort_by(|(a, _), (b, _)| a.x.total_cmp(&b.x));
    let mut tries = 0;
    for (point, trajectory) in trajectories {
        let shows = |View(screen, camera): &View| {
            screen.whole().to_aabb().contains(&Aabb::point(camera.transform_point2(point)))
        };
        if views.iter().any(shows) || tries == MAX_VIEWS {
            continue;
        }
        tries += 1;
        search.go_to(&trajectory)?;
        search.runner.set_frame_options(FrameOptions::default());
        search.runner.step(&[])?;
        search.runner.set_frame_options(FrameOptions { skip_render: true, ..FrameOptions::default() });
        let game = &search.runner.game;
        let view = View(game.with_screen(Bitmap::clone), game.inspector().camera());
        // Only screens that differ by a shift can be joined.
        let fits = views.first().is_none_or(|first| first.1.matrix2 == view.1.matrix2);
        if fits && game.fault().is_none() && views.iter().all(|other| other.1 != view.1) {
            views.push(view);
        }
    }
    Ok(views)
}

pub fn draw(views: &[View], visits: &Visits) -> Result<Bitmap, BotError> {
    let View(_, camera) = views.first().ok_or(BotError::NoMap)?;
    let area_of =
        |View(screen, own): &View| screen.whole().to_aabb().moved((camera.translation - own.translation).round());
    let whole = views.iter().map(area_of).fold(Aabb::EMPTY, |whole, area| whole.union(&area));
    let near = area_of(&views[0]).grown(MAX_SIDE);
    let corner = whole.shared(&near).min;
    let size = whole.shared(&near).size().min(DVec2::splat(2.0 * MAX_SIDE));
    let mut chart = Bitmap::new(size.x as usize, size.y as usize, 0xff00_0000);
    for view in views.iter().rev() {
        let [left, top] = (area_of(view).min - corner).to_array().map(|at| at as isize);
        let rows = (top..).zip(view.0.rows(view.0.whole())).filter(|(y, _)| (0..chart.height as isize).contains(y));
        for (y, row) in rows {
            let pixels = (left..).zip(row).filter(|(x, _)| (0..chart.width as isize).contains(x));
            for (x, &pixel) in pixels {
                chart.pixels[y as usize * chart.width + x as usize] = pixel;
            }
        }
    }
    Painter::plain(&mut chart, |painter| {
        painter.rect(&Aabb { min: DVec2::ZERO, max: size }, Color::BLACK.with_alpha(0.3), None);
        for point in &visits.0 {
            let point = camera.transform_point2(DVec2::from(point.map(|at| at as f64)) / SUBPIXELS);
            painter.pixel(point - corner, VISITED.with_alpha(0.5));
        }
    });
    Ok(chart)
}
