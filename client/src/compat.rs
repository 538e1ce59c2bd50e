//! Keeps older names compiling. Each is re-exported at the path where it was defined.

use crate::EmbeddedMatch;

/// An older name of [`EmbeddedMatch`].
#[deprecated(note = "use `EmbeddedMatch`")]
pub type Driven = EmbeddedMatch;
