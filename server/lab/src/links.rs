//! The addresses at which users find the server, and the banner that lists them.

use std::{
    net::{IpAddr, SocketAddr},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use labcade_storage::{report::printable, store::Student};
use qrcode::{
    EcLevel, QrCode,
    render::{svg, unicode::Dense1x2},
};

use serde::Serialize;

use super::{LabConfig, accounts::Accounts, text::non_blank};

/// How the interfaces of containers, virtual machines and VPNs are usually named.
const VIRTUAL_INTERFACES: &[&str] = &[
    "docker",
    "br-",
    "veth",
    "virbr",
    "vmnet",
    "vmware",
    "vbox",
    "virtualbox",
    "tun",
    "tap",
    "utun",
    "wg",
    "tailscale",
    "zt",
    "lxc",
    "lxd",
    "podman",
    "cni",
    "bridge",
];

/// Builds the links that lead users to this server. No method blocks.
pub struct Links {
    accounts: Arc<Accounts>,
    bound: SocketAddr,
    public_url: Option<String>,
    lab_mode: bool,
    has_remote_visitor: AtomicBool,
}

/// The piece of paper that gives a student their personal code.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Slip {
    /// The student.
    #[serde(flatten)]
    pub student: Student,
    /// A link that signs the student in.
    pub link: String,
    /// The link's QR code as SVG, unless the link is too long for one.
    pub qr: Option<String>,
}

impl Links {
    pub(crate) fn new(config: &LabConfig, accounts: &Arc<Accounts>) -> Self {
        Self {
            accounts: accounts.clone(),
            bound: config.bound,
            public_url: non_blank(&config.public_url).map(|url| url.trim_end_matches('/').into()),
            lab_mode: config.lab_mode,
            has_remote_visitor: AtomicBool::new(false),
        }
    }

    /// Lists the addresses at which users can reach the server, the likeliest first. None ends in a
    /// slash.
    pub fn addresses(&self) -> Vec<String> {
        if let Some(url) = &self.public_url {
            return vec![url.clone()];
        }
        let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
        let interfaces = interfaces.iter().map(|interface| (&*interface.name, interface.ip()));
        let hosts = reachable(self.bound.ip(), interfaces).into_iter();
        hosts.map(|ip| format!("http://{}", SocketAddr::new(ip, self.bound.port()))).collect()
    }

    /// Returns the address that links use.
    pub fn address(&self) -> String {
        self.addresses().into_iter().next().unwrap_or_default()
    }

    /// Returns a link to the lobby that carries the lab code.
    pub fn lobby_link(&self) -> String {
        self.lobby_link_at(&self.address())
    }

    /// Returns a link that takes a seat in a room, and carries the lab code.
    pub(crate) fn room_link(&self, room: &str) -> String {
        self.link_with_code(&format!("{}/play?room={room}", self.address()), None)
    }

    pub(crate) fn lobby_link_at(&self, address: &str) -> String {
        self.link_with_code(&format!("{address}/"), None)
    }

    /// Makes a slip for each student.
    pub fn slips(&self, students: Vec<Student>) -> Vec<Slip> {
        let lobby = format!("{}/", self.address());
        let slip = |student: Student| {
            let link = self.link_with_code(&lobby, Some(("player", &student.code)));
            Slip { student, qr: qr_svg(&link), link }
        };
        students.into_iter().map(slip).collect()
    }

    /// Returns true if no other machine can connect.
    pub fn is_loopback_only(&self) -> bool {
        self.public_url.is_none() && self.bound.ip().is_loopback()
    }

    /// Notes where a visitor to the lobby came from. The engine cannot, since the lobby opens no
    /// WebSocket.
    pub fn record_visitor(&self, address: IpAddr) {
        let address = address.to_canonical();
        if self.has_remote_visitor.load(Ordering::Relaxed) || address.is_loopback() {
            return;
        }
        let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
        if interfaces.iter().all(|interface| interface.ip() != address) {
            self.has_remote_visitor.store(true, Ordering::Relaxed);
        }
    }

    /// Returns true if another machine has opened the lobby, or the server is behind a proxy.
    pub fn is_known_reachable(&self) -> bool {
        self.has_remote_visitor.load(Ordering::Relaxed) || self.public_url.is_some()
    }

    /// Returns a link to `page` that carries the lab code, if there is one, and another secret.
    fn link_with_code(&self, page: &str, secret: Option<(&str, &str)>) -> String {
        let code = self.accounts.lab_code();
        link(page, code.as_deref().map(|code| ("code", code)).into_iter().chain(secret))
    }

    /// Returns the text that tells students and the instructor where to go. Output that is not a
    /// terminal may be a log, so only a terminal is shown the admin token, or the lab code of a
    /// server that was started without `--lab`.
    pub fn banner(&self, on_terminal: bool) -> String {
        let mut lines = vec![String::new()];
        // The QR code goes first, since a small terminal shows only the end.
        if self.lab_mode
            && let Some(code) = qr(&self.lobby_link())
        {
            // The colours are forced to white on black, so that the code scans whatever the terminal's theme.
            let (start, end) = if on_terminal { ("\x1b[97;40m", "\x1b[0m") } else { ("", "") };
            let mut renderer = code.render::<Dense1x2>();
            let picture = renderer.dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build();
            lines.extend(picture.lines().map(|line| format!("  {start}{line}{end}")));
            lines.push(String::new());
        }
        let mut row =
            |label: &str, text: &str| lines.push(format!("  {label:<13}{}", printable(text)));
        let address = self.address();
        if let Some(code) = self.accounts.lab_code().filter(|_| on_terminal || self.lab_mode) {
            for (index, address) in self.addresses().iter().enumerate() {
                row(if index == 0 { "Students" } else { "  or" }, &self.lobby_link_at(address));
            }
            row("Lab code", &code);
            row("Projector", &self.link_with_code(&format!("{address}/wall"), None));
        }
        let dashboard = format!("{address}/admin");
        match self.accounts.generated_token() {
            Some((token, _)) if on_terminal => {
                row("Dashboard", &link(&dashboard, [("token", token)]));
                row("", "(that link holds your secret: keep it off the projector)");
            }
            Some((_, file)) => {
                row("Dashboard", &dashboard);
                row("Its token", &format!("is in {}", file.display()));
            }
            None => row("Dashboard", &dashboard),
        }
        lines.join("\n") + "\n\n"
    }
}

/// Lists the addresses that a server bound to `bound` answers on, real networks first.
fn reachable<'a>(
    bound: IpAddr,
    interfaces: impl Iterator<Item = (&'a str, IpAddr)>,
) -> Vec<IpAddr> {
    if !bound.is_unspecified() {
        return vec![bound];
    }
    let usable = |ip: &IpAddr| match ip {
        IpAddr::V4(ip) => !ip.is_loopback(),
        IpAddr::V6(ip) => bound.is_ipv6() && !ip.is_loopback() && !ip.is_unicast_link_local(),
    };
    let mut found: Vec<_> = interfaces.filter(|(_, ip)| usable(ip)).collect();
    found.sort_by_key(|(name, ip)| {
        let name = name.to_lowercase();
        let is_virtual = VIRTUAL_INTERFACES.iter().any(|prefix| name.starts_with(prefix));
        (is_virtual, matches!(ip, IpAddr::V4(ip) if ip.is_link_local()), ip.is_ipv6())
    });
    if found.is_empty() {
        return vec![[127, 0, 0, 1].into()];
    }
    found.into_iter().map(|(_, ip)| ip).collect()
}

/// Returns a link to `page` with secrets after the `#`, which a browser never sends to a server.
fn link<'a>(page: &str, secrets: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let fragment = form_urlencoded::Serializer::new(String::new()).extend_pairs(secrets).finish();
    if fragment.is_empty() { page.into() } else { format!("{page}#{fragment}") }
}

fn qr(text: &str) -> Option<QrCode> {
    QrCode::with_error_correction_level(text, EcLevel::L).ok()
}

/// Returns a QR code as SVG, unless the text is too long for one.
pub fn qr_svg(text: &str) -> Option<String> {
    Some(qr(text)?.render::<svg::Color<'_>>().module_dimensions(1, 1).build())
}

#[cfg(test)]
mod tests {
    use super::reachable;

    #[test]
    fn real_networks_are_listed_before_virtual_ones() {
        let interfaces = [
            ("lo", "127.0.0.1"),
            ("docker0", "172.17.0.1"),
            ("wlan0", "fd00::5"),
            ("wlan0", "10.1.2.3"),
        ];
        let listed = |bound: &str, count| {
            let interfaces =
                interfaces.iter().take(count).map(|(name, ip)| (*name, ip.parse().unwrap()));
            reachable(bound.parse().unwrap(), interfaces)
                .iter()
                .map(|ip| ip.to_string())
                .collect::<Vec<_>>()
        };
        assert_eq!(listed("0.0.0.0", 4), ["10.1.2.3", "172.17.0.1"]);
        assert_eq!(listed("::", 4), ["10.1.2.3", "fd00::5", "172.17.0.1"]);
        assert_eq!(listed("127.0.0.1", 4), ["127.0.0.1"]);
        assert_eq!(listed("0.0.0.0", 1), ["127.0.0.1"]);
    }
}
