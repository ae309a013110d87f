//! Where the camera goes.

use kuzure_core::frames::{Recording, StreamHeader};
use kuzure_core::math::{Aabb, Vec3};
use kuzure_core::shape::Shape;
use kuzure_render::{Camera, Options, View, view};

use crate::fixtures::*;

fn auto(recording: &Recording) -> View {
    view(recording, &Options::default()).unwrap()
}

fn tower(count: usize, side: f32) -> Vec<Scripted> {
    (0..count)
        .map(|level| cuboid_at([side / 2.0; 3], [0.0, (level as f32 + 0.5) * side, 0.0]))
        .collect()
}

/// The share of the picture's height from the origin up to a height.
fn share(view: &View, height: f32) -> f32 {
    view.project([0.0; 3]).unwrap()[1] - view.project([0.0, height, 0.0]).unwrap()[1]
}

#[test]
fn a_tower_of_any_size_fills_the_picture() {
    for (count, side) in [(100, 1.0), (18, 0.015), (8, 500.0)] {
        let (view, height) = (auto(&record(0.1, &tower(count, side))), count as f32 * side);
        let half = Vec3::new(side, height, side) * 0.5;
        assert!(view.holds(Aabb::from_half_extents(Vec3::new(0.0, half.y, 0.0), half)));
        assert!(share(&view, height) > 0.75);
    }
}

#[test]
fn a_ball_from_afar_and_a_piece_that_flies_off_do_not_shrink_the_subject() {
    let mut actors = tower(30, 1.0);
    actors.push(scripted(Shape::sphere(2.0), |t| pose([500.0 * (t - 1.0), 5.0, 0.0], [0.0; 3])));
    actors
        .push(scripted(Shape::cuboid([0.5; 3]), |t| pose([0.0, 30.5 + 900.0 * t, 0.0], [0.0; 3])));
    assert!(share(&auto(&record(2.0, &actors)), 30.0) > 0.7);
}

#[test]
fn a_lone_ball_is_in_view_all_through_its_throw() {
    let place = |t: f32| [8.0 * t, 0.5 + 9.8 * t - 4.9 * t * t, 0.0];
    let view =
        auto(&record(2.0, &[scripted(Shape::sphere(0.5), move |t| pose(place(t), [0.0; 3]))]));
    let ball =
        |step: u8| Aabb::from_half_extents(place(f32::from(step) / 10.0).into(), Vec3::splat(0.5));
    assert!((0..=20).all(|step| view.holds(ball(step))));
}

#[test]
fn a_planar_world_is_seen_from_the_front() {
    let view = auto(&record_on(&StreamHeader { planar: true, ..header() }, 0.0, &tower(5, 1.0)));
    let back = (Vec3::from(view.eye()) - view.target().into()).normalized();
    assert!(back.x == 0.0 && back.z > 0.99);
}

#[test]
fn a_held_box_is_in_view_whatever_the_recording() {
    let hold = Aabb { min: Vec3::new(10.0, 0.0, -6.0), max: Vec3::new(26.0, 7.0, 6.0) };
    for camera in ["auto", "front", "top", "iso", "200,-30"] {
        for size in [[640, 360], [200, 800]] {
            let options = Options { hold: Some(hold), size, ..small(camera) };
            let early = view(&Recording::default(), &options).unwrap();
            assert!(early.holds(hold) && early.may_see(hold.max.into(), 0.0));
            assert!(!early.may_see([900.0, 0.0, 0.0], 1.0));
            assert_eq!(early, view(&record(0.1, &tower(3, 1.0)), &options).unwrap());
        }
    }
    let zoomed = Options { hold: Some(hold), ..small("0,0,3") };
    assert!(view(&Recording::default(), &zoomed).unwrap_err().to_string().contains("zoom out"));
}

#[test]
fn a_placed_camera_is_where_it_was_put() {
    let view = view(&Recording::default(), &small("8, 4, -12 : 0,1,0 : 50")).unwrap();
    assert!((Vec3::from(view.eye()) - Vec3::new(8.0, 4.0, -12.0)).length() < 1e-4);
    assert_eq!(view.target(), [0.0, 1.0, 0.0]);
    assert!((view.fov().to_degrees() - 50.0).abs() < 1e-3);
}

#[test]
fn a_bad_camera_is_refused_with_its_cause() {
    assert_eq!(" ISO ".parse::<Camera>().unwrap(), "45,35.26".parse().unwrap());
    for (text, cause) in [
        ("", "AZIMUTH,ELEVATION"),
        ("fornt", "front"),
        ("1,2,3,4", "EYE:TARGET"),
        ("nan,0", "azimuth"),
        ("0,91", "elevation"),
        ("0,0,0", "zoom"),
        ("1,2,3:1,2,3", "different"),
        ("inf,0,0:0,0,0", "origin"),
        ("1,2,3:0,0,0:180", "field of view"),
    ] {
        let message = text.parse::<Camera>().unwrap_err().to_string();
        assert!(message.contains(cause), "{text}: {message}");
    }
}

#[test]
fn in_a_small_scene_the_ramp_and_the_ball_on_it_are_in_view() {
    let mut actors = tower(8, 0.5);
    actors.extend([wall([2.0, 0.1, 0.5], [-5.0, 3.0, 0.0]), cuboid_at([0.2; 3], [-6.0, 3.3, 0.0])]);
    let ramp = Aabb::from_half_extents(Vec3::new(-5.0, 3.0, 0.0), Vec3::new(2.0, 0.1, 0.5));
    assert!(auto(&record(0.1, &actors)).holds(ramp));
}

#[test]
fn most_of_a_wide_field_of_rubble_is_in_view() {
    let place = |index: u16, time: f32| {
        let (sin, cos) = (2.4 * f32::from(index)).sin_cos();
        let out = (1.0 + time) * f32::from(index).sqrt();
        [out * cos, 0.5, out * sin]
    };
    let piece = |index| scripted(Shape::cuboid([0.5; 3]), move |t| pose(place(index, t), [0.0; 3]));
    let view = auto(&record(1.0, &(0..1000).map(piece).collect::<Vec<_>>()));
    let seen = (0..1000).filter(|&index| view.may_see(place(index, 1.0), 0.0)).count();
    assert!((850..1000).contains(&seen), "{seen}");
}
