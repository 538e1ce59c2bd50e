//! Constant churn leaves nothing behind.

use std::{sync::atomic::Ordering::Relaxed, thread, time::Duration};

use labcade_harness::{Server, eventually};

use crate::{crowd::Crowd, size};

const GAUGES: [&str; 4] = ["memory, KiB", "descriptors", "tasks", "rooms"];
/// The run is judged in this many parts.
const PARTS: usize = 4;
const SAMPLES_PER_PART: usize = 60;

fn sample(server: &Server) -> [u64; 4] {
    let [tasks, rooms] = server.metrics(["tasks", "rooms"]);
    [server.memory_kib("RssAnon"), server.descriptors(), tasks, rooms]
}

#[test]
fn memory_descriptors_and_tasks_stay_flat_under_churn() {
    // The list of replays grows until their disk is full, so that must happen early.
    let server = Server::start(&["--replay-disk", "8"]);
    let [_, idle_descriptors, idle_tasks, _] = sample(&server);
    let (crowd, length) = (Crowd::new(&server), Duration::from_secs(size(8, 20 * 60)));
    let parts: [[u64; 4]; PARTS] = crowd.run_users(size(12, 60), || {
        std::array::from_fn(|part| {
            let samples = [(); SAMPLES_PER_PART].map(|()| {
                thread::sleep(length / (PARTS * SAMPLES_PER_PART) as u32);
                sample(&server)
            });
            let medians = std::array::from_fn(|gauge| {
                let mut values = samples.map(|sample| sample[gauge]);
                *values.select_nth_unstable(SAMPLES_PER_PART / 2).1
            });
            println!("part {}: median {GAUGES:?} = {medians:?}", part + 1);
            medians
        })
    });
    let [connections, resumes, broken_connections] =
        [&crowd.connections, &crowd.resumes, &crowd.broken_connections]
            .map(|count| count.load(Relaxed));
    let results = crowd.results.lock().unwrap().len();
    println!("{connections} connections, {resumes} resumes, {results} results told");
    assert_eq!(
        (broken_connections, crowd.lost_seats.lock().unwrap().len()),
        (0, 0),
        "{}",
        server.log()
    );

    // Dropped seats are held for two minutes, so only a long run settles.
    if size(false, true) {
        for (gauge, name) in GAUGES.iter().enumerate().take(3) {
            let (settled, last) = (parts[1][gauge], parts[PARTS - 1][gauge]);
            assert!(last <= settled + settled / 10 + 3, "{name} went from {settled} to {last}");
        }
    }
    server.close_every_room();
    eventually(|| {
        let [_, descriptors, tasks, rooms] = sample(&server);
        // The store opens its readers when they are first needed.
        descriptors <= idle_descriptors + 4 && tasks <= idle_tasks && rooms == 0
    });
    assert_eq!(server.metrics(["connections", "recording_faults"]), [0, 0]);
}
