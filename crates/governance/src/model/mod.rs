//! The stored state of grants, holds, incidents, pauses and requests. The reader and the work on them both rest on it.

pub(crate) mod extent;
pub mod finding;
pub mod grant;
pub(crate) mod hold;
pub(crate) mod incident;
pub(crate) mod pause;
pub(crate) mod request;
