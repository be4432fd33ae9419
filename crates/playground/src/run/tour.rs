use std::{fs::File, io::BufWriter, path::Path, time::Duration};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use doorway_offscreen::Offscreen;

use crate::{
    error::Error,
    level::{Level, Stroll},
    options::Options,
    player::{Player, put_player},
};

const FRAME: Duration = Duration::from_millis(80);
const FRAMES_PER_STROLL: u32 = 40;
/// From 1 for the best colours to 30 for the fastest encoding.
const ENCODER_SPEED: i32 = 10;

pub(super) fn run(level: Level, options: Options, file: &Path) -> Result<(), Error> {
    let size = options.size().as_u16vec2();
    let writer = BufWriter::new(File::create(file).map_err(Error::in_file(file))?);
    let mut gif = gif::Encoder::new(writer, size.x, size.y, &[]).map_err(Error::in_file(file))?;
    gif.set_repeat(gif::Repeat::Infinite).map_err(Error::in_file(file))?;

    let (mut app, target) = super::headless::load(level, Options { fly: true, ..options }, true)?;
    app.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
    let world = app.world_mut();
    let mut strolls: Vec<_> = world
        .query::<(Entity, &Stroll)>()
        .iter(world)
        .map(|(id, &stroll)| (id.index(), stroll))
        .collect();
    strolls.sort_by_key(|&(order, _)| order);

    for (_, stroll) in strolls {
        app.world_mut().resource_mut::<Options>().walk = Some(stroll.speed);
        _ = app.world_mut().run_system_cached_with(put_player, stroll.from);
        for _ in 0..FRAMES_PER_STROLL {
            let picture = app.picture(&target);
            let mut frame = gif::Frame::from_rgb_speed(size.x, size.y, &picture, ENCODER_SPEED);
            frame.delay = (FRAME.as_millis() / 10) as u16;
            gif.write_frame(&frame).map_err(Error::in_file(file))?;

            let world = app.world_mut();
            for mut pose in world.query_filtered::<&mut Transform, With<Player>>().iter_mut(world) {
                pose.rotate_y(stroll.turn * FRAME.as_secs_f32());
            }
        }
    }
    gif.into_inner().map_err(Error::in_file(file))?.into_inner().map_err(Error::in_file(file))?;
    println!(
        "The tour is in {}",
        std::path::absolute(file).map_err(Error::in_file(file))?.display()
    );
    Ok(())
}
