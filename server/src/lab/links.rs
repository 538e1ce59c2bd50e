//! The addresses at which users find the server, and the banner that lists them.

use std::net::{IpAddr, SocketAddr};

use qrcode::{
    EcLevel, QrCode,
    render::{svg, unicode::Dense1x2},
};

use super::{Lab, secrets::TOKEN_FILE};
use crate::report::printable;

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

impl Lab {
    /// Where users can reach the server, the likeliest first, with no final slash.
    pub fn addresses(&self) -> Vec<String> {
        if let Some(url) = &self.public_url {
            return vec![url.clone()];
        }
        let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
        let interfaces = interfaces.iter().map(|interface| (&*interface.name, interface.ip()));
        let hosts = reachable(self.bound.ip(), interfaces).into_iter();
        hosts.map(|ip| format!("http://{}", SocketAddr::new(ip, self.bound.port()))).collect()
    }

    /// The address that links use.
    pub fn address(&self) -> String {
        self.addresses().into_iter().next().unwrap_or_default()
    }

    /// A link to the lobby that carries the lab code.
    pub fn join_link(&self) -> String {
        self.link_from(&self.address())
    }

    pub(super) fn link_from(&self, address: &str) -> String {
        let code = self.lab_code().map(|code| format!("#code={}", url_encoded(&code)));
        format!("{address}/{}", code.unwrap_or_default())
    }

    /// Says where students and the instructor should go. Anything but a terminal may be a log, so
    /// only a terminal is shown the admin token, or a lab code that `--lab` did not ask for.
    pub fn banner(&self, on_terminal: bool) -> String {
        let mut lines = vec![String::new()];
        // The picture goes first, since a small terminal shows only the end.
        if self.in_lab_mode
            && let Some(code) = qr(&self.join_link())
        {
            // White on black is set outright, so that it scans whatever the terminal's theme.
            let (start, end) = if on_terminal { ("\x1b[97;40m", "\x1b[0m") } else { ("", "") };
            let mut renderer = code.render::<Dense1x2>();
            let picture = renderer.dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build();
            lines.extend(picture.lines().map(|line| format!("  {start}{line}{end}")));
            lines.push(String::new());
        }
        let mut row =
            |label: &str, text: &str| lines.push(format!("  {label:<13}{}", printable(text)));
        let address = self.address();
        if let Some(code) = self.lab_code().filter(|_| on_terminal || self.in_lab_mode) {
            for (place, address) in self.addresses().iter().enumerate() {
                row(if place == 0 { "Students" } else { "  or" }, &self.link_from(address));
            }
            row("Lab code", &code);
            row("Projector", &self.link_from(&address).replacen("/#", "/wall#", 1));
        }
        match &self.token_folder {
            Some(_) if on_terminal => {
                let link = format!("{address}/admin#token={}", url_encoded(&self.admin_token));
                row("Dashboard", &link);
                row("", "(that link holds your secret: keep it off the projector)");
            }
            Some(folder) => {
                row("Dashboard", &format!("{address}/admin"));
                row("Its token", &format!("is in {}", folder.join(TOKEN_FILE).display()));
            }
            None => row("Dashboard", &format!("{address}/admin")),
        }
        lines.join("\n") + "\n\n"
    }
}

/// The addresses that a server bound to `bound` answers on, real networks first.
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

fn url_encoded(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

fn qr(text: &str) -> Option<QrCode> {
    QrCode::with_error_correction_level(text, EcLevel::L).ok()
}

/// A QR code as SVG, unless the text is too long for one.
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
