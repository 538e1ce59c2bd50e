//! What a server uses, by its own account and the kernel's.

use std::fs;

use crate::program::Server;

impl Server {
    #[track_caller]
    pub fn metric(&self, name: &str) -> u64 {
        self.metrics([name])[0]
    }

    /// Several, all from one moment.
    #[track_caller]
    pub fn metrics<const N: usize>(&self, names: [&str; N]) -> [u64; N] {
        let text = self.admin("GET /metrics", b"").text();
        names.map(|name| number_after(&text, &format!("labcade_{name} ")))
    }

    /// A line of its status in `/proc`: `RssAnon` is its memory and `VmHWM` the most so far.
    pub fn memory_kib(&self, kind: &str) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        number_after(&status, &format!("{kind}:"))
    }

    pub fn descriptors(&self) -> u64 {
        fs::read_dir(format!("/proc/{}/fd", self.child.id())).unwrap().count() as u64
    }
}

#[track_caller]
fn number_after(text: &str, label: &str) -> u64 {
    let rest = text.lines().find_map(|line| line.strip_prefix(label)).expect(label);
    rest.split_whitespace().next().unwrap().parse().unwrap()
}
