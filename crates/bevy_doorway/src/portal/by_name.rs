use bevy::{ecs::entity::EntityHashSet, prelude::*};

use super::{LeadsTo, NameError, NodeNames, Portal, changes::Relinks, fault::label};

/// Leads to the portal with this [`Name`], whenever there is one.
///
/// This portal is closed until its exit is spawned, and closes again when that is despawned, so it
/// suits levels that load later. It also suits editors that cannot store an entity. Of several
/// portals with the name, the closest relative is meant. The exit does not lead back by itself.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
pub struct LeadsToNamed(pub String);

pub(super) fn link_by_name(
    mut commands: Commands,
    entries: Query<(Entity, Ref<LeadsToNamed>, Option<&LeadsTo>, Option<&Name>)>,
    exits: Query<(Entity, Ref<Name>), With<Portal>>,
    (parents, relinks): (Query<&ChildOf>, Res<Relinks>),
    mut reported: Local<EntityHashSet>,
) {
    let is_renamed = || exits.iter().any(|(_, name)| name.is_changed());
    if !relinks.is_changed()
        && !entries.iter().any(|(_, exit, ..)| exit.is_changed())
        && !is_renamed()
    {
        return;
    }
    let names =
        NodeNames::new(exits.iter().map(|(exit, name)| (exit, name.into_inner())), &parents)
            .without_suggestions();
    reported.retain(|&entry| entries.contains(entry));
    for (entry, exit, link, name) in &entries {
        match names.find(&exit.0, entry, &parents) {
            Ok(exit) => {
                reported.remove(&entry);
                commands
                    .entity(entry)
                    .try_insert_if(LeadsTo(exit), || link != Some(&LeadsTo(exit)));
            }
            // A second copy of a level does not take the first one's place.
            Err(NameError::Ambiguous(_)) if link.is_some() && !exit.is_changed() => {}
            Err(error) => {
                if matches!(error, NameError::Ambiguous(_)) && reported.insert(entry) {
                    error!("portal {} stays closed: its exit {error}", label(entry, name));
                }
                link.map(|_| commands.entity(entry).try_remove::<LeadsTo>().id());
            }
        }
    }
}
