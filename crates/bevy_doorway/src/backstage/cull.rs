//! Finds what a proxy camera or light can see. Bevy would look at every entity for each.

use bevy::{
    camera::{
        primitives::{Frustum, Sphere},
        visibility::{
            NoCpuCulling, RenderLayers, SetViewVisibility, VisibilityClass, VisibilityRange,
            VisibleEntityRanges,
        },
    },
    ecs::system::SystemParam,
    light::NotShadowCaster,
    math::primitives::{HalfSpace, ViewFrustum},
    prelude::*,
};

use super::{
    proxy::PortalProxy,
    scenery::{Extent, ExtentItem, Scenery},
};

#[derive(SystemParam)]
pub(crate) struct Culler<'w, 's> {
    scenery: Res<'w, Scenery>,
    proxies:
        Query<'w, 's, (Entity, Option<&'static Hull>), (With<PortalProxy>, With<VisibilityClass>)>,
    entities: Query<
        'w,
        's,
        (
            Extent,
            &'static VisibilityClass,
            &'static InheritedVisibility,
            &'static mut ViewVisibility,
            Option<&'static RenderLayers>,
            (Has<VisibilityRange>, Has<Mesh3d>, Has<NotShadowCaster>),
        ),
        Without<NoCpuCulling>,
    >,
    ranges: Option<Res<'w, VisibleEntityRanges>>,
}

/// Points round a proxy, in the world, where a sphere would be far too loose.
#[derive(Component)]
pub(crate) struct Hull(pub smallvec::SmallVec<[Vec3; 12]>);

pub(crate) struct Viewer<'a> {
    pub frustum: Frustum,
    pub layers: Option<&'a RenderLayers>,
    /// The camera whose distance decides on visibility ranges.
    pub ranged_from: Option<Entity>,
    pub sees_only_shadow_casters: bool,
}

/// A frustum with up to six sides.
pub(crate) fn frustum(planes: impl IntoIterator<Item = Vec4>) -> Frustum {
    let mut half_spaces = [HalfSpace::new(Vec3::X.extend(f32::INFINITY)); 6];
    half_spaces.iter_mut().zip(planes).for_each(|(side, plane)| *side = HalfSpace::new(plane));
    Frustum(ViewFrustum { half_spaces })
}

impl Culler<'_, '_> {
    /// Marks all that a viewer sees as visible, and hands each over.
    pub fn cull(&mut self, viewer: &Viewer, mut each: impl FnMut(&ExtentItem, &VisibilityClass)) {
        let is_inside = |bounds: &Sphere| viewer.frustum.intersects_sphere(bounds, true);
        let is_hull_inside = |hull: &Hull| {
            viewer.frustum.half_spaces.iter().all(|side| {
                hull.0.iter().any(|point| side.normal_d().dot(point.extend(1.0)) >= 0.0)
            })
        };
        let proxies = self
            .proxies
            .iter()
            .filter(|(_, hull)| hull.is_none_or(is_hull_inside))
            .map(|(proxy, _)| proxy);
        let mut candidates =
            self.entities.iter_many_mut(self.scenery.search(is_inside).chain(proxies));
        while let Some((
            extent,
            class,
            inherited,
            mut seen,
            layers,
            (has_range, is_mesh, casts_none),
        )) = candidates.fetch_next()
        {
            let is_in_range = || {
                let is_in = |ranges: &VisibleEntityRanges| {
                    viewer.ranged_from.is_some_and(|camera| {
                        ranges.entity_is_in_range_of_view(extent.entity, camera)
                    })
                };
                self.ranges.as_deref().is_none_or(is_in)
            };
            let is_in_frustum = || match extent.aabb {
                Some(aabb) => {
                    viewer.frustum.intersects_obb(aabb, &extent.pose.affine(), true, true)
                }
                None => extent.sphere.is_none_or(is_inside),
            };
            if inherited.get()
                && (!viewer.sees_only_shadow_casters || is_mesh && !casts_none)
                && layers.unwrap_or_default().intersects(viewer.layers.unwrap_or_default())
                && (extent.is_unculled || is_in_frustum())
                && (!has_range || is_in_range())
            {
                seen.set_visible();
                each(&extent, class);
            }
        }
    }

    /// The meshes that cast shadows in a frustum, sorted as Bevy wants them.
    pub fn shadow_casters(
        &mut self,
        frustum: Frustum,
        layers: Option<&RenderLayers>,
        ranged_from: Option<Entity>,
        casters: &mut Vec<Entity>,
    ) {
        casters.clear();
        let viewer = Viewer { frustum, layers, ranged_from, sees_only_shadow_casters: true };
        self.cull(&viewer, |extent, _| casters.push(extent.entity));
        casters.sort_unstable();
    }
}
