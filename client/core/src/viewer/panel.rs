//! What the network panel shows and switches.

use labcade_shared::timeline::Seconds;

/// How the network is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NetStats {
    /// The median of recent pings; none until one is answered.
    pub round_trip: Option<Seconds>,
    /// The mean difference between one round trip and the next.
    pub jitter: Seconds,
    /// How long scenes are held back so that they show evenly.
    pub buffer: Seconds,
    /// The contents of the messages that arrive, without their headers.
    pub bytes_per_second: u32,
    /// How often the server has put one's own body elsewhere than predicted.
    pub corrections: u32,
    /// By how many pixels it last did.
    pub last_correction: f32,
    /// Whether one's own body is being predicted now.
    pub predicting: bool,
}

/// Ways to see what the netcode does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NetSwitches {
    /// Off, each scene shows as it arrives, and nothing moves in between.
    pub interpolation: bool,
    /// Off, one's own move shows only when the server has answered.
    pub prediction: bool,
    /// On, frames have the server's last boxes for the players.
    pub outline: bool,
    /// Added to every message, each way; half a second at most.
    pub added_delay: Seconds,
    /// Up to this much more is added at random; half a second at most.
    pub added_jitter: Seconds,
}

impl Default for NetSwitches {
    fn default() -> Self {
        Self {
            interpolation: true,
            prediction: true,
            outline: false,
            added_delay: 0.0,
            added_jitter: 0.0,
        }
    }
}
