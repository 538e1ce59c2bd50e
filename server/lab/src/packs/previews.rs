//! Shows, paints, solves and tries out the level that an author has open in the editor.

use std::collections::{BTreeMap, BTreeSet};

use base64::{Engine, prelude::BASE64_STANDARD};
use labcade_engine::Viewer;
use labcade_game_api::{
    editor::{Edit, Edited, LevelEditor, LevelView, Solution},
    game::Game,
    pack::{MAX_PACK_FILES, Pack, PackFiles, content_hash, is_picture},
};
use labcade_shared::{codec::Encoder, message::Options};
use serde::{Deserialize, Serialize};

use super::{Draft, Offers, Uploads, game_named, trials::TRIAL, uploads::owner_id};
use crate::{LabError, accounts::INSTRUCTOR_ID};

/// A draft, with what the editor has in view.
#[derive(Deserialize)]
pub struct LevelRequest {
    #[serde(flatten)]
    draft: Draft,
    /// The first of these files that is a level is the one meant. Otherwise the game chooses.
    #[serde(default)]
    levels: Vec<String>,
    /// An edit to make before the level is drawn.
    edit: Option<Edit>,
    /// The hashes of the pictures that the page already has.
    #[serde(default)]
    known_pictures: BTreeSet<String>,
}

/// A level's picture, and all that can be done to it.
#[derive(Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Preview {
    /// The level's file, or null if the draft has no level.
    pub level: Option<String>,
    /// The level, or null if its errors keep it from being drawn.
    pub view: Option<LevelView>,
    /// The level's scene as a keyframe, in Base64.
    pub scene: String,
    /// The pictures that the scene and the palette use and the page lacks, by hash, in Base64.
    pub pictures: BTreeMap<String, String>,
    /// What the edit changed, if it was made.
    pub edited: Option<Edited>,
    /// Why the edit was not made.
    pub refusal: Option<String>,
}

/// What to join in order to try a level.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct TrialOffer {
    /// The name under which the author, and no one else, can play the level.
    pub pack: &'static str,
    /// The options to join with.
    pub options: Options,
}

/// A draft's files, with the level that a request means.
pub struct OpenLevel {
    /// The id under which the author plays.
    author: String,
    game: &'static dyn Game,
    editor: &'static dyn LevelEditor,
    files: PackFiles,
    path: String,
}

impl OpenLevel {
    /// Returns `None` if the draft has no level that its game can show.
    ///
    /// # Errors
    /// Fails if the viewer has not signed in, or may not read the version that the draft builds on.
    pub fn find(
        uploads: &Uploads,
        viewer: &Viewer,
        game: &str,
        request: &LevelRequest,
    ) -> Result<Option<Self>, LabError> {
        let author = owner_id(viewer)?.unwrap_or_else(|| INSTRUCTOR_ID.into());
        let (game, files) = (game_named(game)?, uploads.draft_files(viewer, &request.draft)?);
        if files.files().count() > MAX_PACK_FILES {
            return Err(LabError::invalid("the pack is over the limit of 2,000 files"));
        }
        let Some(editor) = game.editor() else { return Ok(None) };
        let levels = BTreeSet::from_iter(editor.levels(&files));
        let wanted = request.levels.iter().find(|path| levels.contains(*path)).cloned();
        let path = wanted.or_else(|| editor.opening_level(&files));
        Ok(path.map(|path| Self { author, game, editor, files, path }))
    }

    /// Makes the request's edit, if it has one, and draws the level.
    pub fn preview(mut self, request: &LevelRequest) -> Preview {
        let mut preview = Preview::default();
        let mut view = self.editor.view(&self.files, &self.path);
        if let Some(edit) = &request.edit {
            let checked =
                view.as_ref().map_or(Err("Mend the errors first.".into()), |it| edit.check(it));
            match checked.and_then(|()| self.editor.apply(&self.files, &self.path, edit)) {
                Ok(edited) => {
                    for (path, text) in &edited.texts {
                        self.files.insert(path, text.as_bytes());
                    }
                    view = self.editor.view(&self.files, &self.path);
                    preview.edited = Some(edited);
                }
                Err(refusal) => preview.refusal = Some(refusal),
            }
        }
        if let Some(view) = &view {
            preview.scene = BASE64_STANDARD.encode(Encoder::new(&view.scene).keyframe());
            preview.pictures = self.pictures(view, &request.known_pictures);
        }
        Preview { level: Some(self.path), view, ..preview }
    }

    fn pictures(&self, view: &LevelView, known: &BTreeSet<String>) -> BTreeMap<String, String> {
        let of_tools = view.tools.iter().filter_map(|tool| tool.sprite.strip_prefix('#'));
        let used = view.scene.picture_hashes().chain(of_tools);
        let wanted: BTreeSet<_> = used.filter(|hash| !known.contains(*hash)).collect();
        let pictures =
            self.files.files().filter(|(path, _)| !wanted.is_empty() && is_picture(path));
        let hashed = pictures.map(|(_, bytes)| (content_hash(bytes), bytes));
        let missing = hashed.filter(|(hash, _)| wanted.contains(hash.as_str()));
        missing.map(|(hash, bytes)| (hash.into(), BASE64_STANDARD.encode(bytes))).collect()
    }

    /// Searches for a way to win, which may take some seconds.
    pub fn solve(&self) -> Solution {
        self.editor.solve(&self.files, &self.path)
    }

    /// Makes the level playable by its author, in place of the last one that they tried.
    ///
    /// # Errors
    /// Fails if the level has errors, and names the first.
    pub fn offer_trial(self, offers: &Offers) -> Result<TrialOffer, LabError> {
        let trial = self.editor.trial(&self.files, &self.path);
        let (pack, report) = Pack::load(self.game, trial.files);
        let cause = || report.errors.first().map(|it| it.message.as_str()).unwrap_or_default();
        let pack =
            pack.ok_or_else(|| LabError::invalid(format!("it cannot be played yet: {}", cause())))?;
        offers.trials.put(self.author, pack);
        Ok(TrialOffer { pack: TRIAL, options: trial.options })
    }
}
