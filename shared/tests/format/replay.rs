use labcade_shared::{
    codec::Encoder,
    replay::*,
    scene::{Event, Phase, Scene},
};

use crate::{
    fixture,
    scenes::{play, scrambled},
};

fn record(scenes: &[Scene]) -> Vec<u8> {
    let header = Header { id: "m1".into(), game: "sample".into(), ..Header::default() };
    let mut file = [header_chunk(&header), picture_chunk("abc", b"picture")].concat();
    let mut encoder = Encoder::new(&scenes[0]);
    let mut recorder = Recorder::new(&encoder);
    for scene in &scenes[1..] {
        let mut records = Vec::new();
        encoder.encode(scene, &mut records);
        file.extend(recorder.record(&encoder, &records).iter().flat_map(Segment::to_chunk));
    }
    file.extend(recorder.so_far(&encoder).to_chunk());
    file.extend(file_chunk("map.txt", b"WPW"));
    file.extend(provenance_chunk(&[7]));
    file.extend(summary_chunk(&Summary { ticks: encoder.scene().tick, seats: Vec::new() }));
    file
}

fn every_tick(file: &[u8]) -> Result<Vec<Scene>, ReplayError> {
    let mut scenes = Vec::new();
    Replay::open(file.to_vec())?.for_each_tick(|scene| scenes.push(scene.clone()))?;
    Ok(scenes)
}

#[test]
fn a_file_of_each_version_opens_whole() {
    let scenes = play(scrambled(700));
    let stored = ["replay-v1.lcr", "replay-v2.lcr"].map(|name| fixture(name, &record(&scenes)));
    for file in stored.into_iter().chain([record(&scenes)]) {
        assert!(every_tick(&file).unwrap() == scenes);
        let replay = Replay::open(file).unwrap();
        assert_eq!((replay.header().id.as_str(), replay.ticks()), ("m1", 700));
        assert_eq!(replay.summary().unwrap().ticks, 700);
        assert_eq!(replay.picture("abc").unwrap(), b"picture");
        assert_eq!(replay.files().collect::<Vec<_>>(), [("map.txt", b"WPW".to_vec())]);
        assert_eq!(replay.provenance(), Some([7]));
        let marked = scenes.iter().filter(|scene| !scene.events.is_empty()).map(|scene| scene.tick);
        assert!(replay.marks().map(|mark| mark.tick).eq(marked));
    }
}

#[test]
fn seeking_in_an_hour_decodes_only_the_five_seconds_that_hold_the_tick() {
    let quiet = 39;
    let replay = Replay::open(record(&play(std::iter::repeat_n(quiet, 216_000)))).unwrap();
    for (tick, first, last) in
        [(0, 0, 60), (299, 239, 300), (150_000, 150_000, 150_060), (999_999, 216_000, 216_000)]
    {
        let ticks = replay.scenes_around(tick).unwrap().into_iter().map(|scene| scene.tick);
        assert!(ticks.eq(first..=last), "around {tick}");
    }
}

#[test]
fn a_tick_on_which_the_match_waited_or_paused_is_given_once_as_it_was_played() {
    let mut played = play([39, 16, 39]);
    assert_eq!(played[2].events[0].kind, Event::DEATH);
    let held = |tick: usize, phase| Scene { phase, events: Vec::new(), ..played[tick].clone() };
    let [a, b, c, d] = played.clone().try_into().unwrap();
    let ended = held(3, Phase::Lost);
    let sent = [
        held(0, Phase::Waiting),
        a,
        b,
        c,
        held(2, Phase::Paused),
        held(2, Phase::Playing),
        d,
        ended.clone(),
    ];
    played[3] = ended;
    assert_eq!(every_tick(&record(&sent)).unwrap(), played);
}

#[test]
fn a_file_cut_anywhere_plays_up_to_the_cut() {
    let scenes = play(scrambled(400));
    let file = record(&scenes);
    let mut lengths = Vec::new();
    for cut in (8..file.len()).step_by(97) {
        let shown = every_tick(&file[..cut]).unwrap_or_else(|error| {
            assert_eq!(error, ReplayError::Empty);
            Vec::new()
        });
        assert!(scenes.starts_with(&shown));
        lengths.push(shown.len());
    }
    assert!(lengths.is_sorted());
    lengths.dedup();
    assert!(lengths.len() > 10, "a cut loses a few ticks, not a whole segment: {lengths:?}");
}

#[test]
fn damage_to_any_byte_is_an_error_and_never_a_wrong_scene() {
    let scenes = play(scrambled(40));
    let file = record(&scenes);
    let summary_length =
        file.len() - summary_chunk(&Summary { ticks: 40, seats: Vec::new() }).len() + 1;
    for place in 0..file.len() {
        let mut damaged = file.clone();
        damaged[place] ^= 0x55;
        // A wrong length in the last chunk cannot be told from a cut there, and loses no scene.
        let harmless = (summary_length..summary_length + 4).contains(&place);
        assert!(
            every_tick(&damaged).ok().is_none_or(|shown| harmless && shown == scenes),
            "byte {place}"
        );
    }
}

#[test]
fn other_files_and_later_versions_are_named_as_such() {
    assert_eq!(every_tick(b"PK\x03\x04"), Err(ReplayError::NotAReplay));
    assert_eq!(every_tick(b"LCREPLAY\x03\x00"), Err(ReplayError::Newer(3)));
}
