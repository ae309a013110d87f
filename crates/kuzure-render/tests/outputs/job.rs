//! The job as a whole: sharing work, repeating itself, stopping and refusing.

use std::sync::atomic::{AtomicU64, Ordering};

use kuzure_core::executor::Executor;
use kuzure_core::frames::{Recording, StreamHeader};
use kuzure_core::lanes::Simd;
use kuzure_core::math::Vec3;
use kuzure_core::shape::Shape;
use kuzure_render::{Error, Format, Options, Output, Report, render, write_png};

use crate::fixtures::*;

fn render_all(recording: &Recording, options: &Options, threads: usize) -> ([Vec<u8>; 5], Report) {
    let (folder, mut files) = (tempfile::tempdir().unwrap(), [const { Vec::new() }; 5]);
    let video = folder.path().join("a.mp4");
    let [png, gif, html, glb, _] = &mut files;
    let mut outputs =
        vec![Output::Png(png), Output::Gif(gif), Output::Html(html), Output::Glb(glb)];
    outputs.push(Output::Frames(folder.path()));
    outputs.extend(
        Format::Video(kuzure_render::Codec::H264)
            .check(options)
            .ok()
            .map(|()| Output::Video(kuzure_render::Codec::H264, &video)),
    );
    let report = render(recording, options, outputs, &Executor::new(threads), &()).unwrap();
    files[4] = std::fs::read(video).unwrap_or_default();
    (files, report)
}

#[test]
fn the_bytes_are_the_same_at_any_thread_count_and_lane_width() {
    let (recording, options) =
        (mixed_scene(0.7), Options { size: [157, 99], ..Options::default() });
    let (first, _) = render_all(&recording, &options, 1);
    let levels = Simd::ALL.iter().copied().filter(|simd| simd.is_available());
    for (simd, threads) in levels.zip(2..) {
        let (files, _) = render_all(&recording, &Options { simd, ..options.clone() }, threads);
        assert!(files == first, "{simd} on {threads} threads");
    }
}

#[test]
fn each_frame_is_rendered_once_and_only_if_needed() {
    let (recording, options) = (mixed_scene(1.0), small("auto"));
    let (_, report) = render_all(&recording, &options, 2);
    assert_eq!((report.frames, report.rendered), (31, 31));
    assert_eq!(run(&recording, &options, Output::Png(&mut Vec::new())).rendered, 1);
    assert_eq!(run(&recording, &options, Output::Glb(&mut Vec::new())).rendered, 0);
}

#[test]
fn an_empty_scene_gives_every_output() {
    for ground in [None, header().ground] {
        let recording = record_on(&StreamHeader { ground, ..header() }, 0.0, &[]);
        let ([png, gif, ..], report) = render_all(&recording, &small("auto"), 1);
        assert_eq!((decode_png(&png).1[0], report.frames), (BACKDROP, 1));
        assert!(gif.starts_with(b"GIF89a") && gif.ends_with(b";"));
    }
}

#[test]
fn progress_can_cancel_the_job_partway() {
    let reached = AtomicU64::new(0);
    let progress = |_: &str, done: u64, total: u64| {
        reached.store(done, Ordering::Relaxed);
        done < total / 3
    };
    let outputs = [Output::Gif(&mut Vec::new())];
    let result = render(&mixed_scene(1.0), &small("auto"), outputs, &Executor::new(1), &progress);
    assert!(matches!(result, Err(Error::Cancelled(_))));
    assert!((10..20).contains(&reached.into_inner()));
}

#[test]
fn a_full_disk_is_an_error() {
    let kinds: [fn(&mut dyn std::io::Write) -> Output; 4] =
        [|to| Output::Png(to), |to| Output::Gif(to), |to| Output::Html(to), |to| Output::Glb(to)];
    for output in kinds {
        let result = try_run(&mixed_scene(0.1), &small("auto"), output(&mut &mut [0; 1000][..]));
        assert!(matches!(result, Err(Error::Io(_))));
    }
}

#[test]
fn what_cannot_be_made_is_refused_before_anything_is_written() {
    let refusal = |recording: &Recording, options: Options| {
        let mut bytes = Vec::new();
        let error = try_run(recording, &options, Output::Gif(&mut bytes)).unwrap_err();
        assert!(bytes.is_empty());
        error.to_string()
    };
    for size in [[0, 10], [10, 0], [8193, 1], [8192, 8192], [u32::MAX; 2]] {
        assert!(
            refusal(&mixed_scene(0.0), Options { size, ..Options::default() }).contains("8192")
        );
    }
    for fps in [0.0, -1.0, 241.0, f64::NAN, f64::INFINITY] {
        assert!(
            refusal(&mixed_scene(0.0), Options { fps, ..Options::default() }).contains("1 to 240")
        );
    }
    assert!(refusal(&Recording::default(), Options::default()).contains("no frames"));
    let ages = record_on(&StreamHeader { dt: 1e30, ..header() }, 1e30, &[]);
    assert!(refusal(&ages, Options::default()).contains("limit"));
    let clear = Options { transparent: true, ..Options::default() };
    assert!(
        Format::Video(kuzure_render::Codec::H264)
            .check(&clear)
            .unwrap_err()
            .to_string()
            .contains("cannot be transparent")
    );
}

#[test]
fn raw_pixels_come_back_from_a_png_unchanged() {
    let encode = |pixels: &[u8]| {
        let mut bytes = Vec::new();
        write_png(&mut bytes, [2, 1], pixels).map(|()| decode_png(&bytes).1)
    };
    assert_eq!(encode(&[1, 2, 3, 4, 5, 6]).unwrap(), [[1, 2, 3, 255], [4, 5, 6, 255]]);
    assert_eq!(encode(&[1, 2, 3, 4, 5, 6, 7, 8]).unwrap(), [[1, 2, 3, 4], [5, 6, 7, 8]]);
    assert!(encode(&[0; 7]).is_err());
}

#[test]
fn bodies_of_extreme_sizes_and_positions_give_every_output() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut extreme = || [(); 3].map(|()| 10f32.powi(random.i32(-12..12)) * random.f32());
        let body = |index: u64| {
            let (half, from, to, rotation) =
                (extreme(), Vec3::from(extreme()), Vec3::from(extreme()), extreme());
            let shape = if index == 1 { Shape::sphere(half[0]) } else { Shape::cuboid(half) };
            let moving = scripted(shape, move |t| pose((from - to * t).into(), rotation));
            if index == 2 { wall(half, from.into()) } else { moving }
        };
        let recording = record(0.05, &(0..=seed % 8).map(body).collect::<Vec<_>>());
        let options = Options { size: [37, 23], transparent: true, ..Options::default() };
        let ([png, _, _, glb, _], report) = render_all(&recording, &options, 1);
        assert_eq!(decode_png(&png).0, options.size);
        assert!(Vec3::from(report.view.eye()).is_finite(), "seed {seed}");
        assert!(!String::from_utf8_lossy(&glb).contains("null"), "seed {seed}: JSON has no NaN");
    }
}
