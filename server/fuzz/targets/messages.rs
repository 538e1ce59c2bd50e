//! Clients' messages, fed to a room.

#![cfg_attr(fuzzing, no_main)]

labcade_fuzz::target!(labcade_fuzz::Messages);
