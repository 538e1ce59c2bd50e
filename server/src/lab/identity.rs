//! Who someone is, and whether they may come in.

use std::{net::IpAddr, time::Instant};

use labcade_shared::message::{ErrorCode, MAX_NAME_CHARS, PERSONAL_CODE};

use super::{Lab, lock, secrets};
use crate::{
    authority::{Admitted, Credentials, Identity, Refusal, Viewer},
    store::Change,
};

/// The id of whoever plays under the admin token, as when trying a student's pack.
pub const INSTRUCTOR: &str = "instructor";

/// The holder of a personal code or a guest's secret.
pub struct Person {
    pub id: String,
    /// Their secret, tidied.
    pub secret: String,
    /// The roster's or the instructor's name for them, which they cannot change.
    pub given_name: Option<String>,
    pub guest: bool,
}

/// Text on one line, with single spaces and nothing that a terminal would act on.
pub fn tidy_text(text: &str) -> String {
    let invisible = |c| matches!(c, '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}');
    let text = text.replace(invisible, "");
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// A roster's name may be longer than games can show.
pub fn short_name(name: &str) -> String {
    name.chars().take(MAX_NAME_CHARS).collect::<String>().trim_end().into()
}

fn given(secret: Option<&String>) -> Option<&str> {
    secret.map(|secret| secret.trim()).filter(|secret| !secret.is_empty())
}

impl Lab {
    /// The code that is needed to play, watch or list.
    pub fn lab_code(&self) -> Option<String> {
        let kept = || self.store.directory().settings.lab_code.clone().filter(|_| self.in_lab_mode);
        self.given_lab_code.clone().or_else(kept)
    }

    pub(super) fn is_admin_token(&self, offered: Option<&String>) -> bool {
        given(offered).is_some_and(|offered| secrets::same(&self.admin_token, offered))
    }

    pub(super) fn wrong_guess(&self, address: IpAddr, message: &str) -> Refusal {
        let delay = lock(&self.guesses).wrong(address, Instant::now());
        Refusal { delay, ..Refusal::new(ErrorCode::BadCode, message) }
    }

    pub(super) fn wrong_token(&self, address: IpAddr) -> Refusal {
        Refusal {
            code: ErrorCode::BadToken,
            ..self.wrong_guess(address, "that is not the admin token")
        }
    }

    /// Checks the lab code, and says whether the admin token stood in for it.
    pub(super) fn pass_gate(&self, credentials: &Credentials) -> Result<bool, Refusal> {
        let Credentials { code, player, bearer, address } = credentials;
        if [bearer, player].into_iter().any(|secret| self.is_admin_token(secret.as_ref())) {
            return Ok(true);
        }
        let Some(needed) = self.lab_code() else { return Ok(false) };
        let is_right =
            |code| secrets::same(&secrets::tidy_code(&needed), &secrets::tidy_code(code));
        match given(code.as_ref()) {
            Some(code) if is_right(code) => Ok(false),
            None if bearer.is_none() => {
                Err(Refusal::new(ErrorCode::BadCode, "this lab needs its lab code"))
            }
            None => Err(self.wrong_guess(*address, "this lab needs its lab code")),
            Some(_) => Err(self.wrong_guess(*address, "that is not this lab's code")),
        }
    }

    /// Whose secret this is, if they may play.
    pub(super) fn person(&self, secret: &str, address: IpAddr) -> Result<Person, Refusal> {
        let directory = self.store.directory();
        let secret = secret.trim();
        let person = if let Some(id) = secrets::guest_id(secret) {
            if !directory.settings.guests {
                let message = format!("guests cannot play in this lab; enter your {PERSONAL_CODE}");
                return Err(Refusal::new(ErrorCode::BadCode, message));
            }
            let given_name = directory.players.get(&id).and_then(|guest| guest.alias.clone());
            Person { id, secret: secret.into(), given_name, guest: true }
        } else {
            let secret = secrets::personal_code(secret);
            let student = directory.student_with_code(&secret);
            let student = student.filter(|student| directory.is_active(&student.class));
            let unknown =
                format!("that is not a {PERSONAL_CODE} of this lab, or its class has ended");
            let student = student.ok_or_else(|| self.wrong_guess(address, &unknown))?;
            let given_name = Some(short_name(student.shown_name()));
            Person { id: student.id.clone(), secret, given_name, guest: false }
        };
        if directory.players.get(&person.id).is_some_and(|player| player.barred) {
            return Err(Refusal::new(ErrorCode::Kicked, "the instructor has barred you"));
        }
        Ok(person)
    }

    /// Who is looking and, if their secret is no good, why. They may still look, as anyone.
    pub(super) fn identify_viewer(
        &self,
        credentials: &Credentials,
    ) -> Result<(Viewer, Option<Refusal>), Refusal> {
        if self.pass_gate(credentials)? {
            return Ok((Viewer::Instructor, None));
        }
        let person = given(credentials.player.as_ref())
            .map(|secret| self.person(secret, credentials.address));
        Ok(match person {
            Some(Ok(person)) => (Viewer::Player(person.id), None),
            Some(Err(refusal)) => (Viewer::Anyone, Some(refusal)),
            None => (
                Viewer::Anyone,
                credentials.bearer.as_ref().map(|_| self.wrong_token(credentials.address)),
            ),
        })
    }

    /// Lets a player in under their secret, or else as a new guest, and notes that they came.
    pub(super) fn sign_in(
        &self,
        credentials: &Credentials,
        name: Option<&str>,
    ) -> Result<(Admitted, bool), Refusal> {
        self.pass_gate(credentials)?;
        if self.is_admin_token(credentials.player.as_ref()) {
            // Clients keep a welcome's secret, so it is never the token.
            let identity = Identity { id: INSTRUCTOR.into(), name: "Instructor".into() };
            return Ok((Admitted { identity, secret: secrets::new_guest_secret() }, true));
        }
        let secret = given(credentials.player.as_ref());
        let secret = secret.map_or_else(secrets::new_guest_secret, String::from);
        let Person { id, secret, given_name, guest } = self.person(&secret, credentials.address)?;
        let earlier_name = || Some(self.store.player(&id).ok()??.name);
        let name = given_name.or(name.map(String::from)).or_else(earlier_name);
        let name = name.unwrap_or_else(|| "Guest".into());
        self.store.note(Change::Seen { player: id.clone(), name: name.clone() });
        Ok((Admitted { identity: Identity { id, name }, secret }, guest))
    }
}
