//! Shards of artwork and meshes, and how they are delivered.

use std::path::Path;

use kuzure::{
    Animation, AssembleOptions, AssembleReport, Ending, Model, ModelOptions, Outputs, Scene,
    SceneOptions, Target, assemble,
};

const RING: &str = r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">
<circle cx="50" cy="50" r="40" fill="none" stroke="#1e90c8" stroke-width="20"/>
<rect x="40" y="40" width="20" height="20" fill="#f0c020"/></svg>"##;

/// The faces of a cube whose corners are numbered by their bits; the last is its bottom.
const FACES: [[u8; 4]; 6] =
    [[1, 5, 7, 3], [2, 4, 8, 6], [1, 3, 4, 2], [5, 6, 8, 7], [3, 7, 8, 4], [1, 2, 6, 5]];

/// An OBJ of unit cubes at some places along x, each with its first `faces`.
fn cubes(places: &[f32], faces: usize) -> String {
    let mut text = String::new();
    for (index, x) in (0..).zip(places) {
        for corner in 0..8_u8 {
            text +=
                &format!("v {} {} {}\n", x + f32::from(corner & 1), corner >> 1 & 1, corner >> 2);
        }
        for [a, b, c, d] in FACES[..faces].iter().map(|face| face.map(|it| it + 8 * index)) {
            text += &format!("f {a} {b} {c} {d}\n");
        }
    }
    text
}

fn target(name: &str, text: &str) -> Target {
    Target::parse(name, text.as_bytes(), &()).unwrap()
}

fn shards() -> AssembleOptions {
    AssembleOptions::default().shards(true).pieces(80).hold(0.0)
}

fn cutout(side: u32) -> Outputs {
    Outputs::default().size(side, side).transparent(true).floor(None)
}

fn pixels(path: &Path) -> Vec<[u8; 4]> {
    let mut decoder = png::Decoder::new(std::io::Cursor::new(std::fs::read(path).unwrap()));
    decoder.set_transformations(png::Transformations::ALPHA);
    let mut reader = decoder.read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut bytes).unwrap();
    bytes.as_chunks().0.to_vec()
}

fn last_frame(
    target: &Target,
    options: AssembleOptions,
    outputs: Outputs,
) -> (AssembleReport, Vec<[u8; 4]>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("last.png");
    (assemble(target, &options.outputs(outputs.path(&path)), &()).unwrap(), pixels(&path))
}

fn opaque(image: &[[u8; 4]]) -> Vec<bool> {
    image.iter().map(|pixel| pixel[3] > 127).collect()
}

fn intersection_over_union(a: &[bool], b: &[bool]) -> f32 {
    let count =
        |test: fn(bool, bool) -> bool| a.iter().zip(b).filter(|(a, b)| test(**a, **b)).count();
    count(|a, b| a && b) as f32 / count(|a, b| a || b) as f32
}

#[test]
fn a_formed_logo_has_its_outline_and_its_colours() {
    const SIDE: usize = 600;
    for ending in [Ending::Rest, Ending::Instant] {
        let (report, image) =
            last_frame(&target("ring.svg", RING), shards().ending(ending), cutout(SIDE as u32));
        assert!((report.formed_frame as f32 * report.dt - 3.0).abs() < 1e-4);
        assert!((60..=80).contains(&report.pieces), "{} pieces", report.pieces);
        let seen = opaque(&image);
        let extent = |along: fn(usize) -> usize| {
            let inked = || (0..seen.len()).filter(|&at| seen[at]).map(along);
            [inked().min().unwrap() as f32, inked().max().unwrap() as f32 + 1.0]
        };
        let ([left, right], [top, bottom]) = (extent(|at| at % SIDE), extent(|at| at / SIDE));
        let color_at = |at: usize, inset: f32| {
            let x = 100.0 * ((at % SIDE) as f32 + 0.5 - left) / (right - left) - 50.0;
            let y = 100.0 * ((at / SIDE) as f32 + 0.5 - top) / (bottom - top) - 50.0;
            let ring = ((x.hypot(y) - 40.0).abs() < 10.0 - inset).then_some([0x1e, 0x90, 0xc8]);
            ring.or((x.abs().max(y.abs()) < 10.0 - inset).then_some([0xf0, 0xc0, 0x20]))
        };
        let drawn: Vec<bool> = (0..seen.len()).map(|at| color_at(at, 0.0).is_some()).collect();
        let overlap = intersection_over_union(&seen, &drawn);
        assert!(overlap > 0.97, "{ending}: {overlap}");
        let flat: Vec<_> =
            (0..seen.len()).filter_map(|at| Some((image[at], color_at(at, 1.5)?))).collect();
        let is_off =
            |(seen, drawn): &&([u8; 4], [u8; 3])| (0..3).any(|it| seen[it].abs_diff(drawn[it]) > 2);
        let off = flat.iter().filter(is_off).count();
        assert!(off * 500 < flat.len(), "{ending}: {off} of {} pixels are off", flat.len());
    }
}

#[test]
fn open_and_overlapping_meshes_form_whole_with_no_cut_face_showing() {
    let formed = |text: &str| {
        let options = shards().color([0, 0, 255]).inside_color([255, 0, 0]);
        let (_, image) = last_frame(&target("cubes.obj", text), options, cutout(200));
        let red = image.iter().filter(|pixel| pixel[3] == 255 && pixel[0] > 100).count();
        assert!(red < 20, "{red} pixels of cut faces show");
        opaque(&image)
    };
    let closed = formed(&cubes(&[0.0, 1.0], 6));
    assert!(closed.iter().filter(|&&it| it).count() > 4000);
    for other in [cubes(&[0.0, 1.0], 5), cubes(&[0.0, 0.4, 1.0], 6)] {
        assert!(intersection_over_union(&closed, &formed(&other)) > 0.97);
    }
}

#[test]
fn a_sheet_becomes_thin_shards() {
    let report = assemble(&target("sheet.obj", &cubes(&[0.0], 1)), &shards(), &()).unwrap();
    assert_eq!(report.ending, Ending::Instant);
    assert!(report.pieces > 60, "{} pieces", report.pieces);
}

#[test]
fn a_mesh_is_read_as_solid_voxels() {
    let model = Model::parse("bar.obj", cubes(&[0.0, 1.0], 6).as_bytes(), &ModelOptions::default());
    assert_eq!(model.unwrap().voxels().len(), 48 * 24 * 24);
}

#[test]
fn an_unreadable_mesh_is_refused_by_name() {
    let draco =
        r#"{"asset":{"version":"2.0"},"extensionsRequired":["KHR_draco_mesh_compression"]}"#;
    for (name, text, cause) in [
        ("a.obj", "# nothing", "no triangles"),
        ("a.obj", "v 0 0 0\nf 1 2 3", "cannot read the OBJ"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv nan 1 0\nf 1 2 3", "not a finite number"),
        ("a.stl", "solid a\nfacet", "cannot read the STL"),
        ("a.glb", "glTF and no more", "cannot read the glTF"),
        (
            "a.gltf",
            r#"{"asset":{"version":"2.0"},"meshes":[{"primitives":[{"attributes":{"POSITION":7}}]}]}"#,
            "names an accessor",
        ),
        ("a.gltf", draco, "compressed with KHR_draco"),
    ] {
        let message = Target::parse(name, text.as_bytes(), &()).unwrap_err().to_string();
        assert!(message.starts_with(name) && message.contains(cause), "{message}");
    }
}

#[test]
fn a_frozen_hold_is_the_formed_frame_and_a_drop_ends_on_the_backdrop() {
    let (logo, options) = (target("ring.svg", RING), shards().ending(Ending::Instant));
    let dark = || Outputs::default().size(96, 96).background([16, 18, 24]);
    let formed = last_frame(&logo, options.clone(), dark()).1;
    let frozen = options.hold(1.0).freeze(true);
    assert_eq!(last_frame(&logo, frozen.clone(), dark()).1, formed);
    assert_ne!(last_frame(&logo, frozen.clone(), dark().camera_to("60,20")).1, formed);
    let empty = last_frame(&logo, frozen.drop_out(true), dark()).1;
    assert!(empty.iter().all(|&pixel| pixel == [16, 18, 24, 255]));
}

#[test]
fn a_drop_ends_soon_from_any_height_of_the_camera() {
    for camera in ["auto", "top", "20,80", "0,70"] {
        for options in [shards(), AssembleOptions::default().flat(true)] {
            let outputs = Outputs::default().camera(camera);
            let options = options.land_at(3.0).hold(0.5).drop_out(true).outputs(outputs);
            let report = assemble(&Target::text("I"), &options, &()).unwrap();
            let seconds = report.frames as f32 * report.dt;
            assert!((3.6..12.0).contains(&seconds), "{seconds} s from {camera}");
        }
    }
}

#[test]
fn a_take_keeps_each_part_of_its_look_that_is_not_given_again() {
    let small = || Outputs::default().size(32, 32).fps(4.0);
    let look = || small().background([16, 18, 24]).speed(2.0);
    let take = assemble(&target("ring.svg", RING), &shards().outputs(look()), &()).unwrap();
    let gif = |outputs: Outputs| take.animation.encode("gif", &outputs, &()).unwrap();
    assert!(gif(small().shadow(0.5)) == gif(look().shadow(0.5)));
    assert!(gif(small()) != gif(small().speed(1.0)));
}

#[test]
fn stagger_spreads_the_last_impacts() {
    let on_the_beat = |stagger| {
        let report = assemble(&target("ring.svg", RING), &shards().stagger(stagger), &()).unwrap();
        let mut last = vec![0.0; report.pieces];
        report.impacts.iter().for_each(|impact| last[impact.piece] = impact.time);
        last.iter().filter(|&&time| time > 2.75).count() as f32 / last.len() as f32
    };
    assert!(on_the_beat(0.0) > 0.5, "{}", on_the_beat(0.0));
    assert!(on_the_beat(1.0) < 0.3, "{}", on_the_beat(1.0));
}

#[test]
fn slow_motion_adds_frames_and_the_shutter_blurs_them() {
    let frames = |outputs: Outputs| {
        let folder = tempfile::tempdir().unwrap();
        let outputs = outputs.fps(5.0).path(folder.path().join("frames/"));
        assemble(&target("ring.svg", RING), &shards().outputs(outputs), &()).unwrap();
        let files = std::fs::read_dir(folder.path().join("frames")).unwrap();
        let paths = files.map(|file| file.unwrap().path());
        paths
            .filter(|it| it.extension().is_some_and(|it| it == "png"))
            .map(|it| pixels(&it))
            .collect::<Vec<_>>()
    };
    let (plain, blurred) = (frames(cutout(64)), frames(cutout(64).shutter(180.0)));
    assert_eq!((plain.len(), frames(cutout(64).speed(0.5)).len()), (16, 31));
    let faint = |frames: &[Vec<[u8; 4]>]| {
        frames.iter().flatten().filter(|it| (1..128).contains(&it[3])).count()
    };
    assert!(faint(&blurred) > 2 * faint(&plain));
}

#[test]
fn a_trajectory_keeps_the_skins() {
    let folder = tempfile::tempdir().unwrap();
    let (path, logo) = (folder.path().join("ring.json"), target("ring.svg", RING));
    let view = cutout(200).camera("0,40,0.1:0,0,0:20");
    let (_, direct) = last_frame(&logo, shards(), view.clone().path(&path));
    assert!(direct.contains(&[0xf0, 0xc0, 0x20, 255]));
    let played = Animation::open(&path).unwrap().pixels(&view).unwrap();
    let count =
        |image: &[[u8; 4]]| image.iter().filter(|&&it| it == [0xf0, 0xc0, 0x20, 255]).count();
    let share = |image: &[[u8; 4]]| {
        count(image) as f32 / opaque(image).iter().filter(|&&it| it).count() as f32
    };
    assert!(
        (share(&played) - share(&direct)).abs() < 0.02,
        "{} {}",
        share(&played),
        share(&direct)
    );
}

#[test]
fn a_binary_stl_is_read_whatever_its_header_says() {
    for header in ["", "solid part", "solid part\n"] {
        let mut bytes = format!("{header:80}").into_bytes();
        bytes.extend(1_u32.to_le_bytes());
        let numbers = [[0.0, 0.0, 1.0], [0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
        bytes.extend(numbers.into_iter().flatten().flat_map(f32::to_le_bytes).chain([0, 0]));
        Target::parse("part.stl", &bytes, &()).unwrap();
    }
}

#[test]
fn a_tangle_of_faces_is_refused() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut corner = || format!("v {} {} {}\n", random.f32(), random.f32(), random.f32());
    let tangle: String =
        (0..3000).map(|_| corner() + &corner() + &corner() + "f -1 -2 -3\n").collect();
    let error = assemble(&target("tangle.obj", &tangle), &shards(), &()).unwrap_err();
    assert!(error.to_string().contains("cross each other"), "{error}");
}

#[test]
fn mutated_meshes_are_cut_or_refused() {
    let obj = cubes(&[0.0, 0.5], 6);
    let few = || shards().pieces(6);
    let take = assemble(&target("cubes.obj", &obj), &few(), &()).unwrap();
    let glb = take.animation.encode("glb", &cutout(8).fps(1.0), &()).unwrap();
    let facet =
        |corners: &str| format!("facet normal 0 0 0\nouter loop\n{corners}endloop\nendfacet\n");
    let corners = ["0 0 0", "1 0 0", "0 1 0", "0 0 1"].map(|corner| format!("vertex {corner}\n"));
    let faces = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
    let faces = faces.map(|face| facet(&face.map(|it| &*corners[it]).concat())).concat();
    let stl = format!("solid a\n{faces}endsolid a\n");
    let mut random = fastrand::Rng::with_seed(1);
    for (name, clean) in [("a.obj", obj.into_bytes()), ("a.glb", glb), ("a.stl", stl.into_bytes())]
    {
        let digits: Vec<_> = (0..clean.len()).filter(|&at| clean[at].is_ascii_digit()).collect();
        let is_cut = |_: &u32| {
            let mut bytes = clean.clone();
            bytes[*random.choice(&digits).unwrap()] = *random.choice(b"0123456789-e").unwrap();
            if random.u8(..4) == 0 {
                bytes[random.usize(..clean.len())] = random.u8(..);
            }
            Target::parse(name, &bytes, &()).and_then(|it| assemble(&it, &few(), &())).is_ok()
        };
        let cut = (0..60).filter(is_cut).count();
        assert!((10..60).contains(&cut), "{cut} of the {name} files were cut");
    }
}

#[test]
fn a_mesh_stands_whole_until_a_ball_shatters_it() {
    let options = SceneOptions::default().pieces(60).ball(true);
    let scene = Scene::parse("cubes.obj", cubes(&[0.0], 6).as_bytes(), &options, &()).unwrap();
    let (mut world, ids) = scene.world(Default::default()).unwrap();
    let places = |world: &kuzure::World| {
        Vec::from_iter(ids[..ids.len() - 1].iter().map(|&id| world.body(id).unwrap().position()))
    };
    let whole = places(&world);
    (0..3).for_each(|_| world.step(scene.dt()).unwrap());
    assert!(whole.len() > 40 && places(&world) == whole);
    (0..240).for_each(|_| world.step(scene.dt()).unwrap());
    let top = |places: &[[f32; 3]]| places.iter().map(|it| it[1]).fold(0.0, f32::max);
    assert!(top(&places(&world)) < 0.8 * top(&whole));
}
