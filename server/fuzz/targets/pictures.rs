//! A pack's pictures.

#![cfg_attr(fuzzing, no_main)]

labcade_fuzz::target!(labcade_fuzz::Pictures);
