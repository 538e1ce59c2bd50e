//! Keeps other sites' pages out. A page can send requests to any address, and can even make its
//! own name resolve to this machine, but it cannot forge `Origin` or `Host`.

use std::{net::IpAddr, sync::Arc};

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, StatusCode, Uri, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};

const BAD_HOST: &str = "This server does not answer to that name. Use its IP address, or start it \
                        with --public-url and the address that you typed.\n";
const BAD_ORIGIN: &str = "Pages from other sites may not use this server. Behind a proxy, start \
                          it with --public-url.\n";

/// The names that this server answers to, as well as any IP address.
pub struct HostNames {
    hosts: Vec<String>,
    public: Option<Uri>,
}

impl HostNames {
    pub fn new(public_url: Option<&str>) -> Self {
        let public: Option<Uri> = public_url.and_then(|url| url.parse().ok());
        let machine = gethostname::gethostname().to_string_lossy().into_owned();
        let short = machine.split('.').next().unwrap_or_default();
        let mut hosts = vec!["localhost".into(), format!("{short}.local"), short.into()];
        hosts.extend(public.as_ref().and_then(Uri::host).map(String::from));
        hosts.push(machine);
        Self { hosts, public }
    }

    /// Returns the reason for refusing a request with these headers, if there is one.
    fn refusal(&self, headers: &HeaderMap) -> Option<&'static str> {
        let host =
            headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
        let Some(host) = host.filter(|host| self.is_own(host)) else { return Some(BAD_HOST) };
        let mut origins = headers.get_all(header::ORIGIN).iter();
        origins.any(|origin| !self.is_own_origin(origin, &host)).then_some(BAD_ORIGIN)
    }

    fn is_own(&self, host: &Authority) -> bool {
        let name = host.host().trim_end_matches('.');
        !host.as_str().contains('@')
            && (name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
                || self.hosts.iter().any(|own| own.eq_ignore_ascii_case(name)))
    }

    fn is_own_origin(&self, origin: &HeaderValue, host: &Authority) -> bool {
        let Ok(origin) = Uri::try_from(origin.as_bytes()) else { return false };
        let default_port = match origin.scheme_str() {
            Some("http") => 80,
            Some("https") => 443,
            _ => return false,
        };
        let host_and_port =
            |it: &Authority| (it.host().to_lowercase(), it.port_u16().unwrap_or(default_port));
        let public = self.public.as_ref().filter(|public| public.scheme() == origin.scheme());
        let mut own = [Some(host), public.and_then(Uri::authority)].into_iter().flatten();
        own.any(|own| Some(host_and_port(own)) == origin.authority().map(host_and_port))
    }
}

/// Refuses a request whose `Host` or `Origin` is not this server's.
pub async fn check(State(names): State<Arc<HostNames>>, request: Request, next: Next) -> Response {
    // A balancer's check may name no host. A browser always names one.
    let is_check = request.uri().path() == "/healthz"
        && [header::HOST, header::ORIGIN].iter().all(|it| !request.headers().contains_key(it));
    match names.refusal(request.headers()).filter(|_| !is_check) {
        Some(reason) => (StatusCode::FORBIDDEN, reason).into_response(),
        None => next.run(request).await,
    }
}

#[cfg(test)]
mod tests {
    use axum::http::{HeaderMap, header};

    use super::{BAD_HOST, BAD_ORIGIN, HostNames};

    fn refusal(host: &str, origin: Option<&str>) -> Option<&'static str> {
        let mut headers = HeaderMap::new();
        headers.insert(header::HOST, host.parse().unwrap());
        headers.extend(origin.map(|origin| (header::ORIGIN, origin.parse().unwrap())));
        HostNames::new(Some("https://school.example/arcade")).refusal(&headers)
    }

    #[test]
    fn the_host_is_an_address_or_one_of_the_servers_names() {
        let machine = gethostname::gethostname().into_string().unwrap();
        for host in ["10.0.0.5:7878", "[::1]:7878", "LocalHost", "school.example", &machine] {
            assert_eq!(refusal(host, None), None, "{host}");
        }
        let lookalike = format!("{machine}.other.example");
        for host in ["other.example", "127.0.0.1.other.example", "a@localhost", "", &lookalike] {
            assert_eq!(refusal(host, None), Some(BAD_HOST), "{host}");
        }
    }

    #[test]
    fn an_origin_matches_the_host_or_the_public_url() {
        for origin in
            ["http://10.0.0.5:7878", "https://school.example", "https://SCHOOL.example:443"]
        {
            assert_eq!(refusal("10.0.0.5:7878", Some(origin)), None, "{origin}");
        }
        let others = ["null", "http://10.0.0.5", "http://10.0.0.6:7878", "http://school.example"];
        for origin in others {
            assert_eq!(refusal("10.0.0.5:7878", Some(origin)), Some(BAD_ORIGIN), "{origin}");
        }
    }
}
