use std::{
    fmt::Display,
    path::{Path, PathBuf},
};

use thiserror::Error;

/// Why the playground stops.
#[derive(Clone, Debug, Error)]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    #[error("{}: node {node:?}: {cause}", path.display())]
    Node { path: PathBuf, node: String, cause: String },
    #[error("{}", .0.iter().map(Self::to_string).collect::<Vec<_>>().join("\ndoorway: "))]
    Several(Vec<Self>),
    #[error("the renderer failed; see the log above")]
    Renderer,
}

impl Error {
    /// For `map_err`.
    pub fn in_file<E: Display>(path: &Path) -> impl Fn(E) -> Self {
        move |cause| Self::File { path: path.to_owned(), cause: cause.to_string() }
    }
}
