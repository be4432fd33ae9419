use std::cell::Cell;

use bevy::{platform::collections::HashMap, prelude::*};
use smallvec::SmallVec;
use thiserror::Error;
use unicode_normalization::UnicodeNormalization;

/// Finding the nearest name reads every name, so only this many unknown ones get a suggestion.
const MAX_SUGGESTIONS: u32 = 20;
/// How alike two names must be, from 0 to 1, for one to be suggested for the other.
const MIN_LIKENESS: f64 = 0.4;

/// Finds the nodes of a scene by the names that properties give.
///
/// Stray spaces do not count, nor does the way that an accent is encoded. Of several nodes with one
/// name, the closest relative is meant, so each instance of a collection keeps to itself. No node means
/// itself.
pub struct NodeNames {
    /// Up to three of the nodes with each name: in all, and below each ancestor.
    named: HashMap<String, HashMap<Option<Entity>, SmallVec<[Entity; 3]>>>,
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
    /// Only the node that asks has it.
    #[error("{0:?} is the node itself")]
    Itself(String),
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
        let mut named = HashMap::<_, HashMap<_, SmallVec<_>>>::new();
        for (node, name) in nodes {
            let scopes = named.entry(key(name)).or_default();
            for scope in parents.iter_ancestors(node).map(Some).chain([None]) {
                let found = scopes.entry(scope).or_default();
                found.extend((found.len() < 3).then_some(node));
            }
        }
        Self { named, suggestions_left: Cell::new(MAX_SUGGESTIONS) }
    }

    /// For where an unknown name is no error.
    pub(super) fn without_suggestions(self) -> Self {
        Self { suggestions_left: Cell::new(0), ..self }
    }

    /// The node that a property of the node `from` means by `name`.
    pub fn find(
        &self,
        name: &str,
        from: Entity,
        parents: &Query<&ChildOf>,
    ) -> Result<Entity, NameError> {
        let named = self
            .named
            .get(&key(name))
            .ok_or_else(|| NameError::Unknown(name.into(), self.nearest(name)))?;
        let scopes = parents.iter_ancestors(from).map(Some).chain([None]);
        let mut others = scopes.filter_map(|scope| named.get(&scope)).map(|found| {
            let mut others = found.iter().filter(|&&node| node != from);
            [others.next(), others.next()]
        });
        match others.find(|[first, _]| first.is_some()) {
            Some([Some(&node), None]) => Ok(node),
            Some(_) => Err(NameError::Ambiguous(name.into())),
            None => Err(NameError::Itself(name.into())),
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
