//! The real sound device: a PulseAudio server of the test's own, with a null sink.

use std::{
    fs::File,
    io::Write,
    process::{Command, Stdio},
};

use crate::{
    support::{CAROM, Process, wait_until},
    window::Desktop,
};

pub const HUM: &str = "local hum = audio.tone { wave = 'sine', freq = 440, length = 1 }
function init() hum:play { loop = true } end
function update() if input.pressed 'q' then carom.quit() end end";

pub fn start_server(desktop: &Desktop) -> Process {
    let socket = desktop.folder.path("sound.socket");
    _ = std::fs::remove_file(&socket);
    let mut server = desktop.folder.command("pulseaudio", "-n --daemonize=no --use-pid-file=no --exit-idle-time=-1");
    server.args(["-L", "module-null-sink", "-L"]);
    server.arg(format!("module-native-protocol-unix auth-anonymous=1 socket={}", socket.display()));
    server.envs(["HOME", "XDG_RUNTIME_DIR"].map(|name| (name, desktop.folder.path(""))));
    let server = Process(server.env("DBUS_SESSION_BUS_ADDRESS", "disabled:").stderr(Stdio::null()).spawn().unwrap());
    wait_until("the sound server", || std::os::unix::net::UnixStream::connect(&socket).is_ok());
    server
}

pub fn wait_for_sound(desktop: &Desktop) {
    let mut recorder = desktop.folder.command("parec", "-d null.monitor --format=s16le --latency-msec=50 -s");
    recorder.arg(desktop.folder.path("sound.socket")).stdout(File::create(desktop.folder.path("heard")).unwrap());
    let _recorder = Process(recorder.spawn().unwrap());
    let is_loud = |sample: &[u8]| i16::from_le_bytes([sample[0], sample[1]]) > 2000;
    wait_until("the sound", || desktop.folder.read("heard").chunks_exact(2).any(is_loud));
}

#[test]
fn sound_comes_back_with_the_next_device_and_quitting_never_waits_for_one() {
    if ["pulseaudio", "parec"].iter().any(|tool| Command::new(tool).arg("--version").output().is_err()) {
        assert!(std::env::var_os("CAROM_NEEDS_WINDOW").is_none(), "PulseAudio is missing");
        _ = writeln!(std::io::stderr(), "skipped the test of the sound device: it needs PulseAudio");
        return;
    }
    let Some(mut desktop) = Desktop::start(&[("game.lua", HUM)]) else { return };
    let server = start_server(&desktop);
    desktop.launch(CAROM, "game.lua");
    wait_for_sound(&desktop);
    drop(server);
    let server = start_server(&desktop);
    wait_for_sound(&desktop);

    // A server that is stopped answers no call.
    assert!(Command::new("sh").args(["-c", &format!("kill -STOP {}", server.0.id())]).status().unwrap().success());
    desktop.xdotool("key q");
    assert_eq!((desktop.wait_for_exit(), desktop.folder.text("err").as_str()), (Some(0), ""));
}
