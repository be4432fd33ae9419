//! Runs the `doorway` binary as a script would.

mod bots;
mod command_line;
mod gun;
mod levels;
mod support;
mod walking;
