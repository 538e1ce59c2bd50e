//! Who someone is, and whether they may come in.

use std::{
    net::IpAddr,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::Instant,
};

use labcade_engine::{Admitted, Credentials, Viewer};
use labcade_match::{Identity, Refusal};
use labcade_shared::message::{ErrorCode, PERSONAL_CODE};
pub use labcade_storage::store::INSTRUCTOR_ID;
use labcade_storage::store::{Change, Store, coursework::Role};
use labcade_support::lock;

use super::{
    EditLock, LabConfig, LabError, OpenError,
    guesses::WrongGuesses,
    secrets,
    staff::{Actor, member_with_token},
    text::{non_blank, normalize_field, short_name},
    visibility::student,
};

const MAX_LAB_CODE_CHARS: usize = 32;

/// Checks the lab code, the admin token, personal codes and guests' secrets.
///
/// Only [`Accounts::sign_in`] and [`Accounts::change_lab_code`] wait for the disk.
pub struct Accounts {
    store: Arc<Store>,
    lab_code: LabCode,
    admin_token: String,
    /// The file that holds the admin token, unless `--admin-token` gave it.
    token_file: Option<PathBuf>,
    wrong_guesses: Mutex<WrongGuesses>,
}

/// Where the lab code comes from.
enum LabCode {
    /// No code is needed.
    None,
    /// `--lab-code` gave this code.
    Fixed(String),
    /// The code is in the store, where the instructor can change it.
    Stored,
}

/// Which secret let a request in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clearance {
    /// The request has the admin token, or an assistant's.
    AdminToken,
    /// The request has the lab code, or none is needed.
    LabCode,
}

/// Who sent a request.
pub struct Identified {
    /// The sender, who is [`Viewer::Anyone`] if their secret was rejected.
    pub viewer: Viewer,
    /// Why the sender's player secret or admin token was rejected, if it was.
    pub rejection: Option<Refusal>,
}

/// A player who has signed in.
pub struct SignedIn {
    /// The player's identity and secret.
    pub admitted: Admitted,
    /// Whether the player has no personal code.
    pub is_guest: bool,
}

/// The holder of a personal code or of a guest's secret.
struct Account {
    id: String,
    /// The secret in its normal form.
    secret: String,
    /// The name that the roster or the instructor gave, which the player cannot change.
    assigned_name: Option<String>,
    is_guest: bool,
}

impl Accounts {
    pub(crate) fn open(
        config: &LabConfig,
        store: &Arc<Store>,
        edit_lock: &EditLock,
    ) -> Result<Self, OpenError> {
        let (admin_token, token_file) = match non_blank(&config.admin_token) {
            Some(token) => (token.into(), None),
            None => {
                (secrets::kept_token(&config.data)?, Some(config.data.join(secrets::TOKEN_FILE)))
            }
        };
        let lab_code = match non_blank(&config.lab_code) {
            Some(code) => LabCode::Fixed(code.into()),
            None if config.lab_mode => LabCode::Stored,
            None => LabCode::None,
        };
        let is_missing = || store.snapshot().settings.lab_code.is_none();
        if matches!(lab_code, LabCode::Stored) && is_missing() {
            let _guard = edit_lock.acquire()?;
            // Another node may have stored a code while this one waited for the lock.
            if is_missing() {
                store.commit(Change::setting("lab_code", secrets::new_lab_code()))?;
            }
        }
        let (store, wrong_guesses) = (store.clone(), Mutex::default());
        Ok(Self { store, lab_code, admin_token, token_file, wrong_guesses })
    }

    /// Returns the code that is needed to play, watch or list, if there is one.
    pub fn lab_code(&self) -> Option<String> {
        match &self.lab_code {
            LabCode::None => None,
            LabCode::Fixed(code) => Some(code.clone()),
            LabCode::Stored => self.store.snapshot().settings.lab_code.clone(),
        }
    }

    /// Returns true if the instructor can change the lab code.
    pub fn can_change_lab_code(&self) -> bool {
        matches!(self.lab_code, LabCode::Stored)
    }

    /// Replaces the lab code with `typed`, or with a random code if `typed` is blank.
    pub fn change_lab_code(&self, typed: &str) -> Result<(), LabError> {
        if !self.can_change_lab_code() {
            let message = "the code can be changed only under --lab without --lab-code";
            return Err(LabError::conflict(message));
        }
        let code =
            normalize_field(&secrets::normalize_code(typed), "the code", MAX_LAB_CODE_CHARS)?;
        let code = code.unwrap_or_else(secrets::new_lab_code);
        if !code.bytes().all(|c| c.is_ascii_alphanumeric()) {
            return Err(LabError::invalid("a lab code holds only the letters A to Z and digits"));
        }
        Ok(self.store.commit(Change::setting("lab_code", code))?)
    }

    /// Returns the admin token and the file that holds it, unless `--admin-token` gave the token.
    pub(crate) fn generated_token(&self) -> Option<(&str, &Path)> {
        Some((&self.admin_token, self.token_file.as_deref()?))
    }

    /// Checks that a request's bearer token is the admin token or an assistant's.
    pub fn check_staff(&self, credentials: &Credentials) -> Result<Actor, Refusal> {
        self.actor(&credentials.bearer)
            .ok_or_else(|| self.refuse_bearer(credentials, "the admin token"))
    }

    /// Checks that a request's bearer token is a worker's, and returns the worker's id.
    pub fn check_worker(&self, credentials: &Credentials) -> Result<String, Refusal> {
        let worker = self.member(&credentials.bearer, Role::Worker);
        worker.ok_or_else(|| self.refuse_bearer(credentials, "a worker's token"))
    }

    /// Returns true if a request's only claim to be staff is an assistant's token.
    pub fn is_assistant(&self, credentials: &Credentials) -> bool {
        let actor = self.actor(&credentials.bearer).or_else(|| self.actor(&credentials.player));
        matches!(actor, Some(Actor::Assistant(_)))
    }

    /// Derives a secret that no one can work out without the admin token.
    pub(crate) fn sign(&self, subject: &str) -> String {
        secrets::hash(&secrets::hash(&format!("{}\n{subject}", self.admin_token)))
    }

    /// Checks that a request has the lab code, or the admin token in its place.
    pub fn check_lab_code(&self, credentials: &Credentials) -> Result<Clearance, Refusal> {
        let Credentials { code, player, bearer, address } = credentials;
        if self.actor(bearer).or_else(|| self.actor(player)).is_some() {
            return Ok(Clearance::AdminToken);
        }
        let Some(needed) = self.lab_code() else { return Ok(Clearance::LabCode) };
        let is_right = |code| {
            secrets::matches(&secrets::normalize_code(&needed), &secrets::normalize_code(code))
        };
        match non_blank(code) {
            Some(code) if is_right(code) => Ok(Clearance::LabCode),
            None if bearer.is_none() || self.is_known(bearer) => {
                Err(Refusal::new(ErrorCode::BadCode, "this lab needs its lab code"))
            }
            None => Err(self.refuse_guess(*address, "this lab needs its lab code")),
            Some(_) => Err(self.refuse_guess(*address, "that is not this lab's code")),
        }
    }

    /// Checks the lab code, and finds out who sent a request. Someone whose own secret is rejected
    /// may still see what anyone may.
    pub fn identify(&self, credentials: &Credentials) -> Result<Identified, Refusal> {
        let address = credentials.address;
        if self.check_lab_code(credentials)? == Clearance::AdminToken {
            return Ok(Identified { viewer: Viewer::Instructor, rejection: None });
        }
        let account = non_blank(&credentials.player).map(|secret| self.account(secret, address));
        let (viewer, rejection) = match account {
            Some(Ok(account)) => (Viewer::Player(account.id), None),
            Some(Err(refusal)) => (Viewer::Anyone, Some(refusal)),
            None if credentials.bearer.is_some() => {
                (Viewer::Anyone, Some(self.refuse_bearer(credentials, "the admin token")))
            }
            None => (Viewer::Anyone, None),
        };
        Ok(Identified { viewer, rejection })
    }

    /// Identifies a sender as [`Accounts::identify`] does, but never as the instructor. The lobby
    /// and the wall use this, so that they show no more on the instructor's own machine.
    pub fn identify_as_student(&self, credentials: &Credentials) -> Result<Identified, Refusal> {
        let mut identified = self.identify(credentials)?;
        if identified.viewer == Viewer::Instructor {
            let secret = non_blank(&credentials.player);
            let account = secret.and_then(|secret| self.account(secret, credentials.address).ok());
            identified.viewer = account.map_or(Viewer::Anyone, |it| Viewer::Player(it.id));
        }
        Ok(identified)
    }

    /// Signs a player in under their secret, or as a new guest if they have none, and records the
    /// visit. `name` is used only for a guest whom the instructor has not renamed.
    pub fn sign_in(
        &self,
        credentials: &Credentials,
        name: Option<&str>,
    ) -> Result<SignedIn, Refusal> {
        self.check_lab_code(credentials)?;
        if self.actor(&credentials.player).is_some() {
            // Clients save the secret that they are sent, so the admin token is never sent back.
            let identity = Identity { id: INSTRUCTOR_ID.into(), name: "Instructor".into() };
            let admitted = Admitted { identity, secret: secrets::new_guest_secret() };
            return Ok(SignedIn { admitted, is_guest: true });
        }
        let secret =
            non_blank(&credentials.player).map_or_else(secrets::new_guest_secret, String::from);
        let Account { id, secret, assigned_name, is_guest } =
            self.account(&secret, credentials.address)?;
        // Only a guest whom no confirmed change knows has to wait behind the store's writes.
        let earlier_name = || {
            non_blank(&credentials.player)?;
            let known = self.store.players([id.as_str()]).ok()?.remove(&id);
            Some(known.or_else(|| self.store.player(&id).ok()?)?.name)
        };
        let name = assigned_name.or(name.map(String::from)).or_else(earlier_name);
        let name = name.unwrap_or_else(|| "Guest".into());
        self.store.note(Change::Seen { player: id.clone(), name: name.clone() });
        Ok(SignedIn { admitted: Admitted { identity: Identity { id, name }, secret }, is_guest })
    }

    /// Checks that the player with this id may begin a match. This never blocks.
    pub(crate) fn check_may_play(&self, id: &str) -> Result<(), Refusal> {
        let snapshot = self.store.snapshot();
        let refuse = |message: String| Err(Refusal::new(ErrorCode::BadCode, message));
        match student(id, &snapshot) {
            Some(student) if !snapshot.is_active(&student.class) => {
                refuse(format!("your class has ended, so your {PERSONAL_CODE} no longer works"))
            }
            None if !snapshot.settings.guests && id != INSTRUCTOR_ID => {
                refuse(format!("guests cannot play in this lab; enter your {PERSONAL_CODE}"))
            }
            _ if snapshot.players.get(id).is_some_and(|player| player.barred) => {
                Err(Refusal::new(ErrorCode::Kicked, "the instructor has barred you"))
            }
            _ => Ok(()),
        }
    }

    /// Finds the holder of a personal code or a guest's secret, and checks that they may play.
    fn account(&self, secret: &str, address: IpAddr) -> Result<Account, Refusal> {
        let snapshot = self.store.snapshot();
        let account = if let Some(id) = secrets::guest_id(secret) {
            let assigned_name = snapshot.players.get(&id).and_then(|guest| guest.alias.clone());
            Account { id, secret: secret.into(), assigned_name, is_guest: true }
        } else {
            let secret = secrets::normalize_personal_code(secret);
            let unknown = format!(
                "that is not a {PERSONAL_CODE} of this lab, or the instructor has removed it"
            );
            let student = snapshot.student_with_code(&secret);
            let student = student.ok_or_else(|| self.refuse_guess(address, &unknown))?;
            let assigned_name = Some(short_name(student.shown_name()));
            Account { id: student.id.clone(), secret, assigned_name, is_guest: false }
        };
        self.check_may_play(&account.id).map(|()| account)
    }

    fn actor(&self, token: &Option<String>) -> Option<Actor> {
        if secrets::matches(&self.admin_token, non_blank(token)?) {
            return Some(Actor::Instructor);
        }
        self.member(token, Role::Assistant).map(Actor::Assistant)
    }

    /// A token that is in force is no guess, even where it opens nothing.
    fn is_known(&self, token: &Option<String>) -> bool {
        self.actor(token).is_some() || self.member(token, Role::Worker).is_some()
    }

    /// Returns the id of the member of staff who has this token and this role.
    fn member(&self, token: &Option<String>, role: Role) -> Option<String> {
        let snapshot = self.store.snapshot();
        let member = member_with_token(&snapshot, non_blank(token)?)?;
        (member.role == role).then(|| member.id.clone())
    }

    /// Counts a wrong guess from an address, and returns a refusal that is delayed to slow guessing.
    fn refuse_guess(&self, address: IpAddr, message: &str) -> Refusal {
        let delay = lock(&self.wrong_guesses).record(address, Instant::now());
        Refusal { delay, ..Refusal::new(ErrorCode::BadCode, message) }
    }

    fn refuse_bearer(&self, credentials: &Credentials, wanted: &str) -> Refusal {
        if credentials.bearer.is_none() {
            let missing = "this needs the header Authorization: Bearer TOKEN";
            return Refusal::new(ErrorCode::BadToken, missing);
        }
        let message = format!("that is not {wanted}");
        if self.is_known(&credentials.bearer) {
            return Refusal::new(ErrorCode::BadToken, message);
        }
        let refusal = self.refuse_guess(credentials.address, &message);
        Refusal { code: ErrorCode::BadToken, ..refusal }
    }
}
