//! Does one job: marks a file, plays a bout, tries a bot or hosts a game.

use std::{
    collections::VecDeque,
    fs,
    io::{self, Cursor, Read, Write},
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex,
        mpsc::{Receiver, Sender},
    },
    time::Duration,
};

use labcade_game_api::{
    pack::{Pack, PackFiles, has_extension},
    play::{Request, Setup},
};
use labcade_games::find_game;
use labcade_grade::{Marked, Settings};
use labcade_lab::coursework::jobs::messages::{
    ChecklistRef, FileRef, Forfeit, Lease, Order, PACK_FILE, Played, Report,
};
use labcade_play::{
    bots::{self, Bot, BotMatch, TimeBank},
    host::{self, Event, HostError},
};
use labcade_programs::{BuildError, Built, Isolation, Program, Sandbox, Scratch, Stopped};
use labcade_shared::{Seat, Tick, address::Address, message::Join, replay::Header};
use labcade_storage::{catalog::Catalog, files::is_zip};
use labcade_support::{lock, unix_time};
use zip::{ZipArchive, ZipWriter, result::ZipResult, write::SimpleFileOptions};

use super::{UploadedChecklist, client::Client};

/// What each program has for a bout. `docs/workers.md` gives these to students.
const TIME_BANK: TimeBank =
    TimeBank { initial: Duration::from_secs(10), increment: Duration::from_millis(20) };
/// A handed-in game's room may last for a whole lab, using a quarter of a core on average.
const PLAY_TIME: Duration = Duration::from_hours(2);
const PLAY_CPU_TIME: Duration = Duration::from_mins(30);
/// A bot that is tried from the editor plays for a minute of the game's time.
const TRY_TICKS: Tick = 3_600;
/// A round robin has at most this many programs, and each is built once.
const MAX_BUILT: usize = 64;
/// A checklist plays its model once, and a class works on only a few at a time.
const MAX_CHECKLISTS: usize = 4;

/// File systems take names of 255 bytes. A longer name keeps its end, which has the extension.
const MAX_NAME_BYTES: usize = 200;

/// A way to close a hosted room, and the end of it that the room listens to.
type RoomOrders<'a> = (&'a Sender<host::Order>, &'a Receiver<host::Order>);

pub struct Runner {
    server: Address,
    settings: Settings,
    /// The sandbox of bots and games, which run for longer than a check does.
    for_play: Isolation,
    programs: Cache<Result<Built, String>>,
    checklists: Cache<Arc<UploadedChecklist>>,
}

/// The latest things that were made from files, by the files' ids.
struct Cache<T> {
    entries: Mutex<VecDeque<(String, T)>>,
    size: usize,
}

impl<T: Clone> Cache<T> {
    fn new(size: usize) -> Self {
        Self { entries: Mutex::default(), size }
    }

    fn get(&self, id: &str, make: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
        if let Some((_, known)) = lock(&self.entries).iter().find(|entry| entry.0 == id) {
            return Ok(known.clone());
        }
        let made = make()?;
        let mut entries = lock(&self.entries);
        entries.retain(|entry| entry.0 != id);
        entries.push_front((id.into(), made.clone()));
        entries.truncate(self.size);
        Ok(made)
    }
}

/// Fetches the files of one job.
#[derive(Clone, Copy)]
struct JobFiles<'a> {
    client: &'a Client,
    job: &'a str,
}

impl JobFiles<'_> {
    fn read(self, id: &str) -> Result<Vec<u8>, String> {
        self.client.file(self.job, id)
    }

    /// Saves a file under its own name, which tells what kind of program it is.
    fn save(self, file: &FileRef) -> Result<(Scratch, PathBuf), String> {
        let bytes = self.read(&file.id)?;
        let save = || {
            let folder = Scratch::new()?;
            let name = Path::new(&file.name).file_name().unwrap_or_default().to_string_lossy();
            let name = &name[name.ceil_char_boundary(name.len().saturating_sub(MAX_NAME_BYTES))..];
            let is_archive = is_zip(&bytes) && !has_extension(name, "jar");
            let path = folder.path().join(if is_archive { "work.zip" } else { name });
            fs::write(&path, bytes).map(|()| (folder, path))
        };
        save().map_err(|error: io::Error| format!("the worker cannot save the file: {error}"))
    }
}

impl Runner {
    pub fn new(server: Address, sandbox: Sandbox, classpath: Vec<PathBuf>) -> Self {
        let mut for_play = sandbox.clone();
        (for_play.limits.cpu_time, for_play.limits.wall_time) = (PLAY_CPU_TIME, PLAY_TIME);
        let settings = Settings { isolation: Isolation::Sandboxed(sandbox), classpath };
        Self {
            server,
            settings,
            for_play: Isolation::Sandboxed(for_play),
            programs: Cache::new(MAX_BUILT),
            checklists: Cache::new(MAX_CHECKLISTS),
        }
    }

    /// Returns a job's report, and the zip of any replays that it names.
    pub fn run(
        &self,
        client: &Client,
        lease: &Lease,
        orders: RoomOrders<'_>,
        on_open: &dyn Fn(String),
    ) -> (Report, Vec<u8>) {
        let (files, alone) = (JobFiles { client, job: &lease.id }, |report| (report, Vec::new()));
        let done = match &lease.order {
            Order::Mark { work, checklist } => self.mark(files, work, checklist),
            Order::Bout { game, entry, setup, ticks, programs } => {
                load_pack(files, game, entry.clone())
                    .and_then(|pack| self.play(files, &pack, setup, *ticks, programs))
                    .map(|played| alone(Report::Played(played)))
            }
            Order::Try { work, game } => self.try_bot(files, work, game),
            Order::Host { work, seats, ticket } => {
                let join = Join {
                    player: Some(ticket.clone()),
                    seats: seats.map(u32::from),
                    ..Join::default()
                };
                self.host(files, work, join, orders, on_open).map(|()| alone(Report::Hosted))
            }
        };
        done.unwrap_or_else(|cause| alone(Report::Failed(cause)))
    }

    fn mark(
        &self,
        files: JobFiles<'_>,
        work: &FileRef,
        checklist: &ChecklistRef,
    ) -> Result<(Report, Vec<u8>), String> {
        let opened = match checklist {
            ChecklistRef::Shipped(name) => {
                self.checklists.get(name, || UploadedChecklist::shipped(name).map(Arc::new))
            }
            ChecklistRef::File(FileRef { id, name }) => self
                .checklists
                .get(id, || UploadedChecklist::open(name, &files.read(id)?).map(Arc::new)),
        }?;
        let (_folder, path) = files.save(work)?;
        let mut marked = labcade_grade::mark(&opened.checklist, &path, &self.settings)
            .map_err(|error| error.0)?;
        marked.path.clone_from(&work.name);
        let replays = zip_replays(&mut marked).map_err(|error| error.to_string())?;
        Ok((Report::Marked(serde_json::json!(marked)), replays))
    }

    /// The inner error is the author's to mend, and the outer one the worker's.
    fn build(&self, files: JobFiles<'_>, work: &FileRef) -> Result<Result<Built, String>, String> {
        self.programs.get(&work.id, || {
            let (_folder, path) = files.save(work)?;
            let (classpath, isolation) = (&self.settings.classpath, &self.for_play);
            match Program::find(&path, classpath).and_then(|program| program.build(isolation)) {
                Ok(built) => Ok(Ok(built)),
                Err(BuildError::NoProgram(cause)) => Ok(Err(cause)),
                Err(BuildError::Compile(errors)) => {
                    Ok(Err(format!("it does not compile:\n{errors}")))
                }
                Err(BuildError::Unavailable(cause)) => Err(cause),
            }
        })
    }

    fn play(
        &self,
        files: JobFiles<'_>,
        pack: &Pack,
        setup: &Setup,
        ticks: Tick,
        programs: &[(Seat, FileRef)],
    ) -> Result<Played, String> {
        let (mut bots, mut forfeits) = (Vec::new(), Vec::new());
        for &(seat, ref work) in programs {
            match self.build(files, work)? {
                Ok(program) => bots.push(Bot {
                    seat,
                    name: format!("Player {}", seat + 1),
                    program,
                    time_bank: Some(TIME_BANK),
                }),
                Err(reason) => forfeits.push(Forfeit { seat, tick: 0, reason, log: String::new() }),
            }
        }
        if !forfeits.is_empty() {
            return Ok(Played { forfeits, ..Played::default() });
        }
        let mut bout = BotMatch::start(pack, setup, &bots, Header::default(), true)
            .map_err(|error| error.0)?;
        bout.play_to_end(ticks).map_err(|error| error.0)?;
        let bots::Played { inputs, notes, forfeits, .. } = bout.finish(Vec::new());
        let forfeits = forfeits.into_iter().map(|it| Forfeit {
            seat: it.seat,
            tick: it.tick,
            reason: it.stopped.cause.to_string(),
            log: it.stopped.log,
        });
        Ok(Played { inputs, notes, forfeits: forfeits.collect() })
    }

    /// Returns the report and the replay. A bot that stops early still has its replay up to there.
    fn try_bot(
        &self,
        files: JobFiles<'_>,
        work: &FileRef,
        game: &str,
    ) -> Result<(Report, Vec<u8>), String> {
        let (name, pack) = Catalog::new(None).pack(game, None).map_err(|it| it.message)?;
        let setup = Setup::new(&pack, Request::default()).map_err(|error| error.0)?;
        let program = self.build(files, work)??;
        let bot = Bot { seat: 0, name: "Your bot".into(), program, time_bank: Some(TIME_BANK) };
        let header = Header {
            id: files.job.into(),
            pack: name,
            started_at: unix_time(),
            ..Header::default()
        };
        let mut playing =
            BotMatch::start(&pack, &setup, &[bot], header, true).map_err(|error| error.0)?;
        playing.play_to_end(TRY_TICKS).map_err(|error| error.0)?;
        let bots::Played { mut seats, mut forfeits, replay, ticks, .. } =
            playing.finish(Vec::new());
        let report = match forfeits.pop() {
            Some(forfeit) => Report::Failed(explain(forfeit.stopped)),
            None => Report::Tried(seats.swap_remove(0)),
        };
        Ok((report, replay.filter(|_| ticks > 0).unwrap_or_default()))
    }

    fn host(
        &self,
        files: JobFiles<'_>,
        work: &FileRef,
        join: Join,
        (close, orders): RoomOrders<'_>,
        on_open: &dyn Fn(String),
    ) -> Result<(), String> {
        let (program, mut outcome) = (self.build(files, work)??, Ok(()));
        let hosted = host::host(
            host::Request { address: self.server.clone(), join },
            program,
            orders,
            |event| {
                outcome = Err(match event {
                    Event::Opened { room, .. } => return on_open(room),
                    Event::Stopped { stopped, .. } => explain(stopped),
                    Event::Rejected(cause) => cause,
                    _ => return,
                });
                // No author is there to mend the game, so its room closes.
                let _ = close.send(host::Order::Close);
            },
        );
        match hosted {
            Err(HostError::NotStarted(stopped)) => Err(explain(stopped)),
            hosted => outcome.and(hosted.map_err(|error| error.to_string())),
        }
    }
}

fn explain(Stopped { cause, log }: Stopped) -> String {
    format!("{cause}\n{log}").trim().to_owned()
}

fn load_pack(files: JobFiles<'_>, game: &str, entry: Option<String>) -> Result<Pack, String> {
    let game =
        find_game(game).ok_or_else(|| format!("this worker has no game {game}; upgrade it"))?;
    let mut source = unzip(&files.read(PACK_FILE)?).map_err(|error| error.to_string())?;
    source.entry = entry;
    Pack::load(game, source).0.ok_or_else(|| "this worker cannot load the pack; upgrade it".into())
}

fn unzip(bytes: &[u8]) -> ZipResult<PackFiles> {
    let (mut zip, mut files) = (ZipArchive::new(Cursor::new(bytes))?, PackFiles::default());
    for index in 0..zip.len() {
        let (mut entry, mut content) = (zip.by_index(index)?, Vec::new());
        entry.read_to_end(&mut content)?;
        files.insert(&entry.name()?, content);
    }
    Ok(files)
}

/// Moves the checks' replays into a zip, and gives each check their names there. The zip is empty
/// if there are none.
fn zip_replays(marked: &mut Marked) -> ZipResult<Vec<u8>> {
    if marked.checks.iter().all(|check| check.replays.is_none()) {
        return Ok(Vec::new());
    }
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: String, bytes: Vec<u8>| {
        zip.start_file(&name, SimpleFileOptions::default())?;
        zip.write_all(&bytes)?;
        ZipResult::Ok(name)
    };
    for check in &mut marked.checks {
        let Some(replays) = check.replays.take() else { continue };
        check.replay = Some(add(format!("{}.replay", check.id), replays.submission)?);
        check.model_replay =
            replays.model.map(|it| add(format!("{}.model.replay", check.id), it)).transpose()?;
    }
    Ok(zip.finish()?.into_inner())
}
