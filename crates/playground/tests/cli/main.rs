//! Runs the `doorway` binary as a script would.

mod bots;
mod check;
mod command_line;
mod gun;
mod levels;
mod live;
mod support;
mod walking;
