use bevy::prelude::*;
use doorway_core::{Mapping, Network, Passage};
use smallvec::SmallVec;

use super::{Crossed, Pivot, Teleported, Traveler, poses::Poses};
use crate::portal::{Moved, PortalParts, Stirred, Survey};

/// The portals where they have settled, with their motion since the last sweep.
#[derive(Resource, Default)]
pub(super) struct SweptPortals(Survey);

/// What a traveler remembers of its way.
#[derive(Component, Default)]
pub(crate) struct Trail {
    /// Its pivot after the last sweep.
    pub position: Option<Vec3>,
    /// The entries of its latest crossings, for as long as an eye trails behind them.
    pub entries: SmallVec<[Entity; 2]>,
    /// The mapping of its crossings in this frame.
    pub carried: Mapping,
}

/// Marks an entity whose [`Trail`] another capability extends.
#[derive(Component, Default)]
pub(crate) struct SweptElsewhere;

pub(super) fn sweep_travelers(
    mut commands: Commands,
    mut swept: ResMut<SweptPortals>,
    mut poses: ParamSet<(Poses, Stirred<Moved>)>,
    mut travelers: Query<
        (Entity, &mut Trail, Option<&Pivot>, Has<Teleported>),
        (With<Traveler>, Without<SweptElsewhere>),
    >,
    carriers: Query<(), With<Traveler>>,
    portals: Query<PortalParts>,
    time: Res<Time<Virtual>>,
) {
    swept.0.take_in(&poses.p1());
    let mut poses = poses.p0();
    swept.0.update(&portals, |portal| poses.settled(portal).affine(), Some(time.elapsed()));

    for (entity, mut trail, pivot, teleported) in &mut travelers {
        if teleported {
            *trail = default();
            poses.stop_easing(entity);
            commands.entity(entity).try_remove::<Teleported>();
        }
        if poses.ancestors(entity).any(|ancestor| carriers.contains(ancestor)) {
            *trail = default();
            continue;
        }
        let end = poses.settled(entity).transform_point(pivot.map_or(Vec3::ZERO, |pivot| pivot.0));
        if let Some(mapping) = trail.extend(entity, end, swept.0.network(), &mut commands) {
            poses.carry(entity, &mapping);
        }
    }
}

impl Trail {
    pub fn note(&mut self, passage: &Passage<Entity>) {
        self.entries.push(passage.entry);
        self.carried = self.carried.then(&passage.mapping());
    }

    /// Sweeps to `end` and announces each crossing. Returns their mapping, if there were any.
    fn extend(
        &mut self,
        entity: Entity,
        end: Vec3,
        network: &Network<Entity>,
        commands: &mut Commands,
    ) -> Option<Mapping> {
        let mut walk = network.walk(self.position.unwrap_or(end), end);
        let earlier = self.entries.len();
        for passage in walk.by_ref().map(|hop| hop.passage) {
            let (entry, exit, mapping) = (passage.entry, passage.exit, passage.mapping());
            commands.trigger(Crossed { entity, entry, exit, mapping });
            self.note(passage);
        }
        self.position = Some(walk.end());
        (self.entries.len() > earlier).then(|| walk.mapping().moving(end, walk.end()))
    }
}
