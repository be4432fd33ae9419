use std::time::Duration;

use bevy::{
    ecs::{entity::EntityHashMap, query::QueryData},
    math::Affine3A,
    prelude::*,
};
use doorway_core::{Aperture, Network, Opening, Passage, ShapeError};

use super::{LeadsTo, Mirror, Portal, PortalFault, pace::Pace};

/// Turns portal entities into a [`Network`], redoing only what has changed.
#[derive(Default)]
pub(crate) struct Survey {
    sites: EntityHashMap<Site>,
    network: Network<Entity>,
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

    /// Takes in every portal with its pose in the world, and tells whether anything changed.
    ///
    /// Given the time, it also records each portal's motion since the last call, for sweeping.
    pub fn update<'a>(
        &mut self,
        portals: impl Iterator<Item = (PortalPartsItem<'a, 'a>, Affine3A)>,
        now: Option<Duration>,
    ) -> bool {
        self.round = self.round.wrapping_add(1);
        self.jumped.clear();
        let (mut changed, mut count) = (false, 0);
        for (PortalPartsItem { entity, shape, link, is_mirror }, pose) in portals {
            count += 1;
            let exit = if is_mirror {
                Exit::Mirror
            } else {
                link.map_or(Exit::None, |link| Exit::Portal(link.0))
            };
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
                        self.jumped
                            .extend((site.pose != old.pose && !site.swept).then_some(entity));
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
