//! Mirrors, the looks of portals, and the debug drawing.

use bevy::prelude::*;
use bevy_doorway::{debug::*, prelude::*};
use doorway_offscreen::Offscreen;

use crate::support::{
    house::eye,
    studio::{Studio, percent_different},
    turned_round,
    twin::{Joined, Site, TOLERANCE, assert_twin_stills},
};

/// A floor from `z = 0` to `z = 4`, with things on it that are not symmetrical.
fn furnish(site: &mut Site, room: usize, mirrored: Transform) {
    // A real room has to be built mirrored, which Bevy draws properly only from mirrored meshes.
    let mut add = |mesh: Mesh, hue| {
        let mut mesh = mesh.scaled_by(mirrored.scale).translated_by(mirrored.translation);
        (mirrored.scale.z < 0.0).then(|| mesh.invert_winding());
        site.mesh(room, default(), mesh, Color::hsl(hue, 0.6, 0.5));
    };
    add(Mesh::from(Cuboid::new(6.0, 0.1, 4.0)).translated_by(Vec3::new(0.0, -0.05, 2.0)), 100.0);
    add(Mesh::from(Cone::new(0.4, 1.4)).translated_by(Vec3::new(-0.9, 0.7, 1.0)), 20.0);
    add(
        Mesh::from(Cuboid::from_length(0.5))
            .rotated_by(Quat::from_rotation_y(0.5))
            .translated_by(Vec3::new(0.8, 1.2, 1.6)),
        220.0,
    );
    site.spawn(
        room,
        Transform::from_translation(mirrored * Vec3::new(0.5, 1.5, 2.0)),
        PointLight { intensity: 1e5, range: 1.99, ..default() },
    );
}

fn mirror(site: &mut Site, room: usize, pose: Transform) {
    if site.joined == Joined::ByPortals {
        site.spawn(room, pose, (Mirror, Portal::rectangle(40.0, 40.0)));
    }
}

fn reflected_at(z: f32) -> Transform {
    Transform::from_xyz(0.0, 0.0, 2.0 * z).with_scale(Vec3::new(1.0, 1.0, -1.0))
}

#[test]
fn facing_mirrors_repeat_the_room() {
    let mut studio = Studio::new();
    studio.insert_resource(PortalQuality::HIGH);
    let build = |site: &mut Site| {
        furnish(site, 0, default());
        mirror(site, 0, default());
        mirror(site, 0, turned_round(Transform::from_xyz(0.0, 0.0, 4.0)));
        for bounce in (1..12u8).filter(|_| site.is_real()).collect::<Vec<_>>() {
            let z = -4.0 * f32::from(bounce);
            furnish(
                site,
                0,
                if bounce % 2 == 1 {
                    reflected_at(z / 2.0 + 2.0)
                } else {
                    Transform::from_xyz(0.0, 0.0, z)
                },
            );
        }
    };
    // Looking down and aside, the row of rooms leaves the picture before it ends.
    let downwards = Transform::from_rotation(Quat::from_rotation_x(-0.45));
    assert_twin_stills(
        &mut studio,
        0,
        build,
        (),
        &[eye(0.0, 3.5, 10.0) * downwards, eye(0.2, 0.05, 40.0) * downwards],
    );
}

#[test]
fn mirror_beyond_a_portal_shows_the_way_back_through_it() {
    let build = |site: &mut Site| {
        site.doorway([0, 1], Transform::from_xyz(0.0, 0.0, 4.0), &Portal::rectangle(40.0, 40.0));
        let behind_the_eye = Transform::from_xyz(0.0, 0.0, 4.0);
        furnish(site, 0, behind_the_eye);
        furnish(site, 1, default());
        mirror(site, 1, default());
        if site.is_real() {
            furnish(site, 1, reflected_at(0.0));
            furnish(site, 1, reflected_at(0.0) * behind_the_eye);
        }
    };
    assert_twin_stills(&mut Studio::new(), 1, build, (), &[eye(0.2, 7.5, 3.0)]);
}

#[test]
fn portal_wears_its_rim_and_opens_and_closes_like_an_iris() {
    let mut studio = Studio::new();
    let mut site = Site::new(studio.world_mut(), Joined::NotAtAll, 0);
    let [entry, exit] = site
        .doorway([0, 1], Transform::from_xyz(0.0, 0.0, -4.0), &Portal::ellipse(2.0, 2.0))
        .unwrap();
    let unlit = |colour: Color| StandardMaterial { unlit: true, ..colour.into() };
    site.block(1, Vec3::NEG_Z * 8.0, Vec3::splat(6.0), unlit(Color::srgb(0.0, 1.0, 0.0)));
    let [rim, closed] = [Color::srgb(1.0, 0.0, 0.0), Color::srgb(0.0, 0.0, 1.0)]
        .map(|colour| Some(site.world.add_asset(unlit(colour))));
    site.world.entity_mut(entry).insert(PortalLook {
        rim,
        closed,
        rim_width: 0.2,
        iris_seconds: 0.25,
        ..default()
    });
    studio.new_camera(default());
    studio.warm_up();

    // The strongest channel at the centre, near the edge, and on the rim.
    let colours_after = |studio: &mut Studio, frames| {
        (1..frames).for_each(|_| studio.frame());
        let picture = studio.shoot();
        [0, 75, 90].map(|x| {
            ["red", "green", "blue"]
                [UVec3::from(picture.get_pixel(240 + x, 135).0.map(u32::from)).max_position()]
        })
    };
    assert_eq!(colours_after(&mut studio, 1), ["blue", "blue", "red"]);
    studio.world_mut().entity_mut(entry).link_portal(exit);
    assert_eq!(colours_after(&mut studio, 8), ["green", "blue", "red"]);
    assert_eq!(colours_after(&mut studio, 12), ["green", "green", "red"]);

    studio.world_mut().entity_mut(entry).insert(Closing);
    assert_eq!(colours_after(&mut studio, 8), ["green", "blue", "red"]);
    assert_eq!(colours_after(&mut studio, 12), ["blue", "blue", "red"]);
    assert!(studio.world().get::<LeadsTo>(exit).is_none());

    let overlay = Some(studio.world_mut().add_asset(unlit(Color::srgba(1.0, 0.0, 0.0, 0.9))));
    studio
        .world_mut()
        .entity_mut(entry)
        .insert(PortalLook { overlay, ..default() })
        .link_portal(exit);
    assert_eq!(colours_after(&mut studio, 20)[..2], ["red", "red"]);
}

#[test]
fn debug_drawing_shows_only_while_its_group_is_enabled() {
    let mut studio = Studio::with(|app| _ = app.add_plugins(PortalDebugPlugin));
    let mut site = Site::new(studio.world_mut(), Joined::ByPortals, 0);
    site.doorway([0, 1], Transform::from_xyz(0.0, 0.0, -4.0), &Portal::rectangle(2.0, 2.0));
    studio.new_camera(default());
    let [on, off] = [true, false].map(|enabled| {
        studio
            .world_mut()
            .resource_mut::<GizmoConfigStore>()
            .config_mut::<PortalGizmos>()
            .0
            .enabled = enabled;
        studio.warm_up();
        studio.shoot()
    });
    assert!(
        off.pixels().all(|pixel| pixel[1] < 60) && percent_different(&on, &off, TOLERANCE) > 0.5
    );
}
