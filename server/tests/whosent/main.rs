//! The built binary, as its users run it: commands, and a server on loopback.
#![cfg(test)]

mod anchors;
mod api;
mod bench;
mod commands;
mod configuration;
mod crumb;
mod demo;
mod events;
#[cfg(target_os = "linux")]
mod faults;
mod hand_in;
mod hooks;
#[cfg(unix)]
mod key_command;
#[cfg(unix)]
mod managing;
mod manual;
mod messages;
mod notifications;
mod operations;
mod packs;
mod privacy;
mod released;
mod reports;
#[cfg(target_os = "linux")]
mod sandbox;
mod sessions;
mod shuffles;
#[cfg(unix)]
mod siem;
mod support;
mod throttling;
#[cfg(unix)]
mod timestamps;
mod tokens;
mod totals;
mod traces;
mod transcripts;
mod unread;
mod ways_out;
mod witness;
