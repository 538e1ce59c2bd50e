//! Deprecated paths, which keep older programs compiling. Each module's items now live in the
//! crate that it names.

#![allow(missing_docs, reason = "each note names the item to use")]

/// See `labcade_engine` and `labcade_match`.
pub mod authority {
    pub use labcade_engine::{Admitted, Authority, Credentials, Placement, Viewer};
    pub use labcade_match::{FinishedMatch, Identity, MatchFacts, Plan, Refusal, Standing};

    #[deprecated = "use `labcade_match::SaveKey`"]
    pub type Shelf = labcade_match::SaveKey;
    #[deprecated = "use `labcade_match::RoomOptions`"]
    pub type Terms = labcade_match::RoomOptions;
}

/// See `labcade_engine`.
pub mod engine {
    pub use labcade_engine::{ConnectionInfo, Load, RoomInfo};

    #[deprecated = "use `labcade_engine::EngineHandle`"]
    pub type Rooms = labcade_engine::EngineHandle;
}

/// See `labcade_lab`.
pub mod lab {
    #[allow(deprecated)]
    pub use labcade_lab::Tag;
    pub use labcade_lab::{Lab, OpenError, backup};

    #[deprecated = "use `Server::start`, which serves these routes"]
    pub fn router(lab: std::sync::Arc<Lab>) -> axum::Router {
        crate::routes::api_router(lab)
    }
}

/// See `labcade_storage::replays`.
pub mod recording {
    pub use labcade_storage::replays::Replays;
}

pub use labcade_storage::{catalog, report, store};
