//! Deprecated names, which keep older programs compiling.

use crate::Target;

/// Writes a target's seeds.
#[deprecated = "use `write_seeds`"]
pub fn sow(target: &impl Target) {
    crate::write_seeds(target);
}
