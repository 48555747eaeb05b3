//! The server of `carom share`, on loopback. `web/test/sharing.test.mjs` has real guests.

use std::{
    io::{BufRead, BufReader, Lines, Read, Write},
    net::TcpStream,
    process::{Child, ChildStdout, Stdio},
    time::Duration,
};

use tungstenite::{Message, WebSocket};

use crate::support::{CAROM, Folder};

const GAME: &str = "function update() if carom.frame() % 6 == 0 then print('frame', carom.frame()) io.flush() end end";

struct Shared {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
    address: String,
    secret: String,
}

impl Shared {
    fn start(folder: &Folder) -> Shared {
        let mut command = folder.command(CAROM, "share game --headless --listen 127.0.0.1:0");
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let link = lines.next().unwrap().unwrap();
        let (address, secret) = link.strip_prefix("http://").unwrap().split_once('/').unwrap();
        Shared { child, lines, address: address.into(), secret: secret.into() }
    }

    fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        stream
    }

    fn get(&self, path: &str) -> String {
        let mut stream = self.connect();
        write!(stream, "GET {path} HTTP/1.1\r\nHost: game\r\n\r\n").unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    fn socket(&self, path: &str) -> Option<WebSocket<TcpStream>> {
        tungstenite::client(format!("ws://{}/{path}", self.address), self.connect()).ok().map(|(socket, _)| socket)
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn wait_until_closed(mut socket: WebSocket<TcpStream>) {
    let error = std::iter::repeat_with(|| socket.read()).find_map(Result::err).unwrap();
    assert!(!matches!(&error, tungstenite::Error::Io(it) if it.kind() == std::io::ErrorKind::WouldBlock), "{error}");
}

#[test]
fn nothing_is_served_without_the_secret_and_only_the_page_with_it() {
    let folder = Folder::with(&[("game/main.lua", GAME), ("game/.env", "password")]);
    let shared = Shared::start(&folder);
    let secret = &shared.secret;
    assert!(secret.len() == 32 && *secret != Shared::start(&folder).secret);
    for path in ["/", "/main.lua", &format!("/{secret}/.env"), &format!("/{}", &secret[1..]), &format!("/?{secret}")] {
        assert!(shared.get(path).starts_with("HTTP/1.1 404"), "{path}");
        assert!(shared.socket(&path[1..]).is_none(), "{path}");
    }
    let page = shared.get(&format!("/{secret}?seat=2"));
    assert!(page.starts_with("HTTP/1.1 200") && page.contains(r#"data-mode="guest""#) && page.contains("no-store"));
}

#[test]
fn idle_strangers_and_floods_keep_no_one_out_and_the_game_runs_on() {
    let folder = Folder::with(&[("game/main.lua", GAME)]);
    let mut shared = Shared::start(&folder);
    let _idle: Vec<TcpStream> = (0..100).map(|_| shared.connect()).collect();
    for message in [Message::binary(vec![0; 5000]), Message::binary(&b"nonsense"[..]), Message::Ping(vec![].into())] {
        let mut socket = shared.socket(&shared.secret).unwrap();
        _ = (0..5000).try_for_each(|_| socket.send(message.clone()).ok());
        wait_until_closed(socket);
    }
    assert!(shared.get(&format!("/{}", shared.secret)).starts_with("HTTP/1.1 200"));
    assert!(shared.lines.any(|line| line.unwrap() == "frame\t120"));
}

#[test]
fn a_shared_game_has_no_saved_data_and_leaves_the_host_s_alone() {
    let game = "print('best', carom.load('best', 0)) carom.save('best', 7) function update() end";
    let folder = Folder::with(&[("game/main.lua", game)]);
    for _ in 0..2 {
        let out = folder.carom("share game --headless --frames 2 --listen 127.0.0.1:0").succeeds();
        assert!(out.starts_with("http://127.0.0.1:") && out.contains('▀') && out.ends_with("best\t0\n"), "{out}");
    }
    assert_eq!(folder.path("game").read_dir().unwrap().count(), 1);
}

#[test]
fn what_cannot_be_shared_is_refused_before_there_is_a_link() {
    let folder = Folder::with(&[("game/main.lua", GAME), ("leak/main.lua", "carom.read_file 'key'")]);
    folder.write("leak/key", "password");
    folder.write("leak/.gitignore", "key");
    for (arguments, status, reason) in [
        ("game --listen 127.0.0.1:0 --trust", 2, "a game that needs --trust cannot be shared"),
        ("game --listen 127.0.0.1:0 --save-dir saves", 2, "takes no --save-dir"),
        ("game --listen 127.0.0.1:0 --public-url example.org", 2, "must start with http"),
        ("game --listen 127.0.0.1", 2, "cannot listen on 127.0.0.1"),
        ("leak --listen 127.0.0.1:0", 1, "add the line !key to .caromignore"),
    ] {
        let ran = folder.carom(&format!("share {arguments} --headless --frames 1")).ends_with(status, reason);
        assert_eq!(ran.out, "");
    }
}
