use kuzure_core::frames::{Motion, Track};
use kuzure_core::math::Vec3;
use kuzure_core::shape::{self, Shape};
use kuzure_geometry::contact::{PosedShape, collide};
use kuzure_rewind::Ending;

use crate::targets::{Take, VIEW, takes};

/// The frames up to the formed one in which an actor was present a frame before too.
fn steps(take: &Take, track: &Track) -> impl Iterator<Item = (usize, Motion, Motion)> {
    (1..=take.formed()).filter_map(|frame| Some((frame, track.at(frame - 1)?, track.at(frame)?)))
}

/// The narrowest gap, up to `margin`, between an actor and the floor or any other actor.
fn gap(take: &Take, actor: usize, frame: usize, margin: f32) -> f32 {
    let parts = |track: &Track| {
        let (mut parts, shape) = (Vec::new(), &track.actor().shape);
        if let Some(motion) = track.at(frame) {
            shape::for_each_primitive(shape, &motion.pose, &mut |part, at| parts.push((part, at)))
                .unwrap();
        }
        parts
    };
    let (tracks, mut smallest) = (take.recording.tracks(), margin);
    for (own, at) in parts(&tracks[actor]) {
        if take.recording.header().ground.is_some() {
            smallest = smallest.min(own.bounds(&at).min.y);
        }
        for other in (0..tracks.len()).filter(|&other| other != actor) {
            for (part, pose) in parts(&tracks[other]) {
                let contact =
                    collide(PosedShape::new(own, &at), PosedShape::new(part, &pose), margin, false);
                smallest = contact
                    .iter()
                    .flat_map(|it| it.points())
                    .fold(smallest, |it, point| it.min(point.gap));
            }
        }
    }
    smallest
}

#[test]
fn pieces_enter_an_empty_picture_from_outside_the_view() {
    for take in takes() {
        assert_eq!(take.recording.tracks().len(), take.pieces.len());
        for track in take.recording.tracks() {
            assert!(track.at(0).is_none(), "{}", take.name);
            let first = (0..).find_map(|frame| track.at(frame)).unwrap();
            let mut bounds = shape::bounds(&track.actor().shape, &first.pose);
            let shrink = 1.0 / take.history.report().scale;
            (bounds.min, bounds.max) = (bounds.min * shrink, bounds.max * shrink);
            assert!(!bounds.overlaps(&VIEW), "{}: {bounds:?}", take.name);
        }
    }
}

#[test]
fn every_piece_is_in_its_place_in_the_formed_frame() {
    for take in takes() {
        for (track, &piece) in take.recording.tracks().iter().zip(take.history.order()) {
            let (pose, place) = (track.at(take.formed()).unwrap().pose, take.pieces[piece].pose);
            let miss = pose.position * (1.0 / take.history.report().scale) - place.position;
            assert!(miss.length() < 1e-4, "{}: {miss:?}", take.name);
            assert!(pose.rotation.dot(place.rotation).abs() > 0.99999, "{}", take.name);
        }
    }
}

#[test]
fn only_gravity_acts_on_a_piece_that_touches_nothing() {
    for take in takes() {
        let (dt, gravity) = (take.recording.header().dt, take.recording.header().gravity);
        for (actor, track) in take.recording.tracks().iter().enumerate() {
            for (frame, before, after) in steps(take, track) {
                let velocity_error = after.velocity - before.velocity - gravity * dt;
                let travel = after.pose.position - before.pose.position;
                let position_error = travel - (before.velocity + after.velocity) * (0.5 * dt);
                let is_centred = !matches!(track.actor().shape, Shape::Compound(_));
                let is_free = velocity_error.length() < 1e-3
                    && (position_error.length() < 1e-4 || !is_centred);
                let reach = take.history.report().peak_speed * dt;
                if !is_free && travel != Vec3::ZERO {
                    let near =
                        gap(take, actor, frame, reach).min(gap(take, actor, frame - 1, reach));
                    assert!(near < reach, "{}: actor {actor}, frame {frame}", take.name);
                }
            }
        }
    }
}

#[test]
fn energy_never_rises_on_the_way_to_the_target() {
    for take in takes() {
        let (mut changes, mut total) = (vec![0.0; take.formed() + 1], 0.0);
        for track in take.recording.tracks() {
            total += track.at(take.formed()).unwrap().energy.abs();
            for (frame, before, after) in steps(take, track) {
                changes[frame] += after.energy - before.energy;
            }
        }
        let rise = changes.iter().copied().fold(0.0, f32::max);
        assert!(rise < 2e-3 * total, "{}: {rise} J of {total}", take.name);
    }
}

#[test]
fn pieces_do_not_pass_through_each_other_or_the_floor() {
    for take in takes() {
        let allowed = if take.options.ending == Ending::Rest { 0.01 } else { 0.08 };
        for frame in (0..take.formed()).step_by(3) {
            for actor in 0..take.pieces.len() {
                let depth = -gap(take, actor, frame, 0.0) / take.history.report().scale;
                assert!(depth < allowed, "{}: {depth} m in frame {frame}", take.name);
            }
        }
    }
}

#[test]
fn forward_physics_takes_over_with_no_jump_in_velocity() {
    for take in takes().iter().filter(|take| take.options.ending == Ending::Instant) {
        let header = take.recording.header();
        for track in take.recording.tracks() {
            let [formed, next] = [0, 1].map(|step| track.at(take.formed() + step).unwrap());
            let velocity_error = next.velocity - formed.velocity - header.gravity * header.dt;
            assert!(velocity_error.length() < 0.2, "{}: {velocity_error:?}", take.name);
        }
    }
}

#[test]
fn a_target_at_rest_stays_and_its_pieces_bounced_on_their_way() {
    for take in takes().iter().filter(|take| take.options.ending == Ending::Rest) {
        assert!(take.history.report().impacts > 2 * take.pieces.len(), "{}", take.name);
        for track in take.recording.tracks() {
            let [formed, last] = [0, 30].map(|step| track.at(take.formed() + step).unwrap());
            assert_eq!(formed.velocity, Vec3::ZERO);
            assert!((last.pose.position - formed.pose.position).length() < 0.03, "{}", take.name);
        }
    }
}

#[test]
fn no_piece_comes_to_rest_before_its_supports() {
    for take in takes().iter().filter(|take| take.options.ending == Ending::Rest) {
        let landing = |track: &Track| {
            let formed = track.at(take.formed()).unwrap();
            let moving = (0..take.formed()).rfind(|&frame| track.at(frame) != Some(formed));
            (moving.unwrap(), shape::bounds(&track.actor().shape, &formed.pose))
        };
        let landings: Vec<_> = take.recording.tracks().iter().map(landing).collect();
        for &(frame, mut base) in &landings {
            (base.min.y, base.max.y) = (base.min.y - 0.02, base.min.y - 0.01);
            let mut below = landings.iter().filter(|(_, bounds)| bounds.overlaps(&base));
            assert!(below.all(|&(earlier, _)| earlier < frame), "{}", take.name);
        }
    }
}

#[test]
fn speed_and_spin_stay_under_thirty() {
    for take in takes() {
        let mut spins = Vec::new();
        for track in take.recording.tracks() {
            let motions = || steps(take, track).map(|(_, _, motion)| motion);
            assert!(motions().all(|motion| motion.velocity.length() < 30.0), "{}", take.name);
            spins
                .push(motions().map(|motion| motion.angular_velocity.length()).fold(0.0, f32::max));
        }
        spins.sort_by(f32::total_cmp);
        assert!(spins[spins.len() / 2] < 30.0, "{}: {spins:?}", take.name);
    }
}

#[test]
fn a_planar_past_stays_in_its_plane() {
    for take in takes().iter().filter(|take| take.options.planar) {
        for (_, _, motion) in take.recording.tracks().iter().flat_map(|track| steps(take, track)) {
            let (velocity, spin) = (motion.velocity, motion.angular_velocity);
            assert_eq!([velocity.z, spin.x, spin.y], [0.0; 3], "{}", take.name);
        }
    }
}
