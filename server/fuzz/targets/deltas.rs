//! Keyframes and deltas, sent to a client.

#![cfg_attr(fuzzing, no_main)]

labcade_fuzz::target!(labcade_fuzz::Deltas);
