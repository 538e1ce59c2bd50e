//! The public items of `labcade_cli`.

use crate::*;

#[rustfmt::skip]
fn released() {
    use cli::parse as _;
}
