//! These tests run the real tick loop on a simulated clock and network.

mod deadlines;
mod fixture;
mod network;
mod outbox;
mod resting;
mod server;
mod simulation;
