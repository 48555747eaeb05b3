//! The web server of `carom share`. One address, which holds the secret, gives both the page and its WebSocket.
//!
//! Each connection has a thread, and there are limits to how many there can be. Those that have yet to show the secret
//! have a limit of their own, so strangers cannot keep guests out.

mod request;
mod websocket;

use std::{
    collections::VecDeque,
    io::{self, Write},
    net::{IpAddr, Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream, UdpSocket},
    sync::{Arc, Mutex, PoisonError, Weak, mpsc},
    thread,
    time::Duration,
};

use request::Request;
pub use websocket::LINGER;

use crate::sharing::Connection;

const MAX_STRANGERS: usize = 64;
/// Downloads of the page and WebSockets, together.
const MAX_CONNECTIONS: usize = 48;
const WRITE_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Server {
    listener: TcpListener,
    secret: String,
}

/// What the threads share.
struct Site {
    secret: String,
    page: Vec<u8>,
    /// The connections that have yet to send their request, the oldest first.
    strangers: Mutex<VecDeque<Weak<TcpStream>>>,
    /// Each connection that has shown the secret holds a clone.
    permit: Arc<()>,
    guests: mpsc::Sender<Box<dyn Connection>>,
}

/// This machine's address on its network. Connecting a UDP socket only chooses a route, and sends nothing.
fn own_address() -> io::Result<IpAddr> {
    const RESERVED_FOR_DOCUMENTATION: Ipv4Addr = Ipv4Addr::new(192, 0, 2, 1);
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0))?;
    socket.connect((RESERVED_FOR_DOCUMENTATION, 80))?;
    Ok(socket.local_addr()?.ip())
}

impl Server {
    pub fn bind(address: &str) -> io::Result<Server> {
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Server { listener: TcpListener::bind(address)?, secret: format!("{:032x}", u128::from_le_bytes(secret)) })
    }

    /// Where others can reach it.
    pub fn address(&self) -> io::Result<SocketAddr> {
        let mut address = self.listener.local_addr()?;
        if address.ip().is_unspecified() {
            address.set_ip(own_address().unwrap_or(Ipv4Addr::LOCALHOST.into()));
        }
        Ok(address)
    }

    pub fn secret(&self) -> &str {
        &self.secret
    }

    /// Serves until the process ends. Returns the guests' connections, as they come.
    pub fn serve(self, page: Vec<u8>) -> io::Result<mpsc::Receiver<Box<dyn Connection>>> {
        let (guests, connections) = mpsc::channel();
        let site = Site { secret: self.secret, page, strangers: Mutex::default(), permit: Arc::default(), guests };
        let site = Arc::new(site);
        thread::Builder::new().spawn(move || {
            loop {
                // Failing is most likely a lack of file descriptors, which passes.
                if site.accept(&self.listener).is_err() {
                    thread::sleep(Duration::from_millis(50));
                }
            }
        })?;
        Ok(connections)
    }
}

impl Site {
    fn accept(self: &Arc<Site>, listener: &TcpListener) -> io::Result<()> {
        let stranger = Arc::new(listener.accept()?.0);
        let mut strangers = self.strangers.lock().unwrap_or_else(PoisonError::into_inner);
        strangers.retain(|stream| stream.strong_count() > 0);
        if strangers.len() == MAX_STRANGERS
            && let Some(oldest) = strangers.pop_front().and_then(|stream| stream.upgrade())
        {
            _ = oldest.shutdown(Shutdown::Both);
        }
        strangers.push_back(Arc::downgrade(&stranger));
        let site = self.clone();
        thread::Builder::new().spawn(move || site.answer(stranger))?;
        Ok(())
    }

    fn answer(&self, stranger: Arc<TcpStream>) -> io::Result<()> {
        stranger.set_write_timeout(Some(WRITE_TIMEOUT))?;
        let request = Request::read(&stranger)?;
        if !request.has_secret(&self.secret) {
            return respond(&stranger, "404 Not Found", b"There is no game here. Ask for a new link.");
        }
        let permit = self.permit.clone();
        if Arc::strong_count(&permit) > MAX_CONNECTIONS + 1 {
            return respond(&stranger, "503 Service Unavailable", b"This game has too many connections.");
        }
        let stream = stranger.try_clone()?;
        drop(stranger);
        match request.websocket_key {
            Some(key) => websocket::run(stream, &key, request.rest, permit, &self.guests),
            None => respond(&stream, "200 OK", &self.page),
        }
    }
}

/// The link is a secret, so no cache may keep the page, and no other site may learn its address.
fn respond(mut stream: &TcpStream, status: &str, body: &[u8]) -> io::Result<()> {
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: {}\r\n\
         Cache-Control: no-store\r\nReferrer-Policy: no-referrer\r\nConnection: close\r\n\r\n",
        body.len()
    );
    stream.write_all(head.as_bytes())?;
    stream.write_all(body)
}
