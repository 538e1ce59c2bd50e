//! Defines the network panel's figures and switches.

use labcade_shared::timeline::Seconds;

/// The measurements of a connection.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NetStats {
    /// The median of recent pings, or `None` until one is answered.
    pub round_trip: Option<Seconds>,
    /// The mean difference between one round trip and the next.
    pub jitter: Seconds,
    /// How long scenes are held back so that they show evenly.
    pub buffer: Seconds,
    /// The bytes of the messages that arrive each second, not counting their headers.
    pub bytes_per_second: u32,
    /// How many times the server has put the player's body somewhere other than predicted.
    pub corrections: u32,
    /// The size of the last correction, in pixels.
    pub last_correction: f32,
    /// Whether the player's body is being predicted.
    pub predicting: bool,
}

/// Switches that show what the netcode does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NetSwitches {
    /// Whether to interpolate. If not, each scene shows as it arrives, and nothing moves in
    /// between.
    pub interpolation: bool,
    /// Whether to predict. If not, the player's own move shows only when the server has answered.
    pub prediction: bool,
    /// Whether frames carry outlines of where the server last put the players.
    pub outline: bool,
    /// The delay that is added to every message in each direction, up to half a second.
    pub added_delay: Seconds,
    /// The most extra delay that is added at random, up to half a second.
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
