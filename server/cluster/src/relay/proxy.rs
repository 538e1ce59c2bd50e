//! The socket that stands in, at a room's owner, for a player's socket on a relay.

use std::{
    io::{self, Cursor, Read},
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};

use labcade_engine::Socket;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio_tungstenite::tungstenite::protocol::frame::{
    FrameHeader,
    coding::{CloseCode, Control, Data, OpCode},
};

use super::{
    publisher::RoomPublisher,
    wire::{ProxyId, ProxyMessage, StreamItem},
};

/// Turns the frames that the engine writes into items of the room's stream.
pub struct ProxySocket {
    pub id: ProxyId,
    pub room: Arc<RoomPublisher>,
}

impl ProxySocket {
    fn send(&self, message: ProxyMessage) {
        self.room.send(&StreamItem::ForPlayer(self.id, message), &[]);
    }
}

impl Socket for ProxySocket {
    fn is_proxy(&self) -> bool {
        true
    }

    fn set_proxy_corked(&mut self, corked: bool) {
        self.send(ProxyMessage::Cork(corked));
    }
}

impl AsyncWrite for ProxySocket {
    /// This always takes every byte, so the engine only ever gives it whole frames.
    fn poll_write(
        self: Pin<&mut Self>,
        _: &mut Context<'_>,
        frames: &[u8],
    ) -> Poll<io::Result<usize>> {
        let mut cursor = Cursor::new(frames);
        while let Ok(Some((header, length))) = FrameHeader::parse(&mut cursor) {
            let mut payload = Vec::new();
            Read::take(&mut cursor, length).read_to_end(&mut payload)?;
            let is_refusal = payload == u16::from(CloseCode::Policy).to_be_bytes();
            match header.opcode {
                OpCode::Data(Data::Text) => {
                    self.send(ProxyMessage::Text(String::from_utf8_lossy(&payload).into()));
                }
                OpCode::Control(Control::Close) if is_refusal => self.send(ProxyMessage::Close),
                _ => {}
            }
        }
        Poll::Ready(Ok(frames.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}

/// There is never anything to read, because the player's messages arrive as relay calls.
impl AsyncRead for ProxySocket {
    fn poll_read(
        self: Pin<&mut Self>,
        _: &mut Context<'_>,
        _: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Poll::Pending
    }
}
