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

use super::id_file::random_number;
use crate::sharing::Connection;

const MAX_PENDING_REQUESTS: usize = 64;
/// Downloads of the page and WebSockets, together.
const MAX_CONNECTIONS: usize = 48;
const WRITE_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Server {
    listener: TcpListener,
    secret: String,
}

/// What the threads share.
struct ServerState {
    secret: String,
    page: Vec<u8>,
    /// The connections that have yet to send their request, the oldest first.
    pending: Mutex<VecDeque<Weak<TcpStream>>>,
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
        Ok(Server { listener: TcpListener::bind(address)?, secret: format!("{:032x}", random_number()) })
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
        let state =
            ServerState { secret: self.secret, page, pending: Mutex::default(), permit: Arc::default(), guests };
        let state = Arc::new(state);
        thread::Builder::new().spawn(move || {
            loop {
                // Failing is most likely a lack of file descriptors, which passes.
                if state.accept(&self.listener).is_err() {
                    thread::sleep(Duration::from_millis(50));
                }
            }
        })?;
        Ok(connections)
    }
}

impl ServerState {
    fn accept(self: &Arc<ServerState>, listener: &TcpListener) -> io::Result<()> {
        let client = Arc::new(listener.accept()?.0);
        let mut pending = self.pending.lock().unwrap_or_else(PoisonError::into_inner);
        pending.retain(|stream| stream.strong_count() > 0);
        if pending.len() == MAX_PENDING_REQUESTS
            && let Some(oldest) = pending.pop_front().and_then(|stream| stream.upgrade())
        {
            _ = oldest.shutdown(Shutdown::Both);
        }
        pending.push_back(Arc::downgrade(&client));
        let state = self.clone();
        thread::Builder::new().spawn(move || state.answer(client))?;
        Ok(())
    }

    fn answer(&self, client: Arc<TcpStream>) -> io::Result<()> {
        client.set_write_timeout(Some(WRITE_TIMEOUT))?;
        let request = Request::read(&client)?;
        if !request.has_secret(&self.secret) {
            return respond(&client, "404 Not Found", b"There is no game here. Ask for a new link.");
        }
        let permit = self.permit.clone();
        if Arc::strong_count(&permit) > MAX_CONNECTIONS + 1 {
            return respond(&client, "503 Service Unavailable", b"This game has too many connections.");
        }
        let stream = client.try_clone()?;
        drop(client);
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
