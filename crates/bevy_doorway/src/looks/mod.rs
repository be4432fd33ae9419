//! What a portal itself looks like: a rim, an overlay, and an iris that shuts it.

pub use crate::backstage::meshes::{disc_mesh, ring_mesh};
use bevy::{camera::visibility::RenderLayers, light::NotShadowCaster, prelude::*};

use crate::{
    DoorwaySystems,
    portal::{LinkPortal, Portal, Portals},
};

/// From the portal to each of its layers, in its local units: enough to stay clear of a flush wall.
const LAYER_GAP: f32 = 0.002;

/// Draws [`PortalLook`]s.
#[derive(Default)]
pub struct PortalLookPlugin;

impl Plugin for PortalLookPlugin {
    fn build(&self, app: &mut App) {
        let can_draw =
            resource_exists::<Assets<Mesh>>.and_then(resource_exists::<Assets<StandardMaterial>>);
        app.register_type::<(PortalLook, Closing)>().add_observer(undress).add_systems(
            PostUpdate,
            (animate, dress.run_if(can_draw))
                .chain()
                .after(DoorwaySystems::Travel)
                .before(TransformSystems::Propagate),
        );
    }
}

/// Dresses a portal. Without one, an open portal is a bare doorway and a closed one is invisible.
///
/// For a material of your own, spawn a child with a [`ring_mesh`] or a [`disc_mesh`].
#[derive(Component, Reflect, Clone, Debug)]
#[reflect(Component, Default, Clone, Debug)]
#[require(Iris, Visibility)]
pub struct PortalLook {
    /// A band round the outside of the aperture.
    pub rim: Option<Handle<StandardMaterial>>,
    /// The width of that band, in the portal's local units.
    pub rim_width: f32,
    /// Covers the aperture at all times, so it is usually transparent.
    pub overlay: Option<Handle<StandardMaterial>>,
    /// Covers the aperture while the portal is closed, and opens from the centre like an iris.
    pub closed: Option<Handle<StandardMaterial>>,
    /// How many seconds the iris takes to open or shut.
    pub iris_seconds: f32,
}

impl Default for PortalLook {
    fn default() -> Self {
        Self { rim: None, rim_width: 0.06, overlay: None, closed: None, iris_seconds: 0.3 }
    }
}

/// Shuts the iris of a portal and of its exit while the view is still there, then unlinks them and
/// removes itself.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default, Clone, Debug)]
#[require(PortalLook)]
pub struct Closing;

#[derive(Component, Default)]
struct Iris {
    /// From 0 for shut to 1 for open.
    openness: f32,
}

/// The rim, overlay or iris of the portal that is its parent.
#[derive(Component, Clone, Copy, PartialEq)]
enum Layer {
    Overlay = 1,
    Iris = 2,
    Rim = 3,
}

fn animate(
    mut commands: Commands,
    mut irises: Query<(Entity, &PortalLook, &mut Iris)>,
    closing: Query<(), With<Closing>>,
    portals: Res<Portals>,
    time: Res<Time>,
) {
    for (portal, look, mut iris) in &mut irises {
        let exit = portals.get(portal).map(|passage| passage.exit);
        let closes_with_exit = |exit| {
            closing.contains(exit) && portals.get(exit).is_some_and(|back| back.exit == portal)
        };
        let is_open = !closing.contains(portal) && exit.is_some_and(|exit| !closes_with_exit(exit));
        let step =
            if look.iris_seconds > 0.0 { time.delta_secs() / look.iris_seconds } else { 1.0 };
        let openness = (iris.openness + if is_open { step } else { -step }).clamp(0.0, 1.0);
        iris.reborrow().map_unchanged(|iris| &mut iris.openness).set_if_neq(openness);
        if openness == 0.0 && closing.contains(portal) {
            commands.entity(portal).unlink_portal().try_remove::<Closing>();
        }
    }
}

fn dress(
    mut commands: Commands,
    portals: Query<
        (Entity, &Portal, &PortalLook, &Iris, Option<&RenderLayers>),
        Or<(Changed<Portal>, Changed<PortalLook>, Changed<Iris>, Changed<RenderLayers>)>,
    >,
    worn: Worn,
    mut meshes: ResMut<Assets<Mesh>>,
) {
    for (portal, shape, look, iris, render_layers) in &portals {
        worn.take_off(portal, &mut commands);
        let Ok(aperture) = shape.aperture() else { continue };
        let hole = SmoothStepCurve.sample_clamped(iris.openness);
        let layers = [
            (Layer::Rim, look.rim.clone(), ring_mesh(&aperture, look.rim_width)),
            (Layer::Overlay, look.overlay.clone(), disc_mesh(&aperture, 0.0)),
            (Layer::Iris, look.closed.clone().filter(|_| hole < 1.0), disc_mesh(&aperture, hole)),
        ];
        for (layer, material, mesh) in layers {
            let Some(material) = material else { continue };
            let pose = Transform::from_xyz(0.0, 0.0, LAYER_GAP * f32::from(layer as u8));
            let looks = (
                Mesh3d(meshes.add(mesh)),
                MeshMaterial3d(material),
                NotShadowCaster,
                render_layers.cloned().unwrap_or_default(),
            );
            commands.spawn((layer, looks, pose, ChildOf(portal)));
        }
    }
}

fn undress(removed: On<Remove, PortalLook>, worn: Worn, mut commands: Commands) {
    worn.take_off(removed.entity, &mut commands);
}

#[derive(bevy::ecs::system::SystemParam)]
struct Worn<'w, 's> {
    children: Query<'w, 's, &'static Children>,
    layers: Query<'w, 's, Entity, With<Layer>>,
}

impl Worn<'_, '_> {
    fn take_off(&self, portal: Entity, commands: &mut Commands) {
        for layer in self.layers.iter_many(self.children.relationship_sources::<Children>(portal)) {
            commands.entity(layer).try_despawn();
        }
    }
}
