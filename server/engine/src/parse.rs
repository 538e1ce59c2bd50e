//! Reads clients' messages, including the loose JSON that scripts write.

use labcade_match::JoinFlags;
use labcade_shared::{
    Name,
    message::{ClientMessage, Join},
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};

/// Parses one message. Python writes `x + w / 2` as `132.0` or `132.5`, so a whole number may have
/// a point, and a position means the pixel that it falls in. A null field counts as absent.
///
/// # Errors
/// Returns a short message for the sender.
pub fn parse_message<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    // serde would also take a list, reading its first item as the type.
    if !text.trim_start().starts_with('{') {
        return Err("a message is a JSON object with a \"type\"".into());
    }
    let parsed = serde_json::from_str(text).or_else(|_| {
        let mut fields: Map<String, Value> = serde_json::from_str(text)?;
        fields.retain(|_, value| !value.is_null());
        for (name, value) in &mut fields {
            let is_position = name == "x" || name == "y";
            let number = value.as_f64().filter(|it| value.is_f64() && it.abs() < 1e15);
            if let Some(number) = number.filter(|it| is_position || it.fract() == 0.0) {
                *value = (number.floor() as i64).into();
            }
        }
        if let Some(Value::Object(options)) = fields.get_mut("options") {
            quote_options(options)?;
        }
        serde_json::from_value(fields.into())
    });
    parsed.map_err(|error| {
        let error = error.to_string();
        format!("{:.200}", error.split(" at line ").next().unwrap_or_default())
    })
}

/// Turns each option's value into a string, since programs often send `"bots": 1`.
fn quote_options(options: &mut Map<String, Value>) -> serde_json::Result<()> {
    options.retain(|_, value| !value.is_null());
    for (name, value) in options {
        match value {
            Value::Number(_) | Value::Bool(_) => *value = value.to_string().into(),
            Value::Array(_) | Value::Object(_) => {
                let message = format!("the option \"{name:.32}\" takes one value, in quotes");
                return Err(serde::de::Error::custom(message));
            }
            Value::String(_) | Value::Null => {}
        }
    }
    Ok(())
}

/// A client's message. [`ClientMessage`] is released and can gain no variant.
pub(crate) enum Request {
    Client(ClientMessage),
    /// A `join` or a `resume` of a program that may stand at a breakpoint.
    WithBreakpoints(ClientMessage),
    /// A program asks to host a room. Its fields are those of a join.
    Host(Join),
    /// A bot's note, which is checked when its seat and tick are known.
    Note,
}

#[derive(Deserialize)]
struct Extras {
    r#type: String,
    #[serde(default)]
    breakpoints: bool,
}

/// Parses a client's message. The flags of a join that names no room are kept in its options.
pub(crate) fn parse_request(text: &str) -> Result<Request, String> {
    let mut message = match parse_message(text) {
        Ok(message) => message,
        Err(cause) => {
            return match parse_message(text).map(|Extras { r#type, .. }| r#type).as_deref() {
                Ok("host") => parse_message(text).map(Request::Host),
                Ok("note") => Ok(Request::Note),
                _ => Err(cause),
            };
        }
    };
    if let ClientMessage::Join(join) = &mut message {
        let flags: JoinFlags = parse_message(text)?;
        let names_room = join.room.as_ref().is_some_and(|room| !room.trim().is_empty());
        if names_room { JoinFlags::default() } else { flags }.write_to(join);
    }
    let takes_seat = matches!(message, ClientMessage::Join(_) | ClientMessage::Resume { .. });
    if takes_seat && parse_message::<Extras>(text)?.breakpoints {
        return Ok(Request::WithBreakpoints(message));
    }
    Ok(Request::Client(message))
}

/// Makes the message for a key that a pack does not have.
pub fn no_such_key(game: &str, keys: &[Name], key: &str) -> String {
    let keys = if keys.is_empty() { "none".into() } else { keys.join(", ") };
    format!("{game} has no key \"{key:.32}\"; it has {keys}")
}

#[cfg(test)]
mod tests {
    use labcade_shared::message::{ClientMessage, Join, Timing};

    use super::parse_message;

    #[test]
    fn a_null_field_is_absent() {
        let join = parse_message(r#"{"type":"join","pack":null,"options":null}"#);
        assert_eq!(join, Ok(ClientMessage::Join(Join::default())));
    }

    #[test]
    fn an_option_may_be_a_number_and_one_that_is_a_list_is_named() {
        let join = |options| {
            parse_message::<ClientMessage>(&format!(r#"{{"type":"join","options":{options}}}"#))
        };
        let quoted = join(r#"{"bots":"1","mode":"versus"}"#).unwrap();
        assert_eq!(join(r#"{"bots":1,"mode":"versus","bot1":null}"#), Ok(quoted));
        assert!(join(r#"{"bots":[1]}"#).unwrap_err().contains("\"bots\""));
    }

    #[test]
    fn a_number_may_have_a_point_and_only_a_position_a_fraction() {
        let pointer = |tick| {
            parse_message(&format!(
                r#"{{"type":"pointer","x":132.5,"y":-0.5,"down":true,"tick":{tick}}}"#
            ))
        };
        let timing = Timing { seq: None, tick: Some(3) };
        assert_eq!(
            pointer("3.0"),
            Ok(ClientMessage::Pointer { x: 132, y: -1, down: true, timing })
        );
        assert!(pointer("3.5").unwrap_err().contains("3.5"));
    }
}
