use labcade_shared::{
    codec::{DecodeError, Decoder, Encoder, assert_round_trip, stream_bytes},
    scene::*,
};
use proptest::{collection::vec, prelude::*};

use crate::{
    fixture,
    scenes::{opening, play, scrambled},
    seeded,
};

fn stream(scenes: &[Scene]) -> Vec<u8> {
    let mut encoder = Encoder::new(&scenes[0]);
    let mut bytes = encoder.keyframe();
    for scene in &scenes[1..] {
        encoder.encode(scene, &mut bytes);
    }
    encoder.heartbeat(&mut bytes);
    bytes
}

fn decoded(bytes: &[u8]) -> Result<Vec<Scene>, DecodeError> {
    let mut scenes = Vec::new();
    Decoder::default().decode(bytes, |scene| scenes.push(scene.clone()))?;
    Ok(scenes)
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_client_has_the_servers_scene_on_every_tick_whenever_it_joined(changes in vec(any::<u32>(), 0..300)) {
        let scenes = play(changes);
        prop_assert_eq!(&decoded(&stream(&scenes)).unwrap(), &scenes);
        assert_round_trip(&scenes);
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn random_bytes_never_panic_the_decoder(kind in any::<u8>(), body in vec(any::<u8>(), 0..60)) {
        let record = [&[body.len() as u8 + 1, kind], &body[..]].concat();
        let _ = decoded(&[Encoder::new(&opening()).keyframe(), record].concat());
        let _ = decoded(&body);
    }

    #[test]
    fn a_damaged_stream_never_panics_the_decoder_or_the_json(place in any::<usize>(), byte in any::<u8>()) {
        static VALID: std::sync::LazyLock<Vec<u8>> = std::sync::LazyLock::new(|| stream(&play(scrambled(60))));
        let mut bytes = VALID.clone();
        bytes[place % VALID.len()] = byte;
        let mut decoder = Decoder::default();
        let _ = decoder.decode(&bytes, |_| {});
        prop_assert!(decoder.scene().is_none_or(|scene| scene.to_json().contains("grid")));
    }
}

#[test]
fn a_long_match_overflows_the_streams_dictionary_and_still_decodes() {
    assert_round_trip(play(scrambled(3000)));
}

#[test]
fn the_format_is_pinned_by_golden_bytes() {
    let scenes = play(scrambled(400));
    let [first, golden] =
        ["stream-v1.bin", "stream-v2.bin"].map(|it| fixture(it, &stream(&scenes)));
    assert!(decoded(&first).unwrap() == scenes && decoded(&golden).unwrap() == scenes);
    assert!(stream(&scenes) == golden);
}

#[test]
fn a_push_or_a_step_of_a_round_size_takes_one_byte() {
    let patch = |at: i32, velocity, acceleration| {
        let mut scenes = play([39]);
        let x = &mut scenes[1].entities[0].x;
        *x = Axis { at: x.at.wrapping_add(at), velocity, acceleration, wrap: None };
        assert_round_trip(&scenes);
        let mut bytes = Vec::new();
        Encoder::new(&scenes[0]).encode(&scenes[1], &mut bytes);
        // This skips the record's length and kind, the scene's mask, the edit and the entity's
        // mask.
        bytes.split_off(5)
    };
    assert_eq!(patch(390, 390, 0), [2 | 16 | 32, 26]);
    assert_eq!(patch(0, 0, -240), [4 | 64, 1]);
    assert_eq!(patch(32 * SUBPIXELS, 0, 0), [1 | 96, 4]);
    assert_eq!(patch(7, 30, 0), [1 | 2, 14, 60]);
    patch(i32::MIN, i32::MIN, i32::MAX);
    patch(i32::MIN / 3840 * 3840, i32::MAX / 3840 * 3840, 0);
}

#[test]
fn steady_motion_animation_and_countdowns_cost_only_heartbeats() {
    let mut scene = opening();
    scene.entities[0].x =
        Axis { wrap: Some(Span { start: 0, length: 9000 }), ..Axis::moving(0, 500) };
    scene.entities[0].animation = Animation::looping(0, 4, 12);
    let second = (0..=60).map(|_| {
        let now = scene.clone();
        scene.advance();
        now
    });
    assert_eq!(stream_bytes(second), 4 * 2);
}

#[test]
fn a_new_match_or_an_earlier_tick_starts_afresh_and_a_tick_may_repeat() {
    let mut scenes = play(scrambled(20));
    scenes.push(Scene { phase: Phase::Paused, ..scenes[20].clone() });
    scenes.push(scenes[5].clone());
    scenes.push(Scene { match_id: "m2".into(), ..scenes[5].clone() });
    scenes.push(Scene { tick: 9000, ..scenes[23].clone() });
    assert_eq!(decoded(&stream(&scenes)).unwrap(), scenes);
}

#[test]
fn records_of_unknown_kinds_are_skipped() {
    let scenes = play(scrambled(20));
    let bytes = [&[3, 77, 1, 2], &stream(&scenes)[..], &[1, 2]].concat();
    assert_eq!(decoded(&bytes).unwrap(), scenes);
}

#[test]
fn a_delta_needs_a_keyframe_and_a_cut_record_is_named() {
    assert_eq!(decoded(&[1, 130]), Err(DecodeError::NoKeyframe));
    assert_eq!(decoded(&stream(&[opening()])[..20]), Err(DecodeError::CutShort));
}

#[test]
fn a_scene_past_the_limits_is_refused() {
    let crowd = |count| (0..count).map(|id| Entity::new(id, "dot", Rect::default())).collect();
    assert!(decoded(&stream(&[Scene { entities: crowd(2000), ..opening() }])).is_ok());
    let mut talkative = opening();
    talkative.entities[0].debug = vec!["".into(); 200_000];
    let vast = Grid::new(1, 1000, vec![b' '; 1_000_000]);
    for scene in
        [Scene { entities: crowd(2001), ..opening() }, talkative, Scene { grid: vast, ..opening() }]
    {
        assert_eq!(decoded(&stream(&[scene])).err(), Some(DecodeError::TooLarge));
    }
}
