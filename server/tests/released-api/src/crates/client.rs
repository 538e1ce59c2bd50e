//! The public items of `labcade`.

use crate::*;

#[rustfmt::skip]
fn released() {
    labcade::main();
    let _ = labcade::window();
    any::<labcade::Driven>();
    let _: labcade::Driven = labcade::Driven::new(any::<client_core::Client>(), any::<client_core::Target>(), any::<bool>(), any::<shared::timeline::Seconds>());
    let _: &mut client_core::Viewer = labcade::Driven::viewer(any::<&mut labcade::Driven>());
    labcade::Driven::update(any::<&mut labcade::Driven>(), any::<shared::timeline::Seconds>());
    labcade::Driven::draw(any::<&mut labcade::Driven>());
    use labcade::open_window as _;
}
