//! A game program's lines.

#![cfg_attr(fuzzing, no_main)]

labcade_fuzz::target!(labcade_fuzz::Frames);
