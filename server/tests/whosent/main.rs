//! The built binary, as its users run it: commands, and a server on loopback.
#![cfg(test)]

mod api;
mod commands;
mod demo;
mod events;
mod sessions;
mod support;
mod tokens;
mod transcripts;
mod ways_out;
