use std::cell::Cell;

use bevy::{platform::collections::HashMap, prelude::*};
use thiserror::Error;
use unicode_normalization::UnicodeNormalization;

/// Finding the nearest name reads every name, so only this many unknown ones get a suggestion.
const MAX_SUGGESTIONS: u32 = 20;
/// How alike two names must be, from 0 to 1, for one to be suggested for the other.
const MIN_LIKENESS: f64 = 0.4;

/// Finds the nodes of a scene by the names that properties give.
///
/// Stray spaces do not count, nor does the way that an accent is encoded. Of several nodes with one
/// name, the closest relative is meant, so each instance of a collection keeps to itself.
pub struct NodeNames {
    /// Two of the nodes with each name: in all, and below each ancestor.
    named: HashMap<String, HashMap<Option<Entity>, (Entity, Option<Entity>)>>,
    suggestions_left: Cell<u32>,
}

/// Why a name stands for no one node.
#[derive(Clone, Debug, Error, PartialEq)]
pub enum NameError {
    /// No node has the name. It holds the name, and the nearest that one has.
    #[error("{0:?} is not a node of the scene{hint}", hint = hint(.1.as_deref()))]
    Unknown(String, Option<String>),
    /// Several nodes have it, and none is a closer relative than the others.
    #[error("{0:?} is ambiguous: several nodes have that name")]
    Ambiguous(String),
}

fn hint(nearest: Option<&str>) -> String {
    nearest.map(|name| format!("; did you mean {name:?}?")).unwrap_or_default()
}

fn key(name: &str) -> String {
    name.trim().nfc().collect()
}

impl NodeNames {
    /// Takes in some nodes with their names.
    pub fn new<'a>(
        nodes: impl Iterator<Item = (Entity, &'a Name)>,
        parents: &Query<&ChildOf>,
    ) -> Self {
        let mut named = HashMap::<_, HashMap<_, (_, _)>>::new();
        for (node, name) in nodes {
            let scopes = named.entry(key(name)).or_default();
            for scope in parents.iter_ancestors(node).map(Some).chain([None]) {
                scopes
                    .entry(scope)
                    .and_modify(|found| found.1 = Some(node))
                    .or_insert((node, None));
            }
        }
        Self { named, suggestions_left: Cell::new(MAX_SUGGESTIONS) }
    }

    /// The node that a property of the node `from` means by `name`.
    pub fn find(
        &self,
        name: &str,
        from: Entity,
        parents: &Query<&ChildOf>,
    ) -> Result<Entity, NameError> {
        let mut scopes = parents.iter_ancestors(from).map(Some).chain([None]);
        let named = self.named.get(&key(name));
        match named.and_then(|named| scopes.find_map(|scope| named.get(&scope))) {
            Some(&(node, None)) => Ok(node),
            Some(_) => Err(NameError::Ambiguous(name.into())),
            None => Err(NameError::Unknown(name.into(), self.nearest(name))),
        }
    }

    fn nearest(&self, name: &str) -> Option<String> {
        self.suggestions_left.set(self.suggestions_left.get().checked_sub(1)?);
        // Blender's names have at most 255 bytes, and comparing takes the product of the lengths.
        let folded = |name: &str| name.to_lowercase().chars().take(255).collect::<String>();
        let wanted = folded(&key(name));
        let rated = self
            .named
            .keys()
            .map(|known| (strsim::normalized_damerau_levenshtein(&folded(known), &wanted), known));
        let best = rated.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)))?;
        (best.0 >= MIN_LIKENESS).then(|| best.1.clone())
    }
}
