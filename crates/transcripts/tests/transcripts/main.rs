#![cfg(test)]

mod captures;
mod copilot_cli;
mod dialects;
mod exchanges;
mod faults;
mod gemini_cli;
mod handover;
mod hooks;
mod layouts;
mod opencode;
mod samples;
mod support;
mod traces;
