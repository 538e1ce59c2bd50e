//! The arena's packs and fighters.

#![cfg_attr(fuzzing, no_main)]

labcade_fuzz::target!(labcade_fuzz::Packs("arena"));
