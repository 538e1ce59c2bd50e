//! Runs random sequences of a term's acts against a model of what each viewer should then see.
//! `LABCADE_SEEDS` sets how many terms there are.

use std::collections::{BTreeMap, BTreeSet};

use labcade_harness::{HandIn, SHORT, Server, column, text};
use rand::{Rng, SeedableRng, rngs::StdRng, seq::IteratorRandom};
use serde_json::{Value, json};

use crate::contests::{Contest, STATUE};

const ACTS_IN_A_TERM: usize = 75;

struct Person {
    id: String,
    secret: String,
    /// The name on the roster, or a guest's first.
    own_name: String,
    /// Every name that the person has had. The last is the present one.
    names: Vec<String>,
    /// A guest has no class of their own.
    class: Option<usize>,
    is_erased: bool,
}

struct Class {
    id: String,
    is_archived: bool,
}

/// The one version of a pack or fighter.
struct Upload {
    id: String,
    name: String,
    owner: usize,
    class: usize,
    is_fighter: bool,
    is_approved: bool,
    is_deleted: bool,
}

/// A result that the server has confirmed.
struct Played {
    id: String,
    score: String,
    player: usize,
    class: usize,
    upload: Option<usize>,
    is_attempt: bool,
}

/// A finished contest, with each of its rows by the person that it belongs to.
struct Finished {
    contest: Contest,
    rows: BTreeMap<usize, Value>,
}

/// A hand-in, with each student's work by their person.
struct Coursework {
    hand_in: HandIn,
    class: usize,
    is_released: bool,
    work: BTreeMap<usize, Work>,
}

#[derive(Default)]
struct Work {
    /// Each version's id and content, oldest first.
    versions: Vec<(String, String)>,
    /// The mark, with the name of whoever gave it.
    mark: Option<(u8, String)>,
    is_extended: bool,
}

struct Term {
    lab: Server,
    random: StdRng,
    names_made: usize,
    classes: Vec<Class>,
    taught: usize,
    people: Vec<Person>,
    uploads: Vec<Upload>,
    played: Vec<Played>,
    finished: Vec<Finished>,
    coursework: Vec<Coursework>,
    /// The name, id and token of the assistant, while there is one.
    assistant: Option<[String; 3]>,
    history: Vec<&'static str>,
}

/// Each act returns `None` if the term is not ready for it.
type Act = fn(&mut Term) -> Option<()>;

const ACTS: &[(&str, usize, Act)] = &[
    ("import", 3, Term::import),
    ("sign in", 2, Term::sign_in),
    ("play", 8, Term::play),
    ("upload", 6, Term::upload),
    ("approve", 3, Term::toggle_approval),
    ("rename", 2, Term::rename),
    ("delete", 2, Term::delete),
    ("assignment", 2, Term::assignment),
    ("tournament", 3, Term::tournament),
    ("set a hand-in", 2, Term::set_hand_in),
    ("hand in", 5, Term::hand_in),
    ("mark", 4, Term::mark),
    ("extend", 2, Term::extend),
    ("release", 2, Term::toggle_release),
    ("appoint", 2, Term::toggle_assistant),
    ("teach", 1, Term::teach),
    ("archive", 1, Term::toggle_archive),
    ("erase", 1, Term::erase),
    ("kill", 1, Term::kill),
    ("restart", 1, Term::restart),
];

/// These methods act on the server, and on the model alike.
impl Term {
    fn new(seed: u64) -> Self {
        let lab = Server::start_lab();
        let ids = ["default".into(), lab.teach_new_class("Second")];
        let classes = ids.map(|id| Class { id, is_archived: false }).into();
        let (people, uploads, played, finished, history) = Default::default();
        let random = StdRng::seed_from_u64(seed);
        Self {
            lab,
            random,
            names_made: 0,
            classes,
            taught: 1,
            people,
            uploads,
            played,
            finished,
            coursework: Vec::new(),
            assistant: None,
            history,
        }
    }

    /// Makes a name that is part of no other.
    fn new_name(&mut self) -> String {
        self.names_made += 1;
        format!("Name{}x", self.names_made)
    }

    fn pick(&mut self, count: usize, suits: impl Fn(&Self, usize) -> bool) -> Option<usize> {
        Vec::from_iter((0..count).filter(|&it| suits(self, it)))
            .into_iter()
            .choose(&mut self.random)
    }

    fn pick_player(&mut self) -> Option<usize> {
        self.pick(self.people.len(), Self::may_play)
    }

    fn import(&mut self) -> Option<()> {
        let class = self.pick(2, |term, it| !term.classes[it].is_archived)?;
        let own_name = self.new_name();
        let known = self.people.iter().filter(|it| it.class == Some(class) && !it.is_erased);
        let names = known.map(|it| &it.own_name).chain([&own_name]);
        let rows: String =
            names.map(|name| format!("{name},{}\n", name.trim_start_matches("Name"))).collect();
        let request = format!("PUT roster?class={}", self.classes[class].id);
        let roster = self.lab.admin(&request, format!("Name,ID\n{rows}")).ok().json();
        let student = roster.as_array()?.last()?;
        let [id, secret] = ["id", "code"].map(|field| text(&student[field]).into());
        let (names, class) = (vec![own_name.clone()], Some(class));
        self.people.push(Person { id, secret, own_name, names, class, is_erased: false });
        Some(())
    }

    fn sign_in(&mut self) -> Option<()> {
        let own_name = self.new_name();
        let secret = self.lab.guest(&own_name);
        let (id, names) = (text(&self.lab.person(&own_name)["id"]).into(), vec![own_name.clone()]);
        self.people.push(Person { id, secret, own_name, names, class: None, is_erased: false });
        Some(())
    }

    fn play(&mut self) -> Option<()> {
        let player = self.pick_player()?;
        let upload = self.pick(self.uploads.len(), |term, it| {
            let it = &term.uploads[it];
            let is_there = !it.is_fighter && !it.is_deleted && !term.classes[it.class].is_archived;
            is_there && (it.is_approved || it.owner == player)
        });
        let upload = upload.filter(|_| self.random.random_ratio(3, 4));
        let pack = upload.map_or("short", |it| &self.uploads[it].name);
        self.win(
            json!({"player": self.people[player].secret, "pack": pack}),
            player,
            upload,
            false,
        );
        Some(())
    }

    fn win(&mut self, join: Value, player: usize, upload: Option<usize>, is_attempt: bool) {
        let mut socket = self.lab.join(join);
        socket.message("welcome");
        let result = crate::contests::win(&mut socket);
        socket.send(json!({"type": "leave"}));
        socket.ping();
        let (id, score) = (text(&result["match"]).into(), result["seats"][0]["score"].to_string());
        self.played.push(Played {
            id,
            score,
            player,
            class: self.class_of(Some(player)),
            upload,
            is_attempt,
        });
    }

    fn upload(&mut self) -> Option<()> {
        let (owner, is_fighter) = (self.pick_player()?, self.random.random());
        self.upload_by(owner, is_fighter)
    }

    fn upload_by(&mut self, owner: usize, is_fighter: bool) -> Option<()> {
        let name = format!("Upload{}x", self.uploads.len());
        let (game, file) = if is_fighter { ("arena", STATUE) } else { ("demolition", SHORT) };
        let id = self.lab.upload(&self.people[owner].secret, game, &name, file);
        let class = self.class_of(Some(owner));
        self.uploads.push(Upload {
            id,
            name,
            owner,
            class,
            is_fighter,
            is_approved: false,
            is_deleted: false,
        });
        Some(())
    }

    fn toggle_approval(&mut self) -> Option<()> {
        let upload = self.pick(self.uploads.len(), |term, it| !term.uploads[it].is_deleted)?;
        let upload = &mut self.uploads[upload];
        upload.is_approved ^= true;
        let method = if upload.is_approved { "PUT" } else { "DELETE" };
        self.lab.admin(&format!("{method} uploads/{}/approval", upload.id), "").ok();
        Some(())
    }

    fn rename(&mut self) -> Option<()> {
        let person = self.pick(self.people.len(), |term, it| !term.people[it].is_erased)?;
        let (name, person) = (self.new_name(), &mut self.people[person]);
        self.lab
            .admin(&format!("PUT players/{}/name", person.id), json!({"name": name}).to_string())
            .ok();
        person.names.push(name);
        Some(())
    }

    fn delete(&mut self) -> Option<()> {
        let upload = self.pick(self.uploads.len(), |term, it| {
            let it = &term.uploads[it];
            !it.is_deleted && !it.is_approved && term.may_play(it.owner)
        })?;
        let upload = &mut self.uploads[upload];
        let request = format!("DELETE /api/uploads/{}", upload.id);
        self.lab.as_player(&self.people[upload.owner].secret, &request, "").ok();
        upload.is_deleted = true;
        Some(())
    }

    fn assignment(&mut self) -> Option<()> {
        let is_in_class = |term: &Self, it: usize| {
            term.may_play(it) && term.people[it].class == Some(term.taught)
        };
        let player = self.pick(self.people.len(), is_in_class)?;
        let contest = Contest::create(&self.lab, json!({"kind": "assignment"}));
        self.win(contest.join(&self.people[player].secret), player, None, true);
        contest.post(&self.lab, "end");
        let rows = self.rows_of(&contest, &[]);
        assert_eq!(Vec::from_iter(rows.keys()), [&player]);
        self.finished.push(Finished { contest, rows });
        Some(())
    }

    fn tournament(&mut self) -> Option<()> {
        // Two of the class having a fighter by chance would be too rare.
        let is_taught =
            |term: &Self, it| term.may_play(it) && term.class_of(Some(it)) == term.taught;
        let newcomer = self.pick(self.people.len(), is_taught)?;
        self.upload_by(newcomer, true);

        let is_entrant = |it: &&Upload| {
            it.is_fighter
                && !it.is_deleted
                && self.class_of(Some(it.owner)) == self.taught
                && it.class == self.taught
        };
        let by_owner: BTreeMap<_, _> =
            self.uploads.iter().filter(is_entrant).map(|it| (it.owner, &*it.id)).collect();
        let (owners, ids): (Vec<_>, Vec<_>) = by_owner.into_iter().take(3).unzip();
        let contest = (ids.len() >= 2).then(|| Contest::of_fighters(&self.lab, &ids))?;
        let rows = self.rows_of(&contest, &owners);
        self.finished.push(Finished { contest, rows });
        Some(())
    }

    /// The deadline has passed, so that an extension shows.
    fn set_hand_in(&mut self) -> Option<()> {
        (self.coursework.len() < 3).then_some(())?;
        let hand_in = HandIn::set(&self.lab, json!({"points": 100, "deadline": 1}));
        self.coursework.push(Coursework {
            hand_in,
            class: self.taught,
            is_released: false,
            work: BTreeMap::new(),
        });
        Some(())
    }

    /// Picks a hand-in, and a student who may hand in for it.
    fn pick_work(&mut self) -> Option<(usize, usize)> {
        let index = self.pick(self.coursework.len(), |_, _| true)?;
        let class = Some(self.coursework[index].class);
        Some((
            index,
            self.pick(self.people.len(), |term, it| {
                term.may_play(it) && term.people[it].class == class
            })?,
        ))
    }

    fn hand_in(&mut self) -> Option<()> {
        let ((index, person), content) =
            (self.pick_work()?, format!("Work{}x", self.history.len()));
        let Coursework { hand_in, work, .. } = &mut self.coursework[index];
        let id = hand_in.submit(&self.lab, &self.people[person].secret, "work.txt", &content);
        work.entry(person).or_default().versions.push((id, content));
        Some(())
    }

    /// Changes one student's work as the assistant if there is one, and returns it with who did.
    fn decide(&mut self, what: &str, body: &Value) -> Option<(&mut Work, String)> {
        let (index, person) = self.pick_work()?;
        let Coursework { hand_in, work, .. } = &mut self.coursework[index];
        let (name, token) =
            self.assistant.as_ref().map_or(("Instructor", &self.lab.token), |it| (&it[0], &it[2]));
        let request =
            format!("PUT contests/{}/players/{}/{what}", hand_in.0, self.people[person].id);
        self.lab.as_staff(token, &request, body.to_string()).ok();
        Some((work.entry(person).or_default(), name.into()))
    }

    fn mark(&mut self) -> Option<()> {
        let mark = self.random.random_range(0..=100);
        let (work, by) = self.decide("mark", &json!({"mark": mark}))?;
        work.mark = Some((mark, by));
        Some(())
    }

    fn extend(&mut self) -> Option<()> {
        self.decide("deadline", &json!({"deadline": "2200-01-01T00:00:00Z"}))?.0.is_extended = true;
        Some(())
    }

    fn toggle_release(&mut self) -> Option<()> {
        let index = self.pick(self.coursework.len(), |_, _| true)?;
        let Coursework { hand_in, is_released, .. } = &mut self.coursework[index];
        *is_released ^= true;
        hand_in.admin(&self.lab, "PUT", json!({"released": is_released}));
        Some(())
    }

    fn toggle_assistant(&mut self) -> Option<()> {
        if let Some([_, id, _]) = self.assistant.take() {
            self.lab.admin(&format!("DELETE staff/{id}"), "").ok();
        } else {
            let name = self.new_name();
            let [id, token] = self.lab.add_staff(&name, "assistant");
            self.assistant = Some([name, id, token]);
        }
        Some(())
    }

    fn teach(&mut self) -> Option<()> {
        self.taught =
            self.pick(2, |term, it| it != term.taught && !term.classes[it].is_archived)?;
        self.lab.admin(&format!("POST classes/{}/teach", self.classes[self.taught].id), "").ok();
        Some(())
    }

    fn toggle_archive(&mut self) -> Option<()> {
        let class = &mut self.classes[1 - self.taught];
        class.is_archived ^= true;
        let action = if class.is_archived { "archive" } else { "restore" };
        self.lab.admin(&format!("POST classes/{}/{action}", class.id), "").ok();
        // The pack that everyone plays is archived with the class that it was uploaded in.
        self.lab.admin("PUT packs/demolition/short", SHORT).ok();
        Some(())
    }

    fn erase(&mut self) -> Option<()> {
        let person = self.pick(self.people.len(), |term, it| !term.people[it].is_erased)?;
        self.lab.admin(&format!("DELETE players/{}", self.people[person].id), "").ok();
        self.people[person].is_erased = true;
        for upload in self.uploads.iter_mut().filter(|it| it.owner == person) {
            (upload.is_deleted, upload.is_approved) = (true, false);
        }
        Some(())
    }

    fn kill(&mut self) -> Option<()> {
        self.lab.restart();
        Some(())
    }

    fn restart(&mut self) -> Option<()> {
        self.lab.terminate();
        self.kill()
    }
}

/// These methods compare the server with the model. A viewer is a person, or else a visitor.
impl Term {
    fn may_play(&self, person: usize) -> bool {
        let person = &self.people[person];
        !person.is_erased && person.class.is_none_or(|class| !self.classes[class].is_archived)
    }

    fn class_of(&self, viewer: Option<usize>) -> usize {
        viewer.and_then(|it| self.people[it].class).unwrap_or(self.taught)
    }

    fn may_watch(&self, viewer: Option<usize>, played: &Played) -> bool {
        let upload = played.upload.map(|it| &self.uploads[it]);
        let is_gone = [played.player]
            .into_iter()
            .chain(upload.map(|it| it.owner))
            .any(|it| self.people[it].is_erased);
        let is_open =
            upload.is_none_or(|it| !it.is_deleted && (it.is_approved || Some(it.owner) == viewer));
        let is_public = is_open && !played.is_attempt && played.class == self.class_of(viewer);
        !is_gone && (is_public || viewer == Some(played.player))
    }

    /// Reads a contest's marks. `authors` are those of a tournament's entrants.
    fn rows_of(&self, contest: &Contest, authors: &[usize]) -> BTreeMap<usize, Value> {
        let details = contest.details(&self.lab);
        let Some(rows) = details["rows"].as_array() else {
            let row = |(entrant, &author): (usize, &usize)| {
                let standing =
                    details["table"].as_array().unwrap().iter().find(|it| it["entrant"] == entrant);
                let who = &details["entrants"][entrant];
                (
                    author,
                    json!([
                        standing,
                        who["name"],
                        who["student_id"],
                        who["withdrawn"],
                        details["bouts"]
                    ]),
                )
            };
            return authors.iter().enumerate().map(row).collect();
        };
        let row = |row: &Value| {
            let person = self.people.iter().position(|it| row["player_id"] == it.id).unwrap();
            (
                person,
                json!(["student_id", "score", "attempts", "replay", "late"].map(|it| &row[it])),
            )
        };
        rows.iter().filter(|row| row["status"] == "done").map(row).collect()
    }

    fn check_export(&self) {
        let rows = self.lab.export("?class=all").into_iter().filter(|row| row["kind"] != "bot");
        let mut rows: Vec<_> = rows
            .map(|row| ["match", "player", "score", "class"].map(|it| row[it].clone()))
            .collect();
        let expected =
            self.played.iter().filter(|it| !self.people[it.player].is_erased).map(|it| {
                let name = self.people[it.player].names.last().unwrap();
                [&it.id, name, &it.score, ["My class", "Second"][it.class]].map(String::from)
            });
        let mut expected: Vec<_> = expected.collect();
        rows.sort();
        expected.sort();
        assert_eq!(rows, expected);
    }

    fn check_contests(&self) {
        for Finished { contest, rows } in &self.finished {
            let now = self.rows_of(contest, &Vec::from_iter(rows.keys().copied()));
            for (person, row) in rows.iter().filter(|(it, _)| !self.people[**it].is_erased) {
                assert_eq!(now.get(person), Some(row));
            }
        }
    }

    fn check_coursework(&self) {
        for Coursework { hand_in, work, .. } in &self.coursework {
            let rows = hand_in.rows(&self.lab);
            for (&person, Work { versions, mark, is_extended }) in work {
                let row = rows.iter().find(|row| row["player_id"] == self.people[person].id);
                let Some(row) = row else {
                    assert!(self.people[person].is_erased);
                    continue;
                };
                let (counts, (mark, by)) = (&row["versions"][0], mark.clone().unzip());
                let late = versions.last().map(|_| !is_extended);
                assert_eq!(
                    json!([
                        row["version_count"],
                        counts["id"],
                        counts["late"],
                        row["mark"]["mark"],
                        row["mark"]["by"],
                        false
                    ]),
                    json!([
                        versions.len(),
                        versions.last().map(|it| &it.0),
                        late,
                        mark,
                        by,
                        self.people[person].is_erased
                    ])
                );
            }
        }
    }

    fn check_own_work(&self, viewer: Option<usize>, secret: &str) {
        let own = self.lab.get_as(secret, "/api/coursework")["hand_ins"].take();
        let class = self.coursework.iter().rev().filter(|it| it.class == self.class_of(viewer));
        let expected = class.map(|it| {
            let work = viewer.and_then(|viewer| it.work.get(&viewer));
            let mark = work.and_then(|work| work.mark.as_ref()).filter(|_| it.is_released);
            json!([it.hand_in.0, work.map_or(0, |work| work.versions.len()), mark.map(|it| it.0)])
        });
        let shown = own.as_array().unwrap().iter();
        let shown = shown
            .map(|it| json!([it["id"], it["work"]["version_count"], it["work"]["mark"]["mark"]]));
        assert_eq!(Vec::from_iter(shown), Vec::from_iter(expected));
        for (&person, work) in self.coursework.iter().flat_map(|it| &it.work) {
            for (id, content) in &work.versions {
                let answer =
                    self.lab.as_player(secret, &format!("GET /api/submissions/{id}/file"), "");
                assert_eq!(
                    answer.text() == *content,
                    viewer == Some(person),
                    "{id} for {viewer:?}"
                );
            }
        }
    }

    fn check_viewer(&self, viewer: Option<usize>) {
        let secret = viewer.map_or("", |it| &self.people[it].secret);
        self.check_own_work(viewer, secret);
        let lists = ["replays", "rooms", "leaderboard", "games", "contests", "contests/wall"];
        let lists = lists.map(|list| self.lab.get_as(secret, &format!("/api/{list}")));
        let listed: BTreeSet<_> = column(&lists[0], "id").into_iter().map(text).collect();
        let mut seen = json!(lists).to_string();
        for played in &self.played {
            let may_watch = self.may_watch(viewer, played);
            assert_eq!(listed.contains(&*played.id), may_watch, "{} for {viewer:?}", played.id);
            let answer = self.lab.replay_as(secret, &played.id);
            assert_eq!(answer.status == 200, may_watch, "{} for {viewer:?}", played.id);
            if may_watch {
                let upload = played.upload.map(|it| &self.uploads[it]);
                let is_owner = upload.is_some_and(|it| Some(it.owner) == viewer && !it.is_deleted);
                assert_eq!(answer.replay().files().next().is_some(), is_owner);
                seen += &answer.readable();
            }
        }
        for (number, person) in self.people.iter().enumerate() {
            let is_elsewhere = person.class.is_some_and(|it| it != self.class_of(viewer));
            let present = usize::from(!person.is_erased && !is_elsewhere);
            for name in &person.names[..person.names.len() - present] {
                assert!(!seen.contains(name), "{viewer:?} got {name} of {number}: {seen}");
            }
        }
        for upload in self.uploads.iter().filter(|it| self.people[it.owner].is_erased) {
            assert!(!seen.contains(&upload.name), "{viewer:?} got {}", upload.name);
        }
    }
}

impl Drop for Term {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the acts were {:?}", self.history);
        }
    }
}

#[test]
fn after_every_act_of_a_term_marks_hold_and_no_viewer_gets_too_much() {
    let seeds = std::env::var("LABCADE_SEEDS").map_or(3, |count| count.parse().unwrap());
    let mut done = BTreeSet::new();
    for seed in 0..seeds {
        eprintln!("seed {seed}");
        let mut term = Term::new(seed);
        while term.history.len() < ACTS_IN_A_TERM {
            let weighted = ACTS.iter().flat_map(|act| std::iter::repeat_n(act, act.1));
            let (name, _, act) = weighted.choose(&mut term.random).unwrap();
            term.history.push(name);
            if act(&mut term).is_none() {
                term.history.pop();
                continue;
            }
            done.insert(name);
            term.check_export();
            term.check_contests();
            term.check_coursework();
            let viewers = [None, term.pick_player(), term.pick_player()];
            viewers.into_iter().for_each(|viewer| term.check_viewer(viewer));
        }
        (0..term.people.len())
            .filter(|&it| term.may_play(it))
            .for_each(|it| term.check_viewer(Some(it)));
    }
    assert_eq!(done.len(), ACTS.len(), "only {done:?} happened");
}
