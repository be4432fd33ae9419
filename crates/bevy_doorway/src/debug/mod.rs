//! Draws what Doorway does, with gizmos.
//!
//! Add [`PortalDebugPlugin`], and switch it with the [`PortalGizmos`] group in `GizmoConfigStore`.

use bevy::{camera::primitives::Aabb, color::palettes::css, prelude::*};

use crate::{
    DoorwaySystems,
    backstage::proxy::PortalProxy,
    portal::{MapTransform, Portal, Portals},
    slice::Pieces,
    view::PortalViews,
};

/// Draws apertures, fronts, links, virtual cameras, view masks, half-way pieces and, with their
/// features, what bodies collide with and the ways of navigators. It is not among the default plugins.
#[derive(Default)]
pub struct PortalDebugPlugin;

impl Plugin for PortalDebugPlugin {
    fn build(&self, app: &mut App) {
        let is_enabled = |store: Res<GizmoConfigStore>| store.config::<PortalGizmos>().0.enabled;
        app.init_gizmo_group::<PortalGizmos>().add_systems(
            PostUpdate,
            (
                draw_portals,
                draw_views,
                draw_pieces,
                #[cfg(feature = "physics")]
                draw_bodies,
                #[cfg(feature = "navigation")]
                draw_ways,
            )
                .run_if(is_enabled)
                .after(DoorwaySystems::Views),
        );
    }
}

/// The gizmo group of [`PortalDebugPlugin`].
///
/// | Colour | Shows |
/// |---|---|
/// | Green, or red when closed | An aperture, with arrows for its front and up |
/// | Yellow | A link |
/// | Cyan | A view's camera, and its mask on the screen |
/// | Magenta | The bounds of each piece of a half-way mesh |
/// | Orange | What a half-way body or a character collides with in place of the wall |
/// | White | The way of a navigator |
#[derive(GizmoConfigGroup, Reflect, Default)]
pub struct PortalGizmos;

/// Lines stand this many metres in front of a portal, clear of its wall.
const CLEAR: f32 = 0.01;

fn draw_portals(
    mut gizmos: Gizmos<PortalGizmos>,
    portals: Res<Portals>,
    all: Query<Entity, With<Portal>>,
) {
    for (portal, opening) in
        all.iter().filter_map(|portal| Some((portal, portals.opening(portal)?)))
    {
        let passage = portals.get(portal);
        let colour = if passage.is_some() { css::LIME } else { css::RED };
        let (lift, length) = (opening.normal() * CLEAR, opening.size().min_element() / 3.0);
        let centre = opening.centre() + lift;
        gizmos.lineloop(opening.corners().map(|corner| corner + lift), colour);
        gizmos.arrow(centre, centre + opening.normal() * length, colour);
        gizmos.arrow(centre, centre + opening.rotation() * Vec3::Y * length, colour);
        if let Some(passage) = passage.filter(|passage| passage.exit != portal) {
            gizmos.line(centre, passage.exit_opening().centre(), css::YELLOW);
        }
    }
}

fn draw_views(
    mut gizmos: Gizmos<PortalGizmos>,
    cameras: Query<(&Camera, &GlobalTransform, &PortalViews), Without<PortalProxy>>,
) {
    for (camera, pose, views) in &cameras {
        for view in &views.tree().views {
            let on_screen = view.sighting.region.corners().iter().map(|corner| corner.as_vec2());
            gizmos.lineloop(
                on_screen.filter_map(|corner| camera.ndc_to_world(pose, corner.extend(0.9))),
                css::AQUA,
            );
            // Behind the view's camera, so that the view itself does not show it.
            let cone = Cone::new(0.15, 0.3);
            let behind = GlobalTransform::from(view.world_from_view)
                * Transform::from_xyz(0.0, 0.0, 0.15)
                    .with_rotation(Quat::from_rotation_arc(Vec3::Y, Vec3::Z));
            gizmos.primitive_3d(&cone, behind.to_isometry(), css::AQUA).resolution(4);
        }
    }
}

fn draw_pieces(
    mut gizmos: Gizmos<PortalGizmos>,
    pieces: Res<Pieces>,
    meshes: Query<(&Aabb, &GlobalTransform)>,
) {
    for (piece, (bounds, pose)) in
        pieces.iter().filter_map(|piece| Some((piece, meshes.get(piece.original).ok()?)))
    {
        let unit = Transform::from_translation(bounds.center.into())
            .with_scale((bounds.half_extents * 2.0).into());
        gizmos.cube(piece.mapping.global_transform(*pose * unit), css::MAGENTA);
    }
}

#[cfg(feature = "physics")]
fn draw_bodies(
    mut gizmos: Gizmos<PortalGizmos>,
    stand_ins: Option<Res<crate::physics::WallStandIns>>,
) {
    for (collider, pose) in stand_ins.iter().flat_map(|stand_ins| stand_ins.iter()) {
        let bounds = collider.shape_scaled().compute_local_aabb();
        let unit = Transform::from_translation(bounds.center()).with_scale(bounds.extents());
        gizmos.cube(Transform::from_isometry(pose) * unit, css::ORANGE);
    }
}

#[cfg(feature = "navigation")]
fn draw_ways(
    mut gizmos: Gizmos<PortalGizmos>,
    navigators: Query<(&crate::navigation::Navigator, &GlobalTransform)>,
) {
    use doorway_core::StepKind;
    for (way, pose) in
        navigators.iter().filter_map(|(navigator, pose)| Some((navigator.way()?, pose)))
    {
        let mut from = Some(pose.translation().with_y(way.next_step().point.y));
        for step in way.steps() {
            from.inspect(|&from| {
                gizmos.line(from + Vec3::Y * CLEAR, step.point + Vec3::Y * CLEAR, css::WHITE)
            });
            from = match step.kind {
                StepKind::Gate { mapping, .. } => Some(mapping.point(step.point)),
                StepKind::Drop(_) => None,
                _ => Some(step.point),
            };
        }
    }
}
