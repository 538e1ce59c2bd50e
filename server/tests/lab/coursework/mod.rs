//! Tests hand-ins, marks, staff and workers.

mod changes;
mod gradebook;
mod hand_ins;
mod marks;
mod queue;
mod stored;
#[cfg(target_os = "linux")]
mod tournaments;
#[cfg(target_os = "linux")]
mod workers;

const DAY: u64 = 24 * 60 * 60;
