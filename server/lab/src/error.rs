//! Why the lab could not do what was asked.

use labcade_match::Refusal;
use labcade_storage::store::StoreError;

use super::roster::RosterError;

/// Why the lab could not do what was asked. The routes turn each kind into an HTTP status.
#[derive(Debug, thiserror::Error)]
pub enum LabError {
    /// The request is malformed, or a value is out of range.
    #[error("{0}")]
    Invalid(String),
    /// The request is well formed, but does not fit the lab's present state.
    #[error("{0}")]
    Conflict(String),
    /// The caller is known, but their role does not allow this.
    #[error("{0}")]
    Forbidden(String),
    /// Something that the request names does not exist, or is hidden from the caller.
    #[error("there is no such {what}")]
    NotFound {
        /// The error's code for programs, such as `no-such-class`.
        code: &'static str,
        /// What is missing, such as `class`.
        what: &'static str,
    },
    /// A roster file cannot be read.
    #[error(transparent)]
    Roster(#[from] RosterError),
    /// The caller may not do this, or the server has no room for it.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The database or the cluster failed.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The server failed for a reason that the caller cannot mend.
    #[error("{0}")]
    Internal(String),
}

impl LabError {
    /// Returns [`LabError::Invalid`] with this message.
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(message.into())
    }

    /// Returns [`LabError::Conflict`] with this message.
    pub fn conflict(message: impl Into<String>) -> Self {
        Self::Conflict(message.into())
    }

    /// Returns [`LabError::NotFound`] with this code and noun.
    pub fn not_found(code: &'static str, what: &'static str) -> Self {
        Self::NotFound { code, what }
    }

    /// Returns [`LabError::Internal`] with this cause.
    pub fn internal(cause: impl ToString) -> Self {
        Self::Internal(cause.to_string())
    }
}
