use std::time::Duration;

use bevy::{
    ecs::{
        entity::EntityHashMap,
        query::{QueryData, QueryFilter},
    },
    math::Affine3A,
    prelude::*,
};
use doorway_core::{Aperture, Network, Opening, Passage, ShapeError};

use super::{LeadsTo, Mirror, Portal, PortalFault, changes::Stirred, pace::Pace};

/// Turns portal entities into a [`Network`], redoing only what has changed.
#[derive(Default)]
pub(crate) struct Survey {
    sites: EntityHashMap<Site>,
    network: Network<Entity>,
    /// The exit and the entry of each link, sorted.
    arrivals: Vec<(Entity, Entity)>,
    /// Counts the times that portals have opened, closed or been at fault.
    pub shapes: u32,
    /// The [`Relinks`](super::changes::Relinks) that it has seen.
    relinks: u32,
    is_relinked: bool,
    /// The portals to look at in the next round.
    stirred: Vec<Entity>,
    round: u32,
    /// The portals that were put somewhere new in the latest round.
    jumped: Vec<Entity>,
}

/// What a survey reads of each portal, besides its pose.
#[derive(QueryData)]
pub(crate) struct PortalParts {
    pub entity: Entity,
    shape: Ref<'static, Portal>,
    link: Option<&'static LeadsTo>,
    is_mirror: Has<Mirror>,
}

#[derive(Clone, Copy, PartialEq)]
enum Exit {
    None,
    Portal(Entity),
    Mirror,
}

struct Site {
    aperture: Result<Aperture, ShapeError>,
    pose: Affine3A,
    exit: Exit,
    opening: Result<Opening, PortalFault>,
    /// Whether `opening` carries the motion of the latest round.
    swept: bool,
    pace: Pace,
    round: u32,
}

impl Survey {
    pub fn network(&self) -> &Network<Entity> {
        &self.network
    }

    /// The passage between two portals, unless the latest round has closed it or put an end of it
    /// somewhere else.
    #[cfg(feature = "physics")]
    pub fn still_between(&self, entry: Entity, exit: Entity) -> Option<Passage<Entity>> {
        let has_jumped = self.jumped.contains(&entry) || self.jumped.contains(&exit);
        self.network.between(entry, exit).filter(|_| !has_jumped)
    }

    pub fn opening(&self, portal: Entity) -> Option<&Opening> {
        self.sites.get(&portal)?.opening.as_ref().ok()
    }

    /// Notes what the next update has to look at.
    pub fn take_in(&mut self, changes: &Stirred<impl QueryFilter>) {
        self.is_relinked |= std::mem::replace(&mut self.relinks, changes.relinks.0) != self.relinks;
        changes.collect_into(&mut self.stirred);
    }

    /// Looks at those portals, and tells whether any has changed.
    ///
    /// Given the time, it also records each portal's motion since the last call, for sweeping.
    pub fn update(
        &mut self,
        portals: &Query<PortalParts>,
        pose_of: impl Fn(Entity) -> Affine3A,
        now: Option<Duration>,
    ) -> bool {
        self.round = self.round.wrapping_add(1);
        self.jumped.clear();
        let mut is_reshaped = std::mem::take(&mut self.is_relinked);
        let mut stirred = std::mem::take(&mut self.stirred);
        if is_reshaped {
            self.sites.retain(|&portal, _| portals.contains(portal));
            stirred.extend(portals.iter().map(|portal| portal.entity));
        }
        stirred.retain(|&entity| {
            let Ok(portal) = portals.get(entity) else { return false };
            let was_sound = self.opening(entity).is_some();
            let has_changed = self.look_at(portal, &pose_of, now);
            is_reshaped |= has_changed && !(was_sound && self.opening(entity).is_some());
            has_changed
        });

        if is_reshaped {
            self.shapes = self.shapes.wrapping_add(1);
            self.network = self.sites.keys().filter_map(|&entry| self.passage(entry)).collect();
            self.arrivals.clear();
            self.arrivals.extend(
                self.network.passages().iter().map(|passage| (passage.exit, passage.entry)),
            );
            self.arrivals.sort_unstable();
        } else {
            for &portal in &stirred {
                let arrivals =
                    &self.arrivals[self.arrivals.partition_point(|&(exit, _)| exit < portal)..];
                let entries = arrivals
                    .iter()
                    .take_while(|&&(exit, _)| exit == portal)
                    .map(|&(_, entry)| entry);
                for entry in entries.chain([portal]) {
                    self.passage(entry)
                        .into_iter()
                        .for_each(|passage| self.network.replace(passage));
                }
            }
        }
        let has_changed = is_reshaped || !stirred.is_empty();
        // Those that have swept come to rest in the next round.
        stirred.retain(|portal| self.sites[portal].swept);
        self.stirred = stirred;
        has_changed
    }

    fn look_at(
        &mut self,
        portal: PortalPartsItem,
        pose_of: impl Fn(Entity) -> Affine3A,
        now: Option<Duration>,
    ) -> bool {
        let PortalPartsItem { entity, shape, link, is_mirror } = portal;
        let exit = if is_mirror {
            Exit::Mirror
        } else {
            link.map_or(Exit::None, |link| Exit::Portal(link.0))
        };
        let (old, pose) = (self.sites.get(&entity), pose_of(entity));
        let same_shape = old.filter(|_| !shape.is_changed());
        if old.is_some_and(|old| old.round == self.round)
            || same_shape.is_some_and(|old| !old.swept && (old.pose, old.exit) == (pose, exit))
        {
            return false;
        }
        let aperture = same_shape.map_or_else(|| shape.aperture(), |old| old.aperture.clone());
        let mut site = Site::new(aperture, pose, exit, self.round);
        if let (Some(old), Some(now)) = (old, now) {
            site.sweep_from(old, now);
            self.jumped.extend((site.pose != old.pose && !site.swept).then_some(entity));
        }
        self.sites.insert(entity, site);
        true
    }

    fn passage(&self, entry: Entity) -> Option<Passage<Entity>> {
        let end = |portal| Some((portal, self.opening(portal)?.clone()));
        match self.sites.get(&entry)?.exit {
            Exit::None => None,
            Exit::Portal(exit) => Some(Passage::new(end(entry)?, end(exit)?)),
            Exit::Mirror => Some(Passage::mirror(entry, end(entry)?.1)),
        }
    }

    /// What is wrong with a portal itself. A faulty exit closes its entries without a word more.
    pub fn fault(&self, portal: Entity, name: impl Fn(Entity) -> String) -> Option<PortalFault> {
        let site = self.sites.get(&portal)?;
        let stray_exit = match site.exit {
            Exit::Portal(exit) if !self.sites.contains_key(&exit) => Some(exit),
            _ => None,
        };
        let own = site.opening.as_ref().err().cloned();
        own.or_else(|| stray_exit.map(|exit| PortalFault::ExitIsNoPortal(name(exit))))
    }
}

impl Site {
    fn new(aperture: Result<Aperture, ShapeError>, pose: Affine3A, exit: Exit, round: u32) -> Self {
        let place = || Ok(Opening::new(aperture.clone()?, pose)?);
        Self { opening: place(), aperture, pose, exit, swept: false, pace: default(), round }
    }

    fn sweep_from(&mut self, old: &Self, now: Duration) {
        self.pace = old.pace;
        if let (Ok(opening), Ok(earlier), true) =
            (&mut self.opening, &old.opening, self.pose != old.pose)
        {
            let moved = opening.clone().moved_from(earlier);
            self.swept = self.pace.take_step(&moved, now);
            if self.swept {
                *opening = moved;
            }
        }
    }
}
