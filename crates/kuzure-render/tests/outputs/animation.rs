//! GIF, MP4 and numbered frames.

use std::fs;
use std::process::Command;

use gif::{ColorOutput, DecodeOptions, DisposalMethod};
use kuzure_core::frames::Recording;
use kuzure_render::{Format, Options, Output};

use crate::fixtures::*;

/// What a browser shows for each frame of a GIF, and for how many hundredths of a second.
fn play_gif(recording: &Recording, options: &Options) -> Vec<(Vec<[u8; 4]>, u16)> {
    let mut bytes = Vec::new();
    run(recording, options, Output::Gif(&mut bytes));
    let mut decoding = DecodeOptions::new();
    decoding.set_color_output(ColorOutput::RGBA);
    let mut decoder = decoding.read_info(&bytes[..]).unwrap();
    let [width, height] = options.size.map(|side| side as usize);
    let (mut screen, mut shown) = (vec![[0; 4]; width * height], Vec::new());
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        assert!(frame.palette.is_none(), "a palette of its own would flicker");
        let [left, top, across] = [frame.left, frame.top, frame.width].map(usize::from);
        let pixels = frame.buffer.as_chunks::<4>().0.iter().enumerate();
        for (at, &pixel) in pixels.filter(|(_, pixel)| pixel[3] > 0) {
            screen[(top + at / across) * width + left + at % across] = pixel;
        }
        shown.push((screen.clone(), frame.delay));
        if frame.dispose == DisposalMethod::Background {
            screen.fill([0; 4]);
        }
    }
    shown
}

fn numbered_frames(recording: &Recording, options: &Options) -> Vec<Vec<[u8; 4]>> {
    let folder = tempfile::tempdir().unwrap();
    let count = run(recording, options, Output::Frames(folder.path())).frames;
    let page = fs::read_to_string(folder.path().join("index.html")).unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), count + 1);
    let read = |name: String| {
        assert!(page.contains(&format!("src=\"{name}\"")));
        decode_png(&fs::read(folder.path().join(name)).unwrap()).1
    };
    (0..count).map(|frame| read(format!("{frame:04}.png"))).collect()
}

#[test]
fn frames_run_from_the_start_to_the_end_and_show_a_body_only_while_it_is_present() {
    let (recording, options) = (mixed_scene(1.0), Options { fps: 10.0, ..small("auto") });
    let frames = numbered_frames(&recording, &options);
    let green = |frame: &Vec<[u8; 4]>| frame.iter().any(|&[r, g, b, _]| g / 2 > r.max(b));
    let present: Vec<_> = (0..frames.len()).filter(|&frame| green(&frames[frame])).collect();
    assert_eq!((frames.len(), present), (11, vec![3, 4, 5]));
    assert!(frames[10] == Picture::of(&recording, &options).pixels);
}

#[test]
fn a_gif_is_close_to_the_true_frames_and_leaves_no_trail() {
    let (recording, options) = (mixed_scene(1.0), small("auto"));
    let (shown, truth) = (play_gif(&recording, &options), numbered_frames(&recording, &options));
    assert_eq!(shown.len(), truth.len());
    for ((shown, _), truth) in shown.iter().zip(&truth) {
        assert!(difference(shown, truth) < 1.0);
        assert!(shown.iter().zip(truth).all(|(&a, &b)| a == BACKDROP || b != BACKDROP));
    }
}

#[test]
fn a_gif_keeps_time_at_any_rate_with_no_frame_that_browsers_would_slow() {
    let recording = mixed_scene(2.0);
    for fps in [1.0, 7.0, 23.976, 30.0, 49.0, 50.0, 60.0, 144.0, 240.0] {
        let shown = play_gif(&recording, &Options { fps, size: [8, 8], ..small("auto") });
        let delays: Vec<_> = shown.iter().map(|frame| frame.1).collect();
        let before_last = f64::from(delays.iter().rev().skip(1).sum::<u16>()) / 100.0;
        assert!((before_last - (2.0 * fps).ceil() / fps).abs() <= 0.01, "{fps}: {before_last}");
        assert!(delays.iter().all(|&delay| delay >= 2), "{fps}");
    }
}

#[test]
fn a_still_scene_adds_almost_nothing_to_a_gif() {
    let length = |seconds| {
        let (recording, mut bytes) =
            (record(seconds, &[cuboid_at([0.5; 3], [0.0; 3])]), Vec::new());
        run(&recording, &small("auto"), Output::Gif(&mut bytes));
        bytes.len()
    };
    assert!(length(1.0) < length(0.0) + 30 * 40);
}

#[test]
fn a_transparent_gif_is_clear_wherever_a_body_has_left() {
    let (recording, options) = (mixed_scene(1.0), Options { transparent: true, ..small("auto") });
    let truth = numbered_frames(&recording, &options);
    for ((shown, _), truth) in play_gif(&recording, &options).iter().zip(truth) {
        assert!(truth[0][3] == 0 && truth.iter().any(|pixel| pixel[3] == 255));
        assert!(shown.iter().zip(truth).all(|(a, b)| (a[3] == 255) == (b[3] >= 128)));
    }
}

#[test]
fn an_mp4_of_odd_size_and_name_holds_every_frame_in_its_colours() {
    let options = Options { size: [161, 121], ..small("auto") };
    if let Err(error) = Format::Video(kuzure_render::Codec::H264).check(&options) {
        // Those who have no ffmpeg are told so, and that is all there is to check.
        return assert!(error.to_string().contains("install"));
    }
    let (recording, folder) = (mixed_scene(0.5), tempfile::tempdir().unwrap());
    let path = folder.path().join("-i a%d 'é'.tmp");
    run(&recording, &options, Output::Video(kuzure_render::Codec::H264, &path));
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.arg("-i").arg(&path).args(["-f", "rawvideo", "-pix_fmt", "rgba", "-"]);
    let raw = ffmpeg.output().unwrap().stdout;
    let truth = numbered_frames(&recording, &options);
    assert_eq!(raw.len(), truth.len() * 162 * 122 * 4);
    for (frame, truth) in raw.as_chunks::<4>().0.chunks(162 * 122).zip(truth) {
        let cropped: Vec<_> =
            frame.chunks(162).take(121).flat_map(|row| &row[..161]).copied().collect();
        assert!(difference(&cropped, &truth) < 3.0);
    }

    let nowhere = folder.path().join("missing/a.mp4");
    let failed = try_run(&recording, &options, Output::Video(kuzure_render::Codec::H264, &nowhere))
        .unwrap_err();
    assert!(failed.to_string().contains("missing"), "{failed}");
}
