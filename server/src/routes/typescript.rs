//! Describes the JSON answers in TypeScript, so that tsc can check the web pages against them.

use std::{any::TypeId, collections::BTreeMap, env, fs, path::Path};

use labcade_lab::{
    coursework::{FileContent, FileRow},
    packs::{PackWithFiles, UploadReport},
};
use ts_rs::{Config, TS, TypeVisitor};

use super::*;

const FILE: &str = "assets/web/lib/answers.d.ts";
const UPDATE_VARIABLE: &str = "LABCADE_UPDATE_TYPES";

/// Lists the routes that the pages call. A route's type comes from its handler's signature, unless
/// the handler builds its own response.
fn routes_of_the_pages(out: &mut Declarations) {
    out.route("GET api/lab", lobby::lab_info);
    out.route("GET api/me", lobby::me);
    out.route("POST api/me", lobby::sign_in);
    out.route("GET api/games", lobby::games);
    out.route("GET api/rooms", lobby::rooms);
    out.route("GET api/leaderboard", lobby::leaderboards);
    out.route("GET api/standing", lobby::standing);
    out.route("GET api/replays", replays::list);
    out.route("GET api/contests", contests::public_list);
    out.route("GET api/contests/wall", contests::on_wall);
    out.route("GET api/contests/{id}", contests::public_details);
    out.route("GET api/templates/{game}", uploads::template);
    out.route("GET api/packs", uploads::list_own);
    out.route_of::<UploadReport>("POST api/packs/{game}");
    out.route_of::<UploadReport>("POST api/packs/{game}/draft");
    out.route("POST api/packs/{game}/preview", previews::preview);
    out.route("POST api/packs/{game}/solution", previews::solve);
    out.route("POST api/packs/{game}/trial", previews::offer_trial);
    out.route_of::<PackWithFiles>("GET api/uploads/{id}");
    out.route("DELETE api/uploads/{id}", uploads::remove);
    out.route("GET api/starters", drafts::starters);
    out.route("GET api/drafts", drafts::list);
    out.route("POST api/drafts", drafts::import);
    out.route("POST api/drafts/claim", drafts::claim);
    out.route_of::<labcade_lab::drafts::DraftWithFiles>("GET api/drafts/{id}");
    out.route("PUT api/drafts/{id}", drafts::update);
    out.route("DELETE api/drafts/{id}", drafts::remove);
    out.route("GET api/drafts/{id}/points", drafts::restore_points);
    out.route("POST api/drafts/{id}/points", drafts::add_restore_point);
    out.route("GET api/drafts/{id}/run", drafts::latest_run);
    out.route("POST api/drafts/{id}/run", drafts::start_run);
    out.route("DELETE api/drafts/{id}/run", drafts::stop_run);
    out.route("GET api/coursework", hand_ins::own);
    out.route("GET api/student-games", hand_ins::in_lobby);
    out.route("POST api/contests/{id}/submissions", submissions::hand_in);
    out.route("POST api/contests/{id}/team", hand_ins::join_team);
    out.route("DELETE api/contests/{id}/team", hand_ins::leave_team);
    out.route_of::<Vec<FileRow>>("GET api/submissions/{id}/files");
    out.route_of::<FileContent>("GET api/submissions/{id}/files/{index}");
    out.route("POST api/submissions/{id}/play", submissions::play);

    out.route("GET api/admin/overview", overview::overview);
    out.route("PUT api/admin/settings", control::update_settings);
    out.route("POST api/admin/lab-code", control::change_lab_code);
    out.route("POST api/admin/announce", control::announce);
    out.route("DELETE api/admin/announce", control::withdraw_announcement);
    out.route("POST api/admin/pause", control::pause_all);
    out.route("POST api/admin/resume", control::resume_all);
    out.route("POST api/admin/rooms/{room}/{action}", control::control_room);
    out.route("DELETE api/admin/connections/{id}", players::disconnect);
    out.route("GET api/admin/players", players::search);
    out.route("GET api/admin/ledger", results::ledger);
    out.route("DELETE api/admin/players/{id}", players::erase);
    out.route("PUT api/admin/players/{id}/name", players::rename);
    out.route("POST api/admin/players/{id}/{action}", players::control);
    out.route("POST api/admin/classes", classes::create);
    out.route("PUT api/admin/classes/{id}", classes::rename);
    out.route("POST api/admin/classes/{id}/{action}", classes::control);
    out.route("GET api/admin/roster", classes::roster);
    out.route("PUT api/admin/roster", classes::import_roster);
    out.route("POST api/admin/roster/preview", classes::preview_roster);
    out.route("GET api/admin/gradebook", gradebook::summary);
    out.route("GET api/admin/slips", classes::slips);
    out.route("GET api/admin/results", results::latest);
    out.route("GET api/admin/offers", library::offers);
    out.route("PUT api/admin/offers", library::update_offer);
    out.route("GET api/admin/packs", library::list);
    out.route_of::<UploadReport>("PUT api/admin/packs/{game}/{name}");
    out.route("PUT api/admin/uploads/{id}/approval", library::approve);
    out.route("DELETE api/admin/uploads/{id}/approval", library::withdraw);
    out.route("GET api/admin/contests", contests::list);
    out.route("POST api/admin/contests", contests::create);
    out.route("GET api/admin/contests/{id}", contests::details);
    out.route("PUT api/admin/contests/{id}", contests::update);
    out.route("DELETE api/admin/contests/{id}", contests::remove);
    out.route("POST api/admin/contests/{id}/{action}", contests::control);
    out.route("POST api/admin/contests/{id}/players/{player}/rerun", contests::grant_attempt);
    out.route("DELETE api/admin/contests/{id}/players/{player}/rerun", contests::take_back_attempt);
    out.route("POST api/admin/contests/{id}/entrants/{index}/withdraw", contests::withdraw);
    out.route("POST api/admin/contests/{id}/bouts/{bout}/award", contests::award);
    out.route("GET api/admin/checklists", hand_ins::shipped_checklists);
    out.route("PUT api/admin/contests/{id}/checklist", hand_ins::upload_checklist);
    out.route("POST api/admin/contests/{id}/mark-again", hand_ins::mark_again);
    out.route("GET api/admin/contests/{id}/marks", marks::of_contest);
    out.route("GET api/admin/contests/{id}/forfeits", marks::forfeits);
    out.route("GET api/admin/contests/{id}/players/{player}", marks::of_student);
    out.route("PUT api/admin/contests/{id}/players/{player}/mark", marks::set_mark);
    out.route("PUT api/admin/contests/{id}/players/{player}/deadline", marks::set_deadline);
    out.route("PUT api/admin/contests/{id}/players/{player}/speed", marks::set_speed);
    out.route("PUT api/admin/contests/{id}/players/{player}/team", marks::set_team);
    out.route("DELETE api/admin/submissions/{id}", submissions::remove_staff_file);
    out.route("PUT api/admin/submissions/{id}/approval", submissions::approve);
    out.route("DELETE api/admin/submissions/{id}/approval", submissions::withdraw);
    out.route("GET api/admin/staff", staff::list);
    out.route("POST api/admin/staff", staff::add);
    out.route("DELETE api/admin/staff/{id}", staff::revoke);
}

/// A handler that answers in JSON. `Extractors` is the tuple of its parameters' types.
trait JsonHandler<Extractors> {
    type Body: TS + 'static;
}

macro_rules! impl_json_handler {
    ($(($($extractor:ident),+)),+) => {$(
        impl<Handler, Reply, Body, $($extractor),+> JsonHandler<($($extractor,)+)> for Handler
        where
            Handler: Fn($($extractor),+) -> Reply,
            Reply: Future<Output = Answer<Body>>,
            Body: TS + 'static,
        {
            type Body = Body;
        }
    )+};
}

impl_json_handler!((A), (A, B), (A, B, C), (A, B, C, D), (A, B, C, D, E));

/// The routes, and every named type that their answers contain.
struct Declarations {
    config: Config,
    routes: Vec<String>,
    types: BTreeMap<String, (TypeId, String)>,
}

impl Declarations {
    fn new() -> Self {
        // `JSON.parse` reads every integer as a number, however wide it is in Rust.
        let config = Config::new().with_large_int("number");
        Self { config, routes: Vec::new(), types: BTreeMap::new() }
    }

    fn route<Extractors, Handler: JsonHandler<Extractors>>(&mut self, route: &str, _: Handler) {
        self.route_of::<Handler::Body>(route);
    }

    fn route_of<Body: TS + 'static>(&mut self, route: &str) {
        self.routes.push(format!("  {route:?}: {};\n", Body::name(&self.config)));
        self.visit::<Body>();
    }

    fn file_text(&self) -> String {
        let types: String = self.types.values().map(|(_, text)| format!("\n{text}\n")).collect();
        format!(
            "// The server's JSON answers. Do not edit: server/src/routes/typescript.rs writes this.\n\n\
             export type Routes = {{\n{}}};\n{types}",
            self.routes.concat()
        )
    }
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Built-in types, such as `Vec`, have no output path and need no declaration.
        if T::output_path().is_some() {
            let (name, id) = (T::ident(&self.config), TypeId::of::<T>());
            let text = format!("export{}", one_field_per_line(&T::decl(&self.config)));
            if let Some((known, earlier)) = self.types.insert(name.clone(), (id, text.clone())) {
                // A generic type is one declaration, whatever it is given.
                if known == id {
                    return;
                }
                assert_eq!(earlier, text, "two types in the answers are named {name}");
            }
        }
        T::visit_generics(self);
        T::visit_dependencies(self);
    }
}

/// Lays out a declaration without its doc comments, so that rewording one leaves the file fresh.
fn one_field_per_line(declaration: &str) -> String {
    let code = declaration.split("/**").map(|part| part.rsplit("*/").next().unwrap_or(part));
    let mut text = String::new();
    for word in code.flat_map(str::split_whitespace) {
        let is_field = word.ends_with(':') && !word.ends_with("]:");
        let ends_fields = word.starts_with('}') && text.ends_with(',');
        text += match (is_field, ends_fields) {
            (true, _) => "\n  ",
            (_, true) => "\n",
            _ => " ",
        };
        text += word;
    }
    text
}

#[test]
fn the_pages_have_the_current_types_of_the_answers() {
    let mut declarations = Declarations::new();
    routes_of_the_pages(&mut declarations);
    declarations.visit::<ApiError>();
    declarations.visit::<labcade_shared::message::Welcome>();

    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(FILE);
    if env::var_os(UPDATE_VARIABLE).is_some() {
        fs::write(&path, declarations.file_text()).unwrap();
    }
    assert!(
        fs::read_to_string(&path).unwrap() == declarations.file_text(),
        "{FILE} is stale. Write it again with:\n\
         {UPDATE_VARIABLE}=1 cargo test -p labcade-server --lib routes::typescript"
    );
}
