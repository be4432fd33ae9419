use std::time::{Duration, Instant};

use bevy::{camera::RenderTarget, prelude::*, time::TimeUpdateStrategy};
use doorway_offscreen::Offscreen;

use crate::{
    error::Error,
    level::{Level, Progress},
    options::Options,
    player::Screen,
    trace::Trace,
};

pub(super) fn run(level: Level, options: Options) -> Result<(), Error> {
    let draws = options.screenshot.is_some() || options.record.is_some();
    let (mut app, target) = load(level, options.clone(), draws)?;
    for frame in 0..options.frame_limit().unwrap_or(u32::MAX) {
        let files = options.picture_files(frame);
        let start = Instant::now();
        let picture = (!files.is_empty()).then(|| app.picture(&target));
        if picture.is_none() {
            app.frame();
        }
        Trace::write(app.world_mut(), frame, start.elapsed())?;
        app.should_exit().map_or(Ok(()), |_| Err(Error::Renderer))?;
        for (picture, file) in picture.iter().cycle().zip(&files) {
            super::save_picture(picture, file)?;
        }
    }
    Ok(())
}

/// Time stands still until the level is ready to draw. From then on, a frame is one tick.
pub(super) fn load(
    level: Level,
    options: Options,
    draws: bool,
) -> Result<(App, Handle<Image>), Error> {
    let (mut app, target) = start(level, options, draws)?;
    while !app.world().resource::<Progress>().is_ready()? {
        app.frame();
    }
    app.warm_up();
    let_time_run(&mut app);
    Ok((app, target))
}

pub(super) fn start(
    level: Level,
    options: Options,
    draws: bool,
) -> Result<(App, Handle<Image>), Error> {
    let size = options.size();
    let bevy = if draws {
        doorway_offscreen::plugins()
    } else {
        doorway_offscreen::plugins_without_renderer()
    };
    let mut app = super::game(bevy, level, options)?;
    app.start();
    let target = app.new_target(size);
    app.insert_resource(Screen(RenderTarget::from(target.clone())))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
    Ok((app, target))
}

pub(super) fn let_time_run(app: &mut App) {
    let tick = app.world().resource::<Time<Fixed>>().timestep();
    app.insert_resource(TimeUpdateStrategy::ManualDuration(tick));
}
