//! Tests of the crate through its public interface.

mod cases;
mod json;
mod names;
mod policy;
mod properties;
