#![cfg(test)]

mod exchanges;
mod faults;
mod handover;
mod layouts;
mod samples;
mod support;
mod traces;
