//! Finding records by their words.
//!
//! The [`index`] only proposes records. Whether one is a match is decided by its [`Passages`], which a reader makes from
//! the parts that it may read.

mod codes;
pub mod index;
mod passages;
mod words;

pub use passages::Passages;
pub use words::Words;
