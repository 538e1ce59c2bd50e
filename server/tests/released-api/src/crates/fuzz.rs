//! The public items of `labcade_fuzz`.

use crate::*;

#[rustfmt::skip]
fn released() {
    let fuzz::Packs(_) = any::<fuzz::Packs>();
    implements!(fuzz::Packs: Send + Sync);
    let fuzz::Pictures = any::<fuzz::Pictures>();
    implements!(fuzz::Pictures: Send + Sync);
    let fuzz::Journals = any::<fuzz::Journals>();
    implements!(fuzz::Journals: Send + Sync);
    let fuzz::Messages = any::<fuzz::Messages>();
    implements!(fuzz::Messages: Send + Sync);
    let fuzz::Deltas = any::<fuzz::Deltas>();
    implements!(fuzz::Deltas: Send + Sync);
    let fuzz::Replays = any::<fuzz::Replays>();
    implements!(fuzz::Replays: Send + Sync);
    let fuzz::Rosters = any::<fuzz::Rosters>();
    implements!(fuzz::Rosters: Send + Sync);
    let fuzz::Zips = any::<fuzz::Zips>();
    implements!(fuzz::Zips: Send + Sync);
    use fuzz::Target as _;
    let _: Vec<Vec<u8>> = <dyn fuzz::Target>::seeds(any::<&dyn fuzz::Target>());
    let _: bool = <dyn fuzz::Target>::run(any::<&dyn fuzz::Target>(), any::<&[u8]>());
    use fuzz::sow as _;
    use fuzz::run_files as _;
    use fuzz::target as _;
}
