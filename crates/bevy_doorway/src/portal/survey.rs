use std::time::Duration;

use bevy::{ecs::entity::EntityHashMap, math::Affine3A, prelude::*};
use doorway_core::{Aperture, Network, Opening, Passage, ShapeError};

use super::{LeadsTo, Portal, PortalFault};

/// A portal that has not moved for this long is at rest. Slower ticks than this are unplayable.
const REST: Duration = Duration::from_millis(100);

/// Turns portal entities into a [`Network`], redoing only what has changed.
#[derive(Default)]
pub(crate) struct Survey {
    sites: EntityHashMap<Site>,
    network: Network<Entity>,
    round: u32,
}

struct Site {
    aperture: Result<Aperture, ShapeError>,
    pose: Affine3A,
    exit: Option<Entity>,
    opening: Result<Opening, PortalFault>,
    /// Whether `opening` carries the motion of the latest round.
    swept: bool,
    last_moved: Option<Duration>,
    round: u32,
}

impl Survey {
    pub fn network(&self) -> &Network<Entity> {
        &self.network
    }

    /// Takes in every portal with its pose in the world, and tells whether anything changed.
    ///
    /// Given the time, it also records each portal's motion since the last call, for sweeping.
    pub fn update<'a>(
        &mut self,
        portals: impl Iterator<Item = (Entity, Ref<'a, Portal>, Option<&'a LeadsTo>, Affine3A)>,
        now: Option<Duration>,
    ) -> bool {
        self.round = self.round.wrapping_add(1);
        let (mut changed, mut count) = (false, 0);
        for (entity, shape, link, pose) in portals {
            count += 1;
            let exit = link.map(|link| link.0);
            let old = self.sites.get_mut(&entity);
            match old {
                Some(old)
                    if !shape.is_changed()
                        && !old.swept
                        && (old.pose, old.exit) == (pose, exit) =>
                {
                    old.round = self.round;
                }
                old => {
                    let unchanged = old.as_ref().filter(|_| !shape.is_changed());
                    let aperture =
                        unchanged.map_or_else(|| shape.aperture(), |old| old.aperture.clone());
                    let mut site = Site::new(aperture, pose, exit, self.round);
                    if let (Some(old), Some(now)) = (old, now) {
                        site.sweep_from(old, now);
                    }
                    self.sites.insert(entity, site);
                    changed = true;
                }
            }
        }
        if count < self.sites.len() {
            self.sites.retain(|_, site| site.round == self.round);
            changed = true;
        }
        if changed {
            self.network = self.sites.keys().filter_map(|&entry| self.passage(entry)).collect();
        }
        changed
    }

    fn passage(&self, entry: Entity) -> Option<Passage<Entity>> {
        let end = |portal| Some((portal, self.sites.get(&portal)?.opening.as_ref().ok()?.clone()));
        Some(Passage::new(end(entry)?, end(self.sites.get(&entry)?.exit?)?))
    }

    /// What is wrong with a portal itself. A faulty exit closes its entries without a word more.
    pub fn fault(&self, portal: Entity, name: impl Fn(Entity) -> String) -> Option<PortalFault> {
        let site = self.sites.get(&portal)?;
        let stray_exit = site.exit.filter(|exit| !self.sites.contains_key(exit));
        let own = site.opening.as_ref().err().cloned();
        own.or_else(|| stray_exit.map(|exit| PortalFault::ExitIsNoPortal(name(exit))))
    }
}

impl Site {
    fn new(
        aperture: Result<Aperture, ShapeError>,
        pose: Affine3A,
        exit: Option<Entity>,
        round: u32,
    ) -> Self {
        let place = || Ok(Opening::new(aperture.clone()?, pose)?);
        Self { opening: place(), aperture, pose, exit, swept: false, last_moved: None, round }
    }

    /// A portal at rest that is suddenly farther away than its own size was put there, and has
    /// swept over nothing on the way.
    fn sweep_from(&mut self, old: &Self, now: Duration) {
        self.last_moved = if self.pose == old.pose { old.last_moved } else { Some(now) };
        if let (Ok(opening), Ok(earlier)) = (&mut self.opening, &old.opening) {
            let was_moving = old.last_moved.is_some_and(|then| now.saturating_sub(then) <= REST);
            let is_near = opening.centre().distance(earlier.centre()) <= opening.size().length();
            self.swept = self.pose != old.pose && (was_moving || is_near);
            if self.swept {
                *opening = opening.clone().moved_from(earlier);
            }
        }
    }
}
