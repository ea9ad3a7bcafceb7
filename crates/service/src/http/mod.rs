//! What the server's routes and the gateway share of HTTP: errors, credentials in headers, and bodies within limits.

mod body;
mod error;
mod headers;

pub use body::{Batch, read_batch, read_body};
pub use error::ApiError;
pub use headers::{bearer, cookie};
