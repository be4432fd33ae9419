//! Remembers the beams of each light for as long as neither it nor the portals change.

use std::sync::Arc;

use bevy::{platform::collections::HashMap, prelude::*};
use doorway_core::{Passage, Vantage};

use super::beam::{Beam, Source};
use crate::portal::Portals;

#[derive(Default)]
pub(super) struct Catalogue {
    /// By light and, for a sun, by first entry.
    pages: HashMap<(Entity, Option<Entity>), Page>,
}

struct Page {
    source: Source,
    beams: Vec<Arc<Beam>>,
    is_read: bool,
}

impl Catalogue {
    /// Forgets what the last frame did not ask for, or everything.
    pub fn turn_frame(&mut self, is_stale: bool) {
        self.pages.retain(|_, page| std::mem::take(&mut page.is_read) && !is_stale);
    }

    /// The beams of a light, or those that begin with one passage. Each is given once in a frame.
    pub fn beams(
        &mut self,
        source: Source,
        first: Option<&Passage<Entity>>,
        portals: &Portals,
        hops: usize,
    ) -> &[Arc<Beam>] {
        let find = || {
            let vantages = match first {
                Some(first) => portals.vantages_through(first, source.position, source.reach, hops),
                None => portals.vantages(source.position, source.reach, hops),
            };
            let is_open =
                |vantage: &&Vantage<Entity>| !vantage.passages.iter().any(|way| way.is_mirror());
            let beams =
                vantages.iter().filter(is_open).filter_map(|vantage| Beam::new(&source, vantage));
            Page { source, beams: beams.map(Arc::new).collect(), is_read: false }
        };
        let page =
            self.pages.entry((source.entity, first.map(|first| first.entry))).or_insert_with(find);
        if page.source != source && !page.is_read {
            *page = find();
        }
        if std::mem::replace(&mut page.is_read, true) { &[] } else { &page.beams }
    }
}
