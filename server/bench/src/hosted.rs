//! Measures hosted games beside a built-in game with the same motion.
//!
//! The built-in game is Frogger on a board of 49 cars and a frog that stays on the grass. Each host
//! sends that very match's scenes as its frames, after a delay that stands for the network.

use std::{cell::Cell, collections::VecDeque, fs, rc::Rc, time::Duration};

use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::{
    task::spawn_local,
    time::{Instant, sleep_until},
};
use tokio_tungstenite::tungstenite::Message;

use crate::{
    Bench, Result, Sample,
    crowd::{Crowd, Socket, connect_for},
    machine::output,
    table::median,
};

/// The name of this work, for `--only`.
pub const HOSTED_WORK: &str = "hosted games";
const GAMES: u32 = 100;
const ROUND_TRIP: Duration = Duration::from_millis(40);
const WARM_UP_SECONDS: u32 = 2;
/// The frames also cover the time that the crowd takes to arrive.
const SPARE_SECONDS: u32 = 20;
const PACK: &str = "traffic";
/// The lanes' speeds in pixels a second. Most are no whole number of pixels a tick.
const SPEEDS: [i32; 7] = [60, -90, 128, -45, 120, -200, 75];
const BINARY: Option<&str> = Some("labcade.v1.bincode");

/// Runs the trials, and returns their table.
pub fn run(bench: &Bench) -> Result<String> {
    let (games, seconds) = (GAMES.div_ceil(bench.flags.shrink), bench.flags.seconds);
    let folder = TempDir::new_in(&bench.scratch)?;
    let board = folder.path().join(format!("levels/frogger/{PACK}.json"));
    fs::create_dir_all(folder.path().join("levels/frogger"))?;
    fs::write(&board, traffic().to_string())?;
    let ticks = 60 * (WARM_UP_SECONDS + seconds + SPARE_SECONDS);
    let scenes =
        output(bench.labcade().arg("simulate").arg(&board).arg(format!("--ticks={ticks}")))?;
    let frames: Rc<[String]> = scenes.lines().map(frame_of).collect::<Result<_>>()?;

    let crowd = Crowd {
        users: games,
        press: None,
        warm_up: Duration::from_secs(WARM_UP_SECONDS.into()),
        seconds,
    };
    let (mut built_in, mut hosted, mut slowest) = (Vec::new(), Vec::new(), Vec::new());
    for round in 1..=bench.flags.rounds {
        eprintln!("{HOSTED_WORK}, round {round}");
        let serve = || bench.serve(&bench.flags.server, folder.path(), &[]);
        let join = json!({"type": "join", "game": "frogger", "pack": PACK});
        built_in.push(
            crowd.measure(serve()?, async |address, _| play_and_watch(address, &join).await)?,
        );
        let rates = Vec::from_iter((0..games).map(|_| Rc::new(Cell::new(0.0))));
        hosted.push(crowd.measure(serve()?, async |address, number| {
            let room = host(address, frames.clone(), rates[number as usize].clone()).await?;
            play_and_watch(address, &json!({"type": "join", "room": room})).await
        })?);
        slowest.push(rates.iter().map(|rate| rate.get()).fold(f64::MAX, f64::min));
    }

    let figures = |figure: fn(&Sample) -> f64| {
        [&hosted, &built_in].map(|samples| median(samples.iter().map(figure).collect()))
    };
    let ([cpu, own_cpu], [bytes, own_bytes]) =
        (figures(|it| it.usage.cpu_percent), figures(|it| it.bytes));
    let (rate, ratio) = (median(slowest), bytes / own_bytes);
    let met = |is_met| if is_met { "yes" } else { "**no**" };
    Ok(format!(
        "\n| {games} games of 50 entities | Hosted | Built in | Target | Met |\n\
         | --- | --- | --- | --- | --- |\n\
         | ticks a second in the slowest room | {rate:.1} | | 60 | {} |\n\
         | the server's share of a core | {cpu:.1} % | {own_cpu:.1} % | < 100 % | {} |\n\
         | a spectator's bytes a second | {bytes:.0} ({ratio:.2} ×) | {own_bytes:.0} | ≤ 1.5 × | {} |\n",
        met(rate >= 59.5),
        met(cpu < 100.0),
        met(ratio <= 1.5),
    ))
}

fn traffic() -> Value {
    let cars = Vec::from_iter((0..7).map(|car| json!({"type": "car1", "position": 3 * car})));
    let roads = SPEEDS.map(|speed| json!({"type": "road", "speed": speed, "objects": cars}));
    let hedge = json!({"type": "hedge", "objects": [{"type": "exit", "position": 5}]});
    let lanes = Vec::from_iter([json!({"type": "grass"})].into_iter().chain(roads).chain([hedge]));
    json!({"size": [21, 9], "start": [5, 0], "offscreen": 1, "lanes": lanes})
}

/// Makes the frame that a program would send for a scene. Only the first has the grid.
fn frame_of(scene: &str) -> Result<String> {
    let scene: Value = scene.parse()?;
    let entities = scene["entities"].as_array().ok_or("a scene has no entities")?.iter().map(|it| {
        let sprite = format!("frogger/{}", it["kind"].as_str().unwrap_or_default());
        json!({"kind": it["kind"], "x": exact_x(&scene, it), "y": it["y"], "w": it["w"], "h": it["h"], "sprite": sprite})
    });
    let mut frame =
        json!({"type": "frame", "entities": Vec::from_iter(entities), "hud": scene["hud"]});
    if scene["tick"] == 0 {
        (frame["cell"], frame["grid"]) = (scene["cell"].clone(), scene["grid"].clone());
    }
    Ok(frame.to_string())
}

/// A JSON scene rounds places down. This gives a car back the fraction that a program would have.
fn exact_x(scene: &Value, entity: &Value) -> f64 {
    let number = |value: &Value| value.as_f64().unwrap_or_default();
    let row = (number(&entity["y"]) + number(&entity["h"]) / 2.0) / number(&scene["cell"]);
    // The top row is the hedge, and the roads below it are listed from the bottom.
    let speed = SPEEDS.iter().rev().nth((row as usize).wrapping_sub(1)).copied().unwrap_or(0);
    let sixtieths = (f64::from(speed) * number(&scene["tick"])).rem_euclid(60.0);
    number(&entity["x"]) + sixtieths / 60.0
}

/// Seats a player who only reads, and returns the socket of a spectator of their room.
async fn play_and_watch(address: &str, join: &Value) -> Result<Socket> {
    let (mut player, welcome) = ask(address, std::slice::from_ref(join)).await?;
    spawn_local(async move { while let Some(Ok(_)) = player.next().await {} });
    Ok(ask(address, &[json!({"type": "watch", "room": welcome["room"]})]).await?.0)
}

/// Hosts a room, and returns its code. `rate` is kept at the ticks a second that it has held.
async fn host(address: &str, frames: Rc<[String]>, rate: Rc<Cell<f64>>) -> Result<Value> {
    let game = json!({"type": "game", "title": "Traffic", "keys": ["up"]});
    let (socket, mut hosting) = ask(address, &[json!({"type": "host"}), game]).await?;
    spawn_local(answer_requests(socket, frames, rate));
    Ok(hosting["room"].take())
}

/// Returns only if the connection is lost, or the frames have run out.
async fn answer_requests(
    mut socket: Socket,
    frames: Rc<[String]>,
    rate: Rc<Cell<f64>>,
) -> Option<()> {
    let (mut due, mut frames) = (VecDeque::new(), frames.iter());
    let mut first_tick_at = None;
    loop {
        tokio::select! {
            message = socket.next() => {
                let Message::Text(text) = message?.ok()? else { continue };
                let request: Value = text.parse().ok()?;
                if let Some(tick) = request["tick"].as_f64() {
                    let began = first_tick_at.get_or_insert_with(Instant::now);
                    rate.set((tick - 1.0) / began.elapsed().as_secs_f64());
                }
                due.extend(request.get("seq").map(|_| Instant::now() + ROUND_TRIP));
            }
            () = sleep_until(due.front().copied().unwrap_or_else(Instant::now)), if !due.is_empty() => {
                due.pop_front();
                socket.send(Message::text(frames.next()?)).await.ok()?;
            }
        }
    }
}

/// Opens a socket, sends these messages, and returns it with the first answer.
async fn ask(address: &str, messages: &[Value]) -> Result<(Socket, Value)> {
    let mut socket = connect_for(address, "/ws", BINARY).await?;
    for message in messages {
        socket.send(Message::text(message.to_string())).await?;
    }
    let answer: Value = loop {
        if let Message::Text(text) = socket.next().await.ok_or("the socket closed")?? {
            break text.parse()?;
        }
    };
    if answer["type"] == "error" { Err(answer.to_string().into()) } else { Ok((socket, answer)) }
}
