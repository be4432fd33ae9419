use std::sync::{Arc, OnceLock};

use bevy::{
    prelude::*,
    render::{
        RenderPlugin,
        view::screenshot::{Screenshot, ScreenshotCaptured},
    },
};

use crate::{
    error::Error,
    hud::HudPlugin,
    level::{Level, Progress},
    options::Options,
    trace::Trace,
};

/// Frames between the level being ready and the first frame that counts, for meshes and pipelines
/// to reach the renderer.
const SETTLING_FRAMES: u32 = 5;

/// Outlives the app, which running consumes.
#[derive(Resource, Clone, Default)]
struct Failure(Arc<OnceLock<Error>>);

pub(super) fn run(level: Level, options: Options) -> Result<(), Error> {
    let window = Window { title: "Doorway".into(), resolution: options.size().into(), ..default() };
    let saves_pictures = options.screenshot.is_some() || options.record.is_some();
    let bevy = DefaultPlugins
        .set(WindowPlugin { primary_window: Some(window), ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: saves_pictures, ..default() });
    let failure = Failure::default();
    let exit = super::game(bevy, level, options)?
        .add_plugins(HudPlugin)
        .insert_resource(failure.clone())
        .add_systems(Last, end_frame.pipe(stop_on_failure).after(crate::level::switches::sense))
        .run();
    failure.0.get().cloned().or(exit.is_error().then_some(Error::Renderer)).map_or(Ok(()), Err)
}

fn end_frame(world: &mut World, mut frames_since_ready: Local<u32>) -> Result<(), Error> {
    if !world.resource::<Progress>().is_ready()? {
        return Ok(());
    }
    *frames_since_ready += 1;
    let Some(frame) = frames_since_ready.checked_sub(SETTLING_FRAMES) else { return Ok(()) };

    let options = world.resource::<Options>();
    if options.frame_limit().is_some_and(|limit| frame >= limit) {
        if world.query::<&Screenshot>().iter(world).next().is_none() {
            world.write_message(AppExit::Success);
        }
        return Ok(());
    }
    let files = options.picture_files(frame);
    if !files.is_empty() {
        let save = move |captured: On<ScreenshotCaptured>, failure: Res<Failure>| {
            let picture =
                captured.image.clone().try_into_dynamic().map_err(Error::in_file(&files[0]));
            let saved = picture.map(|picture| picture.into_rgb8());
            let saved = saved.and_then(|picture| {
                files.iter().try_for_each(|file| super::save_picture(&picture, file))
            });
            saved.unwrap_or_else(|error| _ = failure.0.set(error));
        };
        world.spawn(Screenshot::primary_window()).observe(save);
    }
    Trace::write(world, frame, world.resource::<Time<Real>>().delta())
}

fn stop_on_failure(
    In(result): In<Result<(), Error>>,
    failure: Res<Failure>,
    mut exit: MessageWriter<AppExit>,
) {
    result.unwrap_or_else(|error| _ = failure.0.set(error));
    if failure.0.get().is_some() {
        exit.write(AppExit::error());
    }
}
