//! Who sent an agent, and what they allowed it: chains of JWTs, and the directives that those pass on.
//!
//! Nothing here opens a file or reads a clock, so the crate builds for wasm32.

pub mod delegation;
pub mod directive;
pub mod jwt;
pub mod proof;

mod pattern;
