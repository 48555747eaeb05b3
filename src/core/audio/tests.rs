//! The mixed samples themselves, rendered with no device.

use std::{rc::Rc, sync::Arc};

use super::*;
use crate::core::math::curves::WAVES;

const PLAIN: Settings = Settings { volume: 1.0, pitch: 1.0, pan: 0.0, looping: false };
const RATE: f64 = SAMPLE_RATE as f64;

fn tone(wave: &str, frequency: f64, final_frequency: f64) -> Rc<Sound> {
    let wave = WAVES.iter().find(|(name, _)| *name == wave).map(|(_, wave)| *wave);
    Rc::new(Sound::tone(
        "",
        &Tone { wave, frequency, final_frequency, length: 0.5, attack: 0.0, decay: 0.0, volume: 0.5 },
    ))
}

/// Half a second of 500 Hz, in 16-bit mono at 8 kHz.
fn wav() -> Arc<[u8]> {
    let samples = (0..4000)
        .map(|index| (((f64::from(index) + 0.5) * std::f64::consts::TAU / 16.0).sin() * 16384.0).round() as i16)
        .flat_map(i16::to_le_bytes);
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>();
    let format = words(&[16, 0x1_0001, 8000, 16_000, 0x10_0002]);
    [b"RIFF", &words(&[8036])[..], b"WAVEfmt ", &format, b"data", &words(&[8000]), &samples.collect::<Vec<u8>>()]
        .concat()
        .into()
}

/// The left and right channels of one second of a game, which calls `frame` sixty times.
fn render(mut frame: impl FnMut(&mut Audio, u64)) -> [Vec<f32>; 2] {
    let mut mixer = Mixer::default();
    let mut audio = Audio::default();
    let mut samples = vec![0.0; 2 * SAMPLE_RATE as usize];
    for (number, chunk) in (0..).zip(samples.chunks_mut(2 * SAMPLE_RATE as usize / 60)) {
        audio.step(1.0 / 60.0);
        frame(&mut audio, number);
        mixer.follow(&audio);
        mixer.render(chunk);
    }
    [0, 1].map(|channel| samples.iter().skip(channel).step_by(2).copied().collect())
}

fn play(sound: &Rc<Sound>, settings: Settings) -> [Vec<f32>; 2] {
    render(|audio, frame| _ = (frame == 0).then(|| audio.play(sound.clone(), settings, 0)))
}

fn cycles(samples: &[f32]) -> f64 {
    let loud: Vec<bool> = samples.iter().filter(|sample| sample.abs() > 0.02).map(|sample| *sample > 0.0).collect();
    loud.windows(2).filter(|pair| pair[0] != pair[1]).count() as f64 / 2.0
}

fn seconds(samples: &[f32]) -> f64 {
    samples.iter().rposition(|sample| sample.abs() > 0.005).unwrap_or(0) as f64 / RATE
}

fn peak(samples: &[f32]) -> f64 {
    samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak)).into()
}

#[track_caller]
fn assert_near(expected: f64, actual: f64, tolerance: f64) {
    assert!((expected - actual).abs() <= tolerance, "expected {expected}, not {actual}");
}

#[test]
fn each_wave_has_its_frequency_and_length() {
    for (name, _) in WAVES {
        let [left, right] = play(&tone(name, 440.0, 440.0), PLAIN);
        assert_near(220.0, cycles(&left), 2.0);
        assert_near(0.5, seconds(&left), 0.005);
        assert_eq!(left, right);
    }
}

#[test]
fn a_slide_ends_on_its_frequency() {
    let [left, _] = play(&tone("sine", 200.0, 1000.0), PLAIN);
    assert_near(28.0, cycles(&left[..4800]), 1.5);
    assert_near(92.0, cycles(&left[19_200..]), 1.5);
}

#[test]
fn pitch_volume_and_pan_are_ratios() {
    let sine = tone("sine", 440.0, 440.0);
    let [fast, _] = play(&sine, Settings { pitch: 2.0, volume: 0.5, ..PLAIN });
    assert_near(220.0, cycles(&fast), 2.0);
    assert_near(0.25, seconds(&fast), 0.005);
    assert_near(0.25, peak(&fast), 0.005);
    for (pan, silent) in [(-1.0, 1), (1.0, 0)] {
        let channels = play(&sine, Settings { pan, ..PLAIN });
        assert!(peak(&channels[silent]) < 1e-6 && peak(&channels[1 - silent]) >= 0.5);
    }
}

#[test]
fn a_loop_plays_until_stopped_at_the_master_volume() {
    let [left, _] = render(|audio, frame| match frame {
        0 => audio.volumes[0] = 0.5,
        6 => _ = audio.play(tone("sine", 440.0, 440.0), Settings { looping: true, ..PLAIN }, 0),
        48 => audio.stop(1),
        _ => {}
    });
    assert_near(0.8, seconds(&left), 0.02);
    assert_near(0.25, peak(&left), 0.005);
}

#[test]
fn music_fades_across_and_each_group_has_its_volume() {
    let looped = |pan| Settings { looping: true, pan, ..PLAIN };
    let [left, right] = render(|audio, frame| match frame {
        0 => audio.set_music(Some((tone("sine", 440.0, 440.0), looped(-1.0))), 0.0, frame),
        12 => audio.set_music(Some((tone("sine", 660.0, 660.0), looped(1.0))), 0.4, frame),
        42 => audio.volumes[Group::Sounds as usize] = 0.0,
        48 => audio.volumes[Group::Music as usize] = 0.25,
        _ => {}
    });
    let near = |samples: &[f32], time: f64| peak(&samples[(time * RATE) as usize..][..200]) / peak(&left);
    for (time, old, new) in [(0.1, 1.0, 0.0), (0.41, 0.5, 0.5), (0.77, 0.0, 1.0), (0.95, 0.0, 0.25)] {
        assert_near(old, near(&left, time), 0.06);
        assert_near(new, near(&right, time), 0.06);
    }
}

#[test]
fn a_file_plays_at_its_own_rate_decoded_or_streamed() {
    let [decoded, _] = play(&Rc::new(Sound::decode("", wav(), |_| Ok(())).unwrap()), PLAIN);
    assert_near(250.0, cycles(&decoded), 2.0);
    assert_near(0.5, seconds(&decoded), 0.005);
    let music = Rc::new(Sound::stream("", wav()).unwrap());
    let [streamed, _] =
        render(|audio, _| audio.set_music(Some((music.clone(), Settings { looping: true, ..PLAIN })), 0.0, 0));
    assert_near(500.0, cycles(&streamed), 10.0);
}

fn fixture(name: &str) -> Arc<[u8]> {
    std::fs::read(format!("{}/runtime-tests/fixtures/sounds/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap().into()
}

fn frames_of(bytes: Arc<[u8]>) -> Arc<[decoder::Frame]> {
    match Sound::decode("", bytes, |_| Ok(())).unwrap().samples {
        sound::Samples::Decoded(frames) => frames,
        sound::Samples::Streamed(_) => unreachable!(),
    }
}

#[test]
fn a_file_has_its_true_length_whatever_its_header_says() {
    let tag = [&b"ID3\x03\0\0\x01\0\0\0"[..], &[0; 1 << 21]].concat();
    let tagged: Arc<[u8]> = [&tag[..], &fixture("vbr.mp3")].concat().into();
    // The counts are ffmpeg's.
    let files =
        [("cutcopy.ogg", 65_096), ("loop.ogg", 48_000), ("vbr.mp3", 89_856), ("ima.wav", 2057), ("piped.wav", 2000)];
    for (bytes, count) in files.map(|(name, count)| (fixture(name), count)).into_iter().chain([(tagged, 89_856)]) {
        let music = Sound::stream("", bytes.clone()).unwrap();
        assert_eq!((music.seconds * f64::from(music.sample_rate)).round() as usize, count);
        assert_eq!(frames_of(bytes).len(), count);
    }
}

#[test]
fn music_loops_to_the_sample_in_every_format() {
    for name in ["beep.wav", "beep.ogg", "beep.mp3", "beep.flac", "six.ogg", "ima.wav"] {
        let frames = frames_of(fixture(name));
        // At the mixer's own rate, so that no sample is interpolated.
        let music = Rc::new(Sound { sample_rate: SAMPLE_RATE, ..Sound::stream("", fixture(name)).unwrap() });
        let looping = Settings { looping: true, ..PLAIN };
        let [left, _] = render(|audio, _| audio.set_music(Some((music.clone(), looping)), 0.0, 0));
        let wrong = left.iter().zip(frames.iter().cycle()).position(|(ours, frame)| (ours - frame[0]).abs() > 1e-5);
        assert!(peak(&left) > 0.01 && frames.len() < left.len() / 4, "{name} is silent or too long to loop");
        assert_eq!(wrong, None, "{name}");
    }
}

#[test]
fn a_codec_that_is_lacking_is_named() {
    let refusal = Sound::stream("", fixture("opus.ogg")).err().unwrap().to_string();
    assert!(refusal.starts_with("it is Opus, which is not supported"), "{refusal}");
}

#[test]
fn a_tune_s_notes_start_on_their_samples_and_a_pause_holds_the_place() {
    let wave = Some(crate::core::math::curves::Wave::Square);
    let note =
        || Tone { wave, frequency: 10.0, final_frequency: 10.0, length: 0.01, attack: 0.0, decay: 0.0, volume: 0.5 };
    let mut audio = Audio::default();
    let mut mixer = Mixer::default();
    let voice = audio.play(Rc::new(Sound::tune(&[(0.25, note()), (0.25, note())], 0.5)), PLAIN, 0);
    let mut samples = vec![0.0; 2 * SAMPLE_RATE as usize];
    mixer.follow(&audio);
    audio.step(0.125);
    audio.voice(voice).unwrap().is_paused = true;
    audio.step(10.0);
    mixer.follow(&audio);
    mixer.render(&mut samples);
    assert!(samples.iter().all(|&sample| sample == 0.0));

    audio.voice(voice).unwrap().is_paused = false;
    mixer.follow(&audio);
    mixer.render(&mut samples);
    // The first sample of a note is the start of its fade.
    assert_eq!(samples.iter().position(|&sample| sample != 0.0), Some(2 * (SAMPLE_RATE as usize / 8 + 1)));
    assert_eq!(samples.iter().fold(0.0, |loudest: f32, sample| loudest.max(sample.abs())), 1.0);
}
