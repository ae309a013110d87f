//! What a frame shows.

use kuzure_core::frames::StreamHeader;
use kuzure_core::shape::{Part, Shape};
use kuzure_render::Options;

use crate::fixtures::*;

fn cube() -> Scripted {
    cuboid_at([0.5; 3], [0.0, 0.5, 0.0])
}

#[test]
fn the_three_faces_of_a_cube_have_three_tones_of_its_colour() {
    let picture = Picture::of(&record(0.0, &[cube()]), &small("30,25"));
    let faces = [[0.0, 1.0, 0.0], [0.0, 0.5, 0.5], [0.5, 0.5, 0.0]].map(|it| picture.at(it));
    assert!(faces.into_iter().all(is_red));
    assert!(faces[0][0] > faces[1][0] + 5 && faces[1][0] > faces[2][0] + 20, "{faces:?}");
    assert!(faces[0][0].abs_diff(RED[0]) < 8, "the top should have the actor's own colour");
    assert_eq!(picture.pixels[0], BACKDROP);
}

#[test]
fn a_shadow_falls_away_from_the_sun_and_softens_with_height() {
    let shades = |height: f32| {
        let slab = cuboid_at([1.0, 0.02, 1.0], [0.0, height, 0.0]);
        let options = Options { size: [300, 300], transparent: true, ..small("0,20,0:0,0,0") };
        let picture = Picture::of(&record(0.0, &[slab]), &options);
        assert!(picture.at([1.0 + 0.4 * height, 0.0, -0.5 * height])[3] > 40);
        assert_eq!(picture.at([-3.0, 0.0, 2.0])[3], 0);
        let rim =
            (0..200).map(|step| [1.0 + 0.4 * height + 0.01 * step as f32, 0.0, -0.5 * height]);
        rim.filter(|&place| (15..45).contains(&picture.at(place)[3])).count()
    };
    assert!(shades(4.0) > shades(1.2));
}

#[test]
fn the_ground_darkens_where_a_body_touches_it_on_the_sunny_side() {
    let picture = Picture::of(&record(0.0, &[cube()]), &small("0,40,0.6"));
    assert!(picture.at([0.1, 0.0, 0.54])[1] + 10 < picture.at([0.1, 0.0, 1.1])[1]);
}

#[test]
fn flush_bricks_of_one_colour_have_a_seam() {
    let pair = [-0.5, 0.5].map(|x| cuboid_at([0.5; 3], [x, 0.5, 0.0]));
    let picture = Picture::of(&record(0.0, &pair), &small("front"));
    assert!(picture.at([-0.005, 0.5, 0.5])[0] + 20 < picture.at([0.5, 0.5, 0.5])[0]);
}

#[test]
fn a_ball_covers_its_disc_with_a_smooth_rim() {
    let ball = scripted(Shape::sphere(1.0), |_| pose([0.0; 3], [0.0; 3]));
    let recording = record_on(&StreamHeader { ground: None, ..header() }, 0.0, &[ball]);
    let picture =
        Picture::of(&recording, &Options { transparent: true, ..small("0,0,5:0,0,0:40") });
    let radius = 60.0 / 20f32.to_radians().tan() / 24f32.sqrt();
    let area = picture.pixels.iter().map(|pixel| f32::from(pixel[3]) / 255.0).sum::<f32>();
    assert!((area / (std::f32::consts::PI * radius * radius) - 1.0).abs() < 0.005);
    let rim: Vec<_> = picture.pixels.iter().filter(|it| (1..255).contains(&it[3])).collect();
    assert!(rim.len() > 100);
    assert!(rim.iter().all(|pixel| pixel[0] > pixel[2]), "no backdrop may bleed into the rim");
}

#[test]
fn a_ball_shows_its_spin() {
    let red_at = |rotation: f32| {
        let ball =
            scripted(Shape::sphere(1.0), move |_| pose([0.0, 1.0, 0.0], [0.0, 0.0, rotation]));
        Picture::of(&record(0.0, &[ball]), &small("front")).at([0.4, 1.4, 0.82])[0]
    };
    assert!(red_at(0.0).abs_diff(red_at(1.57)) > 25);
}

#[test]
fn a_compound_looks_like_its_parts() {
    let parts = [-1.0, 1.0].map(|x| Part::new(Shape::cuboid([0.5; 3])).at([x, 0.0, 0.0]));
    let whole = scripted(Shape::compound(parts), |_| pose([0.0, 0.5, 0.0], [0.0; 3]));
    let apart = [-1.0, 1.0].map(|x| cuboid_at([0.5; 3], [x, 0.5, 0.0]));
    let pixels = |actors: &[Scripted]| Picture::of(&record(0.0, actors), &small("auto")).pixels;
    assert!(pixels(&[whole]) == pixels(&apart));
}

#[test]
fn a_wall_that_would_hide_the_action_is_translucent_and_a_table_is_not() {
    let actors = [
        cuboid_at([0.5; 3], [0.0, 1.5, 0.0]),
        wall([2.0, 0.5, 1.0], [0.0, 0.5, 0.0]),
        wall([2.0, 10.0, 0.1], [0.0, 11.0, 0.9]),
    ];
    let picture = Picture::of(&record(0.0, &actors), &small("front"));
    assert!(is_red(picture.at([0.0, 1.5, 0.5])));
    assert!(picture.at([0.0, 0.6, 1.0])[0] < 60);
}

#[test]
fn a_floor_that_reaches_behind_the_camera_is_drawn() {
    let actors = [cube(), wall([500.0, 0.5, 500.0], [0.0, -0.5, 0.0])];
    let recording = record_on(&StreamHeader { ground: None, ..header() }, 0.0, &actors);
    let picture = Picture::of(&recording, &small("auto"));
    assert!(is_red(picture.at([0.0, 1.0, 0.0])));
    assert!(picture.pixels.iter().all(|pixel| pixel[1] < 150));
}

#[test]
fn bodies_that_are_not_finite_are_left_out() {
    let pixels = |actors: &[Scripted]| Picture::of(&record(0.1, actors), &small("auto")).pixels;
    let lost = [f32::NAN, f32::INFINITY, 1e30].map(|x| cuboid_at([0.5; 3], [x, 0.0, 0.0]));
    let mut actors = vec![cube(), cuboid_at([f32::NAN, 1.0, -1.0], [0.0; 3])];
    actors.extend(lost);
    assert!(pixels(&actors) == pixels(&[cube()]));
}

#[test]
fn any_camera_and_size_gives_a_picture() {
    let ball = scripted(Shape::sphere(0.5), |_| pose([2.0, 0.5, 0.0], [0.0; 3]));
    let recording = record(0.0, &[cube(), ball]);
    let inside = ["0,0.5,0:1,0.5,0", "2,0.5,0:0,0,0", "0.5,1,0.5:0,0,0:150", "0,0,3:0,0,0"];
    for camera in inside.into_iter().chain(["top", "0,-90", "0,0,100", "9,9,0.01", "9e8,1,0:0,0,0"])
    {
        for size in [[1, 1], [2, 301], [301, 1], [33, 17]] {
            let picture = Picture::of(&recording, &Options { size, ..small(camera) });
            assert!(picture.pixels.iter().all(|pixel| pixel[3] == 255), "{camera} {size:?}");
        }
    }
}

#[test]
fn a_scene_looks_the_same_at_any_scale() {
    let pixels = |scale: f32| {
        let ball =
            scripted(Shape::sphere(scale), move |_| pose([-2.0 * scale, scale, 0.0], [1.0; 3]));
        let actors = [ball, cuboid_at([scale; 3], [0.0, scale, 0.0])];
        Picture::of(&record(0.0, &actors), &small("auto")).pixels
    };
    for scale in [1e-4, 1e-2, 1e5] {
        assert!(difference(&pixels(scale), &pixels(1.0)) < 0.05, "{scale}");
    }
}
