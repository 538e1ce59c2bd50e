//! The `host` command, which lets one's own game program rule a room on a server.

use std::{
    io::Write,
    path::PathBuf,
    sync::mpsc::{self, Sender},
    thread,
    time::Duration,
};

use labcade_play::host::{self, Event, HostError, Order, Request};
use labcade_programs::Sources;
use labcade_shared::{
    address::{AddressError, Link},
    message::{ErrorCode, Join, MatchResult, PERSONAL_CODE},
};
use labcade_storage::report::printable;

use super::{
    Failure, print_stderr,
    program::{ProgramArgs, not_started, print_error},
    signals,
};

/// How often the program's files are looked at. A save counts once two looks agree.
const WATCH_PERIOD: Duration = Duration::from_millis(200);
/// After Ctrl-C, the room has this long to close.
const CLOSE_TIME: Duration = Duration::from_secs(3);
/// The pages whose links people have at hand, and how many parts each adds to the server's path.
const PAGES: [(&str, usize); 7] = [
    ("play", 1),
    ("wall", 1),
    ("admin", 1),
    ("editor", 1),
    ("kits", 1),
    ("watch", 2),
    ("replay", 2),
];

#[derive(clap::Args)]
pub struct HostArgs {
    /// The server: the lab's link, HOST:PORT or https://HOST/PATH
    #[arg(value_name = "URL", value_parser = parse_link)]
    url: Link,
    /// The same as --program
    #[arg(conflicts_with_all = ["program", "command"])]
    #[arg(required_unless_present_any = ["program", "command"])]
    path: Option<PathBuf>,
    /// The lab code, unless the link has it
    #[arg(long, value_name = "CODE")]
    code: Option<String>,
    /// Your personal code, unless the link has it
    #[arg(long, value_name = "CODE")]
    player: Option<String>,
    /// Your name, which the instructor sees
    #[arg(long)]
    name: Option<String>,
    /// The number of seats [default: the fewest that the game takes]
    #[arg(long, value_name = "N")]
    seats: Option<u32>,
    /// The seed of every match [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    program: ProgramArgs,
}

impl HostArgs {
    pub(super) fn run(self, out: &mut impl Write) -> Result<(), Failure> {
        let Self { url, path, code, player, name, seats, seed, mut program } = self;
        program.program = program.program.or(path);
        let linked_player = url.fragment_pairs().find(|(name, _)| name == "player");
        let player = player.or(linked_player.map(|(_, code)| code.into()));
        let join =
            Join { code: code.or(url.lab_code()), player, name, seats, seed, ..Join::default() };
        let request = Request { address: url.address().clone(), join };

        let (to_room, orders) = mpsc::channel();
        let on_signal = to_room.clone();
        signals::end_programs_on_signal(move || {
            if on_signal.send(Order::Close).is_ok() {
                thread::sleep(CLOSE_TIME);
            }
        })?;
        let sources = program.sources();
        let (can_restart, saved) = (!sources.is_empty(), Sources::look(&sources));
        let built = program.build()?;
        let on_save = to_room.clone();
        thread::spawn(move || restart_on_save(&program, saved, &on_save));

        let (mut outcome, mut room_link) = (Ok(()), String::new());
        let hosted = host::host(request, built, &orders, |event| {
            let has_stopped = matches!(event, Event::Stopped { .. } | Event::Rejected(_));
            show(event, &mut room_link, out);
            if has_stopped && can_restart {
                print_stderr("the game has stopped; save a fix, and it restarts in the same room");
            } else if has_stopped {
                outcome = Err(Failure::AlreadyReported);
                let _ = to_room.send(Order::Close);
            }
        });
        hosted.map_err(explain).and(outcome)
    }
}

/// Builds the program again whenever its files change. The old one plays on meanwhile.
fn restart_on_save(program: &ProgramArgs, mut built_from: Sources, room: &Sender<Order>) {
    let (paths, mut last) = (program.sources(), built_from.clone());
    loop {
        thread::sleep(WATCH_PERIOD);
        let now = Sources::look(&paths);
        if now == std::mem::replace(&mut last, now.clone()) && now != built_from {
            built_from = now;
            match program.build() {
                Ok(built) => drop(room.send(Order::Restart(built))),
                Err(_) => print_stderr(NOT_RESTARTED),
            }
        }
    }
}

const NOT_RESTARTED: &str = "the game was not restarted; save a fix to try again";

fn show(event: Event, room_link: &mut String, out: &mut impl Write) {
    let say = |text: &str| print_stderr(&printable(text));
    match event {
        Event::Opened { room, link } => {
            // The room stays open for its players even if no one reads this.
            let _ = writeln!(out, "hosting room {}\n{}", printable(&room), printable(&link));
            let _ = out.flush();
            *room_link = link;
        }
        Event::Restarted => say("restarted the game"),
        Event::NotRestarted(stopped) => {
            print_error(&not_started(&stopped));
            say(NOT_RESTARTED);
        }
        Event::Stopped { tick, stopped } => {
            print_error(&format!("tick {tick}: {}", stopped.cause));
        }
        Event::Rejected(cause) => drop(print_error(&cause)),
        Event::Notice(text) => say(&format!("notice: {text}")),
        Event::Result(MatchResult { seats, replay, .. }) => {
            let seats = seats.iter().map(|seat| {
                let outcome = format!("{:?}", seat.outcome).to_lowercase();
                format!("{} scored {} ({outcome})", seat.name, seat.score)
            });
            say(&format!("match {replay}: {}", Vec::from_iter(seats).join(", ")));
            if let Some((root, rest)) = room_link.rsplit_once("/play?") {
                let fragment = rest.find('#').map_or("", |at| &rest[at..]);
                say(&format!("its replay: {root}/replay/{replay}{fragment}"));
            }
        }
        Event::Disconnected(cause) => say(&format!("lost the connection ({cause}); trying again")),
        Event::Resumed => say("connected again, in the same room"),
    }
}

fn explain(error: HostError) -> Failure {
    let hint = match &error {
        HostError::NotStarted(stopped) => return Failure::Job(not_started(stopped)),
        HostError::Refused(ErrorCode::BadCode, it) if it.contains(PERSONAL_CODE) => {
            " (give it with --player)"
        }
        HostError::Refused(ErrorCode::BadCode, _) => " (give the lab's whole link, or --code)",
        _ => "",
    };
    Failure::Job(format!("{error}{hint}"))
}

/// Reads a server's address, or the link of any of its pages.
pub(super) fn parse_link(text: &str) -> Result<Link, AddressError> {
    let text = text.trim().trim_matches(['"', '\'', '<', '>']);
    let link = Link::parse(text)?;
    let parts: Vec<_> = link.address().path().rsplit('/').collect();
    let Some((_, count)) = PAGES.iter().find(|(page, count)| parts.get(count - 1) == Some(page))
    else {
        return Ok(link);
    };
    let address = link.address().to_string();
    let root = address.rsplitn(count + 1, '/').last().unwrap_or_default();
    Link::parse(&format!("{root}/{}", text.find(['?', '#', '&']).map_or("", |at| &text[at..])))
}

#[cfg(test)]
mod tests {
    use super::parse_link;

    #[test]
    fn the_link_of_any_page_gives_its_server_and_code() {
        for page in ["", "/", "/ws", "/play?room=AB", "/wall/", "/watch/AB", "/replay/m1"] {
            for root in ["http://play:7878", "https://school.test/arcade"] {
                let link = parse_link(&format!(" <{root}{page}#code=KX> ")).unwrap();
                assert_eq!(link.address().to_string(), root, "{page}");
                assert_eq!(link.lab_code().as_deref(), Some("KX"));
            }
        }
    }
}
