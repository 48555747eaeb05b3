//! Reads the head of an HTTP request, within limits of time and size.

use std::{
    io::{self, Read},
    net::TcpStream,
    time::{Duration, Instant},
};

/// A browser also sends the cookies of whatever else has been served from the same host.
const MAX_HEAD_BYTES: usize = 32 << 10;
const MAX_HEADERS: usize = 100;
const TIMEOUT: Duration = Duration::from_secs(10);

pub struct Request {
    is_get: bool,
    path: String,
    /// There is one if it asks for a WebSocket.
    pub websocket_key: Option<Vec<u8>>,
    /// What came after the head.
    pub rest: Vec<u8>,
}

impl Request {
    pub fn read(mut stream: &TcpStream) -> io::Result<Request> {
        let deadline = Instant::now() + TIMEOUT;
        let mut buffer = vec![0; MAX_HEAD_BYTES];
        let mut length = 0;
        loop {
            // A timeout of zero is an error.
            stream.set_read_timeout(Some(deadline.saturating_duration_since(Instant::now())))?;
            match stream.read(&mut buffer[length..])? {
                0 => return Err(io::ErrorKind::UnexpectedEof.into()),
                count => length += count,
            }
            if let Some(request) = Request::parse(&buffer[..length]).map_err(io::Error::other)? {
                stream.set_read_timeout(None)?;
                return Ok(request);
            }
        }
    }

    /// `None` if more is to come.
    fn parse(bytes: &[u8]) -> Result<Option<Request>, httparse::Error> {
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut head = httparse::Request::new(&mut headers);
        let httparse::Status::Complete(length) = head.parse(bytes)? else { return Ok(None) };
        let key = head.headers.iter().find(|header| header.name.eq_ignore_ascii_case("Sec-WebSocket-Key"));
        Ok(Some(Request {
            is_get: head.method == Some("GET"),
            path: head.path.unwrap_or_default().split('?').next().unwrap_or_default().into(),
            websocket_key: key.map(|header| header.value.into()),
            rest: bytes[length..].into(),
        }))
    }

    /// The secret is the path's last part, since a proxy may put others in front. The comparison takes the same time
    /// wherever the first difference is.
    pub fn has_secret(&self, secret: &str) -> bool {
        let given = self.path.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        let difference = given.bytes().zip(secret.bytes()).fold(0, |sum, (a, b)| std::hint::black_box(sum | (a ^ b)));
        self.is_get && given.len() == secret.len() && difference == 0
    }
}
