//! Runs the `doorway` binary as a script would.

mod command_line;
mod levels;
mod support;
mod walking;
