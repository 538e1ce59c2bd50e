//! The listening socket, and the HTTP connections that it accepts.

mod embedded;
mod listen;
pub mod pages;
mod write_timeout;

pub(crate) use embedded::warn_of_missing_parts;
pub use listen::{accept, bind, raise_file_limit};
pub use pages::BUILD;
pub use write_timeout::WriteTimeout;
