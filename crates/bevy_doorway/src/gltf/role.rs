use bevy::prelude::*;

use super::Properties;

/// What a node's properties make of it.
pub(super) enum Role {
    Mirror,
    /// It leads to a node of its own scene.
    Entry {
        exit: Entity,
        one_way: bool,
    },
    /// It leads to the portal with this name, in any scene.
    StreamedEntry(String),
    /// Others may lead to it.
    Exit,
}

impl Role {
    /// `None` if it is no portal by its own account.
    pub fn of(
        properties: &Properties,
        find_exit: impl Fn(&str) -> Result<Entity, String>,
    ) -> Result<Option<Self>, String> {
        let flag = |key| {
            properties.flag(key).map(|flag| flag == Some(true)).map_err(|error| error.to_string())
        };
        let exit = properties.text("portal_to").map_err(|error| error.to_string())?;
        Ok(match (exit, flag("mirror")?) {
            (Some(_), true) => return Err("it has both `mirror` and `portal_to`".into()),
            (None, true) => Some(Self::Mirror),
            (Some(name), _) if flag("portal_streamed")? => Some(Self::StreamedEntry(name)),
            (Some(name), _) => {
                Some(Self::Entry { one_way: flag("one_way")?, exit: find_exit(&name)? })
            }
            (None, _) => flag("portal_exit")?.then_some(Self::Exit),
        })
    }
}
