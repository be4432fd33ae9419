//! The flat polygons that confine each view to its aperture.
//!
//! Depth is reversed, so 1 blocks all drawing and 0 allows all.

use std::ops::Range;

use bevy::{
    ecs::entity::EntityHashMap,
    math::{DVec2, DVec3},
    prelude::*,
    render::{
        camera::TemporalJitter,
        render_resource::{BufferUsages, RawBufferVec},
        renderer::{RenderDevice, RenderQueue},
        view::ExtractedView,
    },
};
use bytemuck::{Pod, Zeroable};
use doorway_core::{Region, Sighting, View};

use super::{
    Plans,
    echo::{Echo, Histories},
    screen::Screen,
};

const BLOCKED: f64 = 1.0;
const OPEN: f64 = 0.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Vertex {
    position: [f32; 3],
    /// An echo's place in the history, or the terms of a true depth.
    data: [f32; 3],
    echo_bounds: [f32; 4],
}

#[derive(Resource)]
pub(super) struct Masks {
    pub vertices: RawBufferVec<Vertex>,
    /// For each root and each pool camera.
    pub of_camera: EntityHashMap<Mask>,
}

impl Default for Masks {
    fn default() -> Self {
        Self { vertices: RawBufferVec::new(BufferUsages::VERTEX), of_camera: default() }
    }
}

/// What one camera draws ahead of its meshes.
pub(super) struct Mask {
    pub root: Entity,
    /// The pixels that it may touch.
    pub scissor: URect,
    /// Blocks the scissor, opens the aperture, and blocks again what nearer views cover.
    pub opening: Range<u32>,
    /// Gives each child's aperture its depth, so that only nearer meshes overdraw the child.
    pub seals: Range<u32>,
    /// Seals and fills the apertures that have no view.
    pub echoes: Range<u32>,
    /// Its own region, with the way from its stored depths to true ones.
    pub region: Range<u32>,
}

impl Mask {
    pub fn has_children(&self) -> bool {
        !self.seals.is_empty() || !self.echoes.is_empty()
    }
}

pub(super) fn prepare_masks(
    mut masks: ResMut<Masks>,
    plans: Res<Plans>,
    mut histories: ResMut<Histories>,
    roots: Query<(&ExtractedView, Option<&TemporalJitter>)>,
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
) {
    let Masks { vertices, of_camera } = &mut *masks;
    vertices.clear();
    of_camera.clear();
    for (&root, plan) in plans.iter() {
        let Ok((root_view, jitter)) = roots.get(root) else { continue };
        let tree = &*plan.tree;
        let screen = Screen::new(root_view, jitter);
        let history = histories.get(&root);
        let views = (0..).map(Some).zip(plan.cameras.iter().copied());

        for (index, camera) in views.chain([(None, root)]) {
            let view = index.map(|index| &tree.views[index]);
            let mut painter = Painter { start: vertices.len() as u32, vertices, screen: &screen };
            if let Some(view) = view {
                painter.block_screen();
                painter.fill(&view.sighting.region, |_| OPEN, &Echo::NONE);
                tree.covers(&view.sighting)
                    .for_each(|cover| painter.fill(&cover, |_| BLOCKED, &Echo::NONE));
            }
            let opening = painter.take_range();
            let children = tree.views.iter().map(|child| &child.sighting);
            children
                .filter(|child| child.parent == index)
                .for_each(|child| painter.seal(child, &Echo::NONE));
            let seals = painter.take_range();

            let scissor =
                view.map_or(screen.viewport, |view| screen.pixels_round(&view.sighting.region));
            for leftover in tree.leftovers.iter().filter(|leftover| leftover.parent == index) {
                painter.seal(
                    leftover,
                    &history.map_or(Echo::NONE, |history| history.echo(leftover, scissor)),
                );
            }
            let echoes = painter.take_range();
            painter.measure(view);
            let region = painter.take_range();
            of_camera.insert(camera, Mask { root, scissor, opening, seals, echoes, region });
        }
        if let Some(history) = histories.get_mut(&root) {
            history.remember(plan.tree.clone(), screen);
        }
    }
    vertices.write_buffer(&device, &queue);
}

struct Painter<'a> {
    vertices: &'a mut RawBufferVec<Vertex>,
    screen: &'a Screen,
    start: u32,
}

impl Painter<'_> {
    fn block_screen(&mut self) {
        for [x, y] in [[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]] {
            self.vertices.push(Vertex { position: [x, y, BLOCKED as f32], ..Vertex::zeroed() });
        }
    }

    fn seal(&mut self, sighting: &Sighting<Entity>, echo: &Echo) {
        self.fill(&sighting.region, |corner| sighting.seal.at(corner).clamp(OPEN, BLOCKED), echo);
    }

    fn measure(&mut self, view: Option<&View<Entity>>) {
        let true_depth =
            |corner, stored| view.map_or(stored, |view| view.true_depth(corner, stored));
        let data = |corner| {
            DVec3::new(
                true_depth(corner, 0.0),
                true_depth(corner, 1.0) - true_depth(corner, 0.0),
                0.0,
            )
        };
        self.triangulate(
            view.map_or(&Region::screen(), |view| &view.sighting.region),
            |_| OPEN,
            data,
            Vec4::ZERO,
        );
    }

    fn fill(&mut self, region: &Region, depth: impl Fn(DVec2) -> f64, echo: &Echo) {
        self.triangulate(
            region,
            depth,
            |corner| echo.pixel_from_screen * corner.extend(1.0),
            echo.bounds,
        );
    }

    /// An opening and its seal get the very same vertices, and so cover the very same samples.
    fn triangulate(
        &mut self,
        region: &Region,
        depth: impl Fn(DVec2) -> f64,
        data: impl Fn(DVec2) -> DVec3,
        bounds: Vec4,
    ) {
        let vertex = |corner: DVec2| {
            // A region that ends at the edge of the screen still does so after the jitter.
            let at_edge = corner.abs().cmpge(DVec2::splat(1.0 - 1e-9));
            let shown = DVec2::select(at_edge, corner, corner + self.screen.jitter);
            Vertex {
                position: shown.extend(depth(shown - self.screen.jitter)).as_vec3().into(),
                data: data(corner).as_vec3().into(),
                echo_bounds: bounds.into(),
            }
        };
        let [first, rest @ ..] = region.corners() else { return };
        for pair in rest.windows(2) {
            self.vertices.extend([*first, pair[0], pair[1]].map(vertex));
        }
    }

    fn take_range(&mut self) -> Range<u32> {
        let end = self.vertices.len() as u32;
        std::mem::replace(&mut self.start, end)..end
    }
}
