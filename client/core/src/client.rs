//! Holds what a front end needs to talk to one server as one user.

use std::{
    cell::{Ref, RefCell},
    rc::Rc,
};

use labcade_shared::{
    message::{Controls, GUEST_PREFIX},
    text::{normalize_name, truncate_name},
};

use crate::{
    Address, Bindings, Request, Settings, Socket, Storage, Transport, http::PendingRequest,
    settings::Secrets,
};

/// A server's address, the way to reach it and the user's settings. Clones share the settings.
#[derive(Clone)]
pub struct Client {
    address: Address,
    transport: Rc<dyn Transport>,
    storage: Rc<dyn Storage>,
    settings: Rc<RefCell<Settings>>,
    pub(crate) asks_for_holds: bool,
}

impl Client {
    /// Creates a client and loads the settings. It does not connect to anything.
    pub fn new(address: Address, transport: Rc<dyn Transport>, storage: Rc<dyn Storage>) -> Self {
        let settings = storage.load().and_then(|text| Settings::from_json(&text));
        let settings = Rc::new(RefCell::new(settings.unwrap_or_default()));
        Self { address, transport, storage, settings, asks_for_holds: false }
    }

    /// Returns a client whose lone matches wait for the first press, and rest at deaths and levels.
    #[must_use]
    pub fn with_holds(self) -> Self {
        Self { asks_for_holds: true, ..self }
    }

    /// Returns the server's address.
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// Returns a client for the same user at another server.
    #[must_use]
    pub fn at(&self, address: Address) -> Self {
        Self { address, ..self.clone() }
    }

    /// Borrows the settings. Drop the borrow before changing them.
    pub fn settings(&self) -> Ref<'_, Settings> {
        self.settings.borrow()
    }

    /// Changes the settings and saves them, keeping what other windows have saved meanwhile.
    pub fn change_settings(&self, change: impl FnOnce(&mut Settings)) {
        let before = self.settings().clone();
        let mut after = before.clone();
        change(&mut after);
        if after != before {
            // A page's storage is its own copy, and merging would only add to its download.
            let stored = if cfg!(target_arch = "wasm32") { None } else { self.storage.load() };
            let stored = stored.and_then(|text| Settings::from_json(&text));
            let merged = stored.and_then(|stored| merge(&before, &after, &stored));
            self.storage.save(&merged.as_ref().unwrap_or(&after).to_json());
            self.settings.replace(after);
        }
    }

    /// Returns the name to play under. It is empty if the server is to choose one.
    pub fn name(&self) -> String {
        self.settings().name.clone()
    }

    /// Saves a name, cleaned up and cut to the length that a server accepts.
    pub fn set_name(&self, name: &str) {
        let name = truncate_name(&normalize_name(&name.replace(char::is_control, "")));
        self.change_settings(|settings| settings.name = name);
    }

    /// Saves this server's lab code. An empty code forgets it.
    pub fn set_lab_code(&self, code: &str) {
        self.change_secrets(|secrets| secrets.lab_code = non_empty(code));
    }

    /// Sets the secret that identifies the user to this server. A guest's secret is saved. A
    /// personal code lasts only for this run, since the next student may sit at the same machine.
    pub fn set_player(&self, secret: &str) {
        self.change_secrets(|secrets| match non_empty(secret) {
            Some(code) if !code.starts_with(GUEST_PREFIX) => secrets.personal_code = Some(code),
            guest => (secrets.player, secrets.personal_code) = (guest, None),
        });
    }

    /// Returns a game's default bindings, with the user's changes.
    pub fn bindings(&self, game: &str, controls: &Controls) -> Bindings {
        let mut bindings = controls.bindings.clone();
        for (key, buttons) in self.settings().bindings.get(game).into_iter().flatten() {
            if let Some(default) = bindings.get_mut(key) {
                default.clone_from(buttons);
            }
        }
        bindings
    }

    /// Binds a key to one button of the keyboard or the mouse. The key keeps its buttons on the
    /// other device. If that takes another key's only button, the other key gets the buttons that
    /// were replaced.
    pub fn rebind(&self, game: &str, controls: &Controls, key: &str, button: &str) {
        let mut bindings = self.bindings(game, controls);
        let Some(buttons) = bindings.get_mut(key) else { return };
        let replaced: Vec<_> =
            buttons.extract_if(.., |old| is_pointer(old) == is_pointer(button)).collect();
        buttons.insert(0, button.into());
        for (_, buttons) in bindings.iter_mut().filter(|(other, _)| *other != key) {
            if buttons.as_slice() == [button] {
                buttons.extend(replaced.iter().cloned());
            }
            buttons.retain(|old| old != button);
        }
        bindings.retain(|key, buttons| controls.bindings.get(key) != Some(buttons));
        self.change_settings(|settings| drop(settings.bindings.insert(game.into(), bindings)));
    }

    /// Goes back to a game's default bindings.
    pub fn reset_bindings(&self, game: &str) {
        self.change_settings(|settings| drop(settings.bindings.remove(game)));
    }

    pub(crate) fn secrets(&self) -> Secrets {
        let known = self.settings().servers.get(&self.address.to_string()).cloned();
        let mut secrets = known.unwrap_or_default();
        secrets.player = secrets.personal_code.take().or(secrets.player);
        secrets
    }

    pub(crate) fn open_socket(&self) -> Box<dyn Socket> {
        self.transport.open(&self.address.socket())
    }

    pub(crate) fn get(&self, route: &str) -> PendingRequest {
        self.request(route, None)
    }

    pub(crate) fn request(&self, route: &str, body: Option<Vec<u8>>) -> PendingRequest {
        let Secrets { player, lab_code, .. } = self.secrets();
        let headers = [("X-Lab-Code", lab_code), ("X-Player", player)].into_iter();
        let printable = |value: &String| value.bytes().all(|byte| (b' '..=b'~').contains(&byte));
        let headers = headers.filter_map(|(name, value)| Some((name, value.filter(printable)?)));
        let request = Request { url: self.address.http(route), headers: headers.collect(), body };
        PendingRequest::new(self.transport.fetch(request))
    }

    fn change_secrets(&self, change: impl FnOnce(&mut Secrets)) {
        let server = self.address.to_string();
        self.change_settings(|settings| change(settings.servers.entry(server).or_default()));
    }
}

fn non_empty(text: &str) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

fn is_pointer(button: &str) -> bool {
    button.starts_with("Mouse") || button == "Touch"
}

/// Applies to `stored` the changes that lead from `before` to `after`.
fn merge(before: &Settings, after: &Settings, stored: &Settings) -> Option<Settings> {
    use serde_json::Value;

    fn apply(before: &Value, after: &Value, stored: &mut Value) {
        match (before, after, stored) {
            (Value::Object(before), Value::Object(after), Value::Object(stored)) => {
                stored.retain(|name, _| after.contains_key(name) || !before.contains_key(name));
                for (name, value) in after {
                    let old = before.get(name).unwrap_or(&Value::Null);
                    apply(old, value, stored.entry(name).or_insert_with(|| value.clone()));
                }
            }
            (Value::Null, Value::Object(_), stored @ Value::Object(_)) => {
                apply(&Value::Object(serde_json::Map::new()), after, stored);
            }
            (_, _, stored) if before != after => stored.clone_from(after),
            _ => {}
        }
    }

    let [before, after, stored] = [before, after, stored].map(|it| serde_json::to_value(it).ok());
    let mut stored = stored?;
    apply(&before?, &after?, &mut stored);
    serde_json::from_value(stored).ok()
}
