//! Packs and fighters that students and the instructor send in.

mod archive;
mod checker;
mod offer;
mod reading;
#[cfg(test)]
mod tests;
mod upload;

pub use archive::{ZipFile, check_path};
pub use checker::Checker;
pub use offer::Loaded;
pub use reading::{Reading, read_draft, read_upload};
pub use upload::{Answer, Destination, tidy_pack_name};

/// Whether two names of packs or fighters are the same to their users.
pub fn same_name(one: &str, other: &str) -> bool {
    one.trim().to_lowercase() == other.trim().to_lowercase()
}
