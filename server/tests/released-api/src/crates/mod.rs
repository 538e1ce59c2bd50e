//! One module for each crate that has been released.

mod art;
mod cli;
mod client;
mod client_core;
mod fuzz;
mod games;
mod server;
mod shared;
