//! The task that feeds a mirror, from whichever node owns its room.

use std::{sync::Arc, time::Duration};

use futures_util::StreamExt;
use tokio::time::{Instant, sleep, timeout_at};

use super::wire::{Errand, Item, room_subject};
use crate::cluster::{Node, Outcome, parcels::Joiner};

/// An owner sends something four times a second.
const LONGEST_SILENCE: Duration = Duration::from_secs(2);
const GREETING_PATIENCE: Duration = Duration::from_millis(400);
const RETRY_PAUSE: Duration = Duration::from_millis(100);

pub enum News {
    /// Items follow from the node with this shift, a greeting first.
    Owner(String),
    Item(Item, Vec<u8>),
    /// Items have stopped or were lost. Says whether that may last.
    Lost {
        for_long: bool,
    },
    NoSuchRoom,
}

impl Node {
    /// Runs until the room is gone.
    pub(super) async fn follow(self: Arc<Self>, room: String, tell: impl Fn(News)) {
        loop {
            let tip = if self.nats.is_connected() { self.nats.tip(&room).await.ok() } else { None };
            let is_brief = match tip {
                Some(None) => return tell(News::NoSuchRoom),
                Some(Some(tip)) if !tip.released => {
                    self.listen(&room, tip.owner, &tell).await.unwrap_or(false)
                }
                _ => false,
            };
            tell(News::Lost { for_long: !is_brief });
            if !is_brief {
                sleep(RETRY_PAUSE).await;
            }
        }
    }

    /// Passes items on until they stop, and says whether that was only for a gap among them.
    async fn listen(&self, room: &str, owner: String, tell: &impl Fn(News)) -> Outcome<bool> {
        let mut pieces = self.nats.client.subscribe(room_subject(room, &owner)).await?;
        self.post.call(&owner, room, Errand::Hello { relay: self.shift.clone() });
        let (mut joiner, mut ungreeted) = (Joiner::default(), Some(owner));
        let mut deadline = Instant::now() + GREETING_PATIENCE;
        loop {
            let piece = timeout_at(deadline, pieces.next()).await?.ok_or("it is stopping")?;
            let Ok(parcel) = joiner.add(&piece.payload) else { return Ok(true) };
            let Some((item, records)) = parcel.and_then(Item::from_bytes) else { continue };
            match item {
                Item::Moved => return Ok(false),
                Item::Greeting(..) => match ungreeted.take() {
                    Some(owner) => tell(News::Owner(owner)),
                    None => continue,
                },
                _ if ungreeted.is_some() => continue,
                _ => {}
            }
            deadline = Instant::now() + LONGEST_SILENCE;
            tell(News::Item(item, records));
        }
    }
}
