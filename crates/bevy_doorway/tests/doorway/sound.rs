use bevy::prelude::*;
use bevy_doorway::{audio::SoundPaths, prelude::*};

use crate::support::{
    assert_near, crossings, server,
    twin::{Joined, Site},
};

/// Three rooms, with doorways 2 m square at `z = 0` and `z = -6`. Returns the listener and the emitter.
fn scene(joined: Joined, listener: Vec3, emitter: Vec3) -> (App, Entity, Entity) {
    let mut app = server(|_| {});
    let mut site = Site::new(app.world_mut(), joined, 7);
    for room in [0, 1] {
        site.doorway(
            [room, room + 1],
            Transform::from_xyz(0.0, 0.0, -6.0 * room as f32),
            &Portal::rectangle(2.0, 2.0),
        );
    }
    let room = |place: Vec3| (-place.z / 6.0).ceil().max(0.0) as usize;
    let listener = site
        .spawn(
            room(listener),
            Transform::from_translation(listener),
            (SpatialListener::default(), Traveler),
        )
        .id();
    let emitter = site
        .spawn(
            room(emitter),
            Transform::from_translation(emitter),
            (PlaybackSettings::LOOP.with_spatial(true), Traveler),
        )
        .id();
    app.update();
    (app, listener, emitter)
}

/// In the listener's own space. Its length sets the gain.
fn heard((app, listener, emitter): &(App, Entity, Entity)) -> Vec3 {
    let listener = app.world().get::<GlobalTransform>(*listener).unwrap();
    listener
        .affine()
        .inverse()
        .transform_point3(app.world().get::<SoundPaths>(*emitter).unwrap().heard_from)
}

#[test]
fn emitter_is_heard_where_and_as_loud_as_through_real_doorways() {
    for emitter in [Vec3::new(0.5, 0.2, -2.0), Vec3::new(-0.8, 0.5, -9.0)] {
        let [real, portals, control] = [Joined::ByDoorways, Joined::ByPortals, Joined::NotAtAll]
            .map(|joined| heard(&scene(joined, Vec3::new(0.3, 0.0, 2.0), emitter)));
        assert_near(portals, real, 0.002 * real.length());
        assert!(control.length() > 3.0 * real.length());
    }
}

#[test]
fn sound_bends_round_the_rim_where_the_straight_line_misses() {
    let (listener, emitter, rim) = (Vec3::new(4.0, 0.0, 4.0), Vec3::new(5.0, 0.0, -3.0), Vec3::X);
    let heard = heard(&scene(Joined::ByPortals, listener, emitter));
    assert_near(heard, (rim - listener) * 2.0, 0.02);
}

#[test]
fn nothing_jumps_when_the_listener_or_the_emitter_crosses() {
    const STEP: f32 = 0.01;
    for listener_moves in [true, false] {
        let (moving, still) = (Vec3::new(0.3, 0.1, 0.505), Vec3::new(2.5, 0.0, -3.0));
        let mut scene = if listener_moves {
            scene(Joined::ByPortals, moving, still)
        } else {
            scene(Joined::ByPortals, still, moving)
        };
        let mover = if listener_moves { scene.1 } else { scene.2 };
        let mut before = heard(&scene);
        for _ in 0..100 {
            let mut pose = scene.0.world_mut().get_mut::<Transform>(mover).unwrap();
            pose.translation = *pose * (Vec3::NEG_Z * STEP);
            scene.0.update();
            assert_near(heard(&scene), before, 2.0 * STEP);
            before = heard(&scene);
        }
        assert_eq!(crossings(&scene.0).len(), 1);
    }
}
