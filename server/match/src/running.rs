//! A match whose scenes are being encoded and recorded.

use std::{
    mem,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use labcade_game_api::play::{SetupError, TimedInput};
use labcade_shared::{
    Tick,
    codec::Encoder,
    message::{MatchResult, Outcome},
    replay::{BotNote, Recorder, Segment},
    scene::Phase,
};

use crate::{Change, Clock, FinishedMatch, MatchContext, MatchFacts, MatchState, Standing};

/// The most bytes of one seat's notes in one segment of a replay, which lasts up to five seconds.
pub const MAX_NOTE_BYTES_PER_SEGMENT: usize = 1 << 20;

/// A few seconds of a replay, with the inputs that made them.
pub struct ReplaySegment {
    /// A keyframe and the deltas that follow it.
    pub scenes: Segment,
    /// The inputs that were applied meanwhile.
    pub inputs: Vec<TimedInput>,
    /// The notes that bots sent meanwhile.
    pub notes: Vec<BotNote>,
}

/// The end of a match, on its way to the disk.
pub struct MatchEnd {
    /// The match's header and pack.
    pub context: Arc<MatchContext>,
    /// The part of the replay that has not been written yet.
    pub last_segment: ReplaySegment,
    /// The result.
    pub finished: FinishedMatch,
}

/// Takes the replays of running matches. The tick loop calls it, so no method may block.
pub trait ReplaySink: Send {
    /// Adds a segment to a match's replay.
    fn append(&self, context: &Arc<MatchContext>, segment: ReplaySegment);

    /// Deletes the unfinished replay of a match that another server has taken over.
    fn abandon(&self, context: &Arc<MatchContext>);

    /// Calls `reply` with the file of a running match's replay, up to and including `tail`.
    fn read_so_far(
        &self,
        context: &Arc<MatchContext>,
        tail: Segment,
        reply: Box<dyn FnOnce(Vec<u8>) + Send>,
    );
}

/// A match in play. Each scene is encoded once, for players, spectators and the replay alike.
pub struct RunningMatch {
    /// The match's header and pack.
    pub context: Arc<MatchContext>,
    /// The state machine.
    pub state: MatchState,
    /// The encoder, which holds the last scene that was sent.
    pub encoder: Encoder,
    /// The records that the last [`RunningMatch::encode`] made.
    pub records: Vec<u8>,
    /// The recorder exists from the first scene of play until the end.
    recorder: Option<Recorder>,
    inputs: Vec<TimedInput>,
    has_ended: bool,
    notes: Vec<BotNote>,
    /// For each seat, the size of its notes in the open segment.
    note_bytes: Vec<usize>,
    /// The tick on which the last segment ended.
    recorded_until: Tick,
    quick_key: Option<String>,
    /// The clock and the date at each recovery, oldest first.
    recoveries: Vec<(Clock, u64)>,
    /// The id of the player in each seat when the match ended.
    final_players: Vec<Option<String>>,
}

impl RunningMatch {
    /// Starts a match with every person's seat free.
    ///
    /// # Errors
    /// If the pack cannot be played as the header says.
    pub fn new(context: Arc<MatchContext>) -> Result<Self, SetupError> {
        let header = &context.header;
        let mut state = MatchState::new(&context.pack, &header.setup, header.room_options.clone())?;
        state.set_match_id(&header.id);
        if header.flags().holds {
            state.enable_holds();
        }
        let quick_key = header.quick_key().filter(|_| state.free_seats() > 1);
        let encoder = Encoder::new(state.scene());
        let recorder = (state.scene().phase == Phase::Playing).then(|| Recorder::new(&encoder));
        let (records, inputs, recoveries, final_players) = Default::default();
        Ok(Self {
            context,
            state,
            encoder,
            records,
            recorder,
            inputs,
            has_ended: false,
            notes: Vec::new(),
            note_bytes: Vec::new(),
            recorded_until: 0,
            quick_key,
            recoveries,
            final_players,
        })
    }

    /// Returns the match's id.
    pub fn id(&self) -> &str {
        &self.context.header.id
    }

    /// Returns what a quick join must match to be seated here. Only a room of several people that
    /// a quick join opened has a key.
    pub fn quick_key(&self) -> Option<&str> {
        self.quick_key.as_deref()
    }

    /// Encodes a change of the state into [`RunningMatch::records`]. Returns a segment of the
    /// replay whenever one is full.
    pub fn encode(&mut self, change: Change) -> Option<ReplaySegment> {
        self.records.clear();
        if change == Change::None {
            return None;
        }
        let scene = self.state.scene();
        if change == Change::Played && self.state.is_at_rest() {
            self.encoder.encode_at_rest(scene, &mut self.records);
        } else {
            self.encoder.encode(scene, &mut self.records);
        }
        let recorded = self.records.len();
        if change == Change::Played {
            // A lockstep client needs a record for every tick, but the replay does not.
            if recorded == 0 && self.state.is_lockstep() {
                self.encoder.write_heartbeat(&mut self.records);
            }
            let applied = self.state.applied_inputs().iter().cloned();
            self.inputs.extend(applied.map(|input| TimedInput { tick: scene.tick, input }));
        }
        let Some(recorder) = &mut self.recorder else {
            let begins = scene.phase == Phase::Playing && !self.has_ended;
            self.recorder = begins.then(|| Recorder::new(&self.encoder));
            return None;
        };
        let scenes = recorder.record(&self.encoder, &self.records[..recorded])?;
        Some(self.segment_of(scenes))
    }

    /// Keeps a bot's note for the replay. Returns false if the note is dropped
    /// because its seat is over [`MAX_NOTE_BYTES_PER_SEGMENT`].
    pub fn add_note(&mut self, note: BotNote) -> bool {
        if self.has_ended {
            return true;
        }
        self.note_bytes.resize(self.state.scene().players.len(), 0);
        let Some(used) = self.note_bytes.get_mut(usize::from(note.seat)) else { return true };
        *used += note.size();
        let fits = *used <= MAX_NOTE_BYTES_PER_SEGMENT;
        self.notes.extend(fits.then_some(note));
        fits
    }

    /// Ends the replay's open segment early, if it holds at least `ticks` ticks or is the first.
    pub fn cut_segment(&mut self, ticks: Tick) -> Option<ReplaySegment> {
        let held = self.encoder.scene().tick - self.recorded_until;
        let is_due = held > 0 && (held >= ticks || self.recorded_until == 0);
        let recorder = self.recorder.as_mut().filter(|_| is_due)?;
        let scenes = mem::replace(recorder, Recorder::new(&self.encoder)).finish(&self.encoder);
        Some(self.segment_of(scenes))
    }

    fn segment_of(&mut self, scenes: Segment) -> ReplaySegment {
        self.recorded_until = self.encoder.scene().tick;
        self.note_bytes.clear();
        let (inputs, notes) = (mem::take(&mut self.inputs), mem::take(&mut self.notes));
        ReplaySegment { scenes, inputs, notes }
    }

    /// Returns the scenes that have been played since the last full segment.
    pub fn replay_tail(&self) -> Segment {
        match &self.recorder {
            Some(recorder) => recorder.so_far(&self.encoder),
            None => Recorder::new(&self.encoder).finish(&self.encoder),
        }
    }

    /// Stops recording, and returns the replay's last segment.
    pub fn stop_recording(&mut self) -> ReplaySegment {
        let last = self.segment_of(self.replay_tail());
        (self.recorder, self.has_ended) = (None, true);
        self.final_players = self.state.seat_players().map(|it| Some(it?.id.clone())).collect();
        last
    }

    /// Notes that a server has taken the match up again at `now`, in seconds since 1970.
    pub fn note_recovery(&mut self, now: u64) {
        self.recoveries.push((self.state.clock(), now));
    }

    /// Ends the match with these standings. `now` is in seconds since 1970. A match that no one
    /// came back to is dated when its server stopped.
    pub fn end(&mut self, room: &str, seats: Vec<Standing>, now: u64) -> MatchEnd {
        let (seated, ticks) = (self.state.player_ids(), self.encoder.scene().tick);
        let header = &self.context.header;
        let left_at = self.state.unattended_since().map(|it| header.date_of(it, &self.recoveries));
        let finished = header.finished(room, seated, ticks, seats, left_at.unwrap_or(now).min(now));
        MatchEnd { context: self.context.clone(), last_segment: self.stop_recording(), finished }
    }

    /// Returns each seat's standing, even if the game's rules panic when they are asked.
    pub fn standings(&self, unfinished: Outcome) -> Vec<Standing> {
        let standings = catch_unwind(AssertUnwindSafe(|| self.state.standings(unfinished)));
        standings.unwrap_or_else(|_| self.state.interrupted_standings())
    }

    /// Gives a result of this match the names that its seats have now. A seat that someone else
    /// took after the end names no one.
    pub fn update_names(&self, result: &mut MatchResult) {
        let players = self.state.seat_players().zip(&self.final_players);
        let seats = result.seats.iter_mut().zip(&self.state.scene().players).zip(1..);
        for (((seat, shown), number), (player, at_the_end)) in seats.zip(players) {
            match player {
                Some(player) if Some(&player.id) == at_the_end.as_ref() => {
                    seat.name.clone_from(&player.name)
                }
                Some(_) if at_the_end.is_some() => seat.name = format!("Player {number}"),
                None if !shown.name.is_empty() => seat.name = shown.name.to_string(),
                _ => {}
            }
        }
    }

    /// Returns true once recording has stopped.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Returns true if closing the room should leave a result, because play has begun.
    pub fn deserves_result(&self) -> bool {
        self.encoder.scene().tick > 0 || self.state.is_over()
    }

    /// Returns the facts that decide who may see the match.
    pub fn facts(&self) -> MatchFacts {
        self.context.header.facts(self.state.player_ids())
    }
}
