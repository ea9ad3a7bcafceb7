#![cfg(test)]

mod dialects;
mod exchanges;
mod faults;
mod handover;
mod hooks;
mod layouts;
mod samples;
mod support;
mod traces;
