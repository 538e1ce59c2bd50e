//! Orders about players that were given while a room had no one to hear them.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use crate::cluster::orders::Order;

/// An owner stops obeying up to this long before it was last heard, as while it hands over.
const DEAF_BEFORE: Duration = Duration::from_secs(5);
/// Far longer than a takeover takes.
const MEMORY: Duration = Duration::from_secs(120);

#[derive(Default)]
pub struct LateOrders(VecDeque<(Instant, Order)>);

impl LateOrders {
    pub fn note(&mut self, order: &Order) {
        while self.0.pop_front_if(|(at, _)| at.elapsed() > MEMORY).is_some() {}
        if matches!(order, Order::Kick { .. } | Order::Rename { .. }) {
            self.0.push_back((Instant::now(), order.clone()));
        }
    }

    /// Those that an owner who was last heard then may have missed, oldest first.
    pub fn missed_by(&self, heard_at: Instant) -> Vec<Order> {
        let missed = self.0.iter().filter(|(at, _)| *at + DEAF_BEFORE >= heard_at);
        missed.map(|(_, order)| order.clone()).collect()
    }
}
