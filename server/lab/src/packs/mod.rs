//! Packs and fighters: checking and storing uploads, and deciding what each viewer may play.

mod archive;
mod check;
mod loaded;
mod offers;
mod previews;
mod queue;
#[cfg(test)]
mod tests;
mod trials;
mod uploads;

pub use archive::ZipBuilder;
pub(crate) use archive::safe_file_name;
pub use check::{CheckedUpload, check_upload};
pub(crate) use loaded::is_shipped;
pub use offers::{Authors, GameOffer, OfferUpdate, Offers, PackOffer};
pub use previews::{LevelRequest, OpenLevel, Preview, TrialOffer};
pub use queue::{CheckQueue, QueuePlace};
pub(crate) use uploads::editable_text;
pub use uploads::{
    AuthoredPack, Draft, PackFile, PackWithFiles, UploadReport, UploadTarget, Uploads, Versions,
    template,
};

use labcade_game_api::game::Game;
use labcade_games::find_game;

use super::LabError;

fn game_named(id: &str) -> Result<&'static dyn Game, LabError> {
    find_game(&id.to_lowercase()).ok_or_else(|| LabError::not_found("no-such-game", "game"))
}

fn no_such_pack() -> LabError {
    LabError::not_found("no-such-pack", "pack")
}
