use bevy::prelude::*;

/// The exit of this portal.
///
/// Insert it on one portal for a one-way link, or on several to make a cycle. For an ordinary pair,
/// use [`LinkPortal::link_portal`]. Despawning the exit removes it.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[relationship(relationship_target = LedToBy, allow_self_referential)]
pub struct LeadsTo(#[entities] pub Entity);

/// The portals that lead to this one. Bevy keeps it in step with [`LeadsTo`].
#[derive(Component, Reflect, Debug, Default, Deref)]
#[reflect(Component, Default, Debug)]
#[relationship_target(relationship = LeadsTo)]
pub struct LedToBy(Vec<Entity>);

/// Makes a portal a mirror. It reflects views and rays, and is nothing to travelers and bodies.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default, Clone, Debug)]
#[require(super::Portal)]
pub struct Mirror;

/// Links and unlinks pairs of portals.
pub trait LinkPortal {
    /// Makes this portal and `other` lead to each other. Their former partners close.
    fn link_portal(&mut self, other: Entity) -> &mut Self;

    /// Closes this portal, and its exit too if that leads back.
    fn unlink_portal(&mut self) -> &mut Self;
}

impl LinkPortal for EntityWorldMut<'_> {
    fn link_portal(&mut self, other: Entity) -> &mut Self {
        let this = self.unlink_portal().id();
        self.world_scope(|world| {
            if let Ok(mut other) = world.get_entity_mut(other) {
                other.unlink_portal().insert(LeadsTo(this));
            }
        });
        self.insert(LeadsTo(other))
    }

    fn unlink_portal(&mut self) -> &mut Self {
        let this = self.id();
        if let Some(LeadsTo(exit)) = self.take() {
            self.world_scope(|world| {
                if world.get(exit) == Some(&LeadsTo(this)) {
                    world.entity_mut(exit).remove::<LeadsTo>();
                }
            });
        }
        self
    }
}

impl LinkPortal for EntityCommands<'_> {
    fn link_portal(&mut self, other: Entity) -> &mut Self {
        let link = move |mut portal: EntityWorldMut| _ = portal.link_portal(other);
        self.queue_handled(link, bevy::ecs::error::warn)
    }

    fn unlink_portal(&mut self) -> &mut Self {
        self.queue_silenced(|mut portal: EntityWorldMut| _ = portal.unlink_portal())
    }
}
