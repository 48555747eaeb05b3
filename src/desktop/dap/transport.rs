//! The Debug Adapter Protocol's messages on standard input and output: a `Content-Length` header, and then JSON.

use std::io::{self, BufRead, Read, Write};

use serde_json::{Value, json};

const MAX_MESSAGE_BYTES: u64 = 16 << 20;
const MAX_HEADER_BYTES: u64 = 1024;

/// A request, or why a message is none.
pub type Incoming = Result<Value, String>;

/// `None` at the end of the input.
pub fn read_message(input: &mut impl BufRead) -> Option<Incoming> {
    let mut length = None;
    let mut has_header = false;
    loop {
        let mut line = Vec::new();
        input.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).ok().filter(|&count| count > 0)?;
        let line = String::from_utf8_lossy(&line).to_lowercase();
        if line.trim().is_empty() && has_header {
            break;
        }
        has_header |= !line.trim().is_empty();
        // What is left of a damaged message may come before the header.
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = value.trim().parse::<u64>().ok();
        }
    }
    let Some(length) = length.filter(|&length| length <= MAX_MESSAGE_BYTES) else {
        return Some(Err(format!("a message needs a Content-Length of at most {MAX_MESSAGE_BYTES}")));
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok()?;
    Some(serde_json::from_slice(&body).map_err(|error| format!("the message is not JSON: {error}")))
}

#[derive(Default)]
pub struct Outbox {
    last_sequence_number: u64,
    /// Whether the client shows the progress of a long search.
    pub reports_progress: bool,
}

impl Outbox {
    /// A client that has gone is noticed by the end of its input.
    fn send(&mut self, mut message: Value) {
        self.last_sequence_number += 1;
        message["seq"] = self.last_sequence_number.into();
        let text = message.to_string();
        let mut output = io::stdout().lock();
        _ = write!(output, "Content-Length: {}\r\n\r\n{text}", text.len()).and_then(|()| output.flush());
    }

    pub fn event(&mut self, name: &str, body: Value) {
        self.send(json!({ "type": "event", "event": name, "body": body }));
    }

    pub fn output(&mut self, category: &str, text: &str) {
        self.event("output", json!({ "category": category, "output": text }));
    }

    pub fn respond(&mut self, request: &Value, outcome: Result<Value, String>) {
        let mut response = json!({
            "type": "response",
            "request_seq": request["seq"].as_i64().unwrap_or(0),
            "command": request["command"].as_str().unwrap_or_default(),
            "success": outcome.is_ok(),
        });
        match outcome {
            Ok(body) => response["body"] = body,
            Err(message) => {
                response["body"] =
                    json!({ "error": { "id": 1, "format": "{text}", "variables": { "text": message } } });
                response["message"] = message.into();
            }
        }
        self.send(response);
    }
}
