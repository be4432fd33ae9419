//! An app that renders, and a race between several.

use std::path::PathBuf;

use bevy::{camera::RenderTarget, log::LogPlugin, prelude::*, render::RenderPlugin};
use bevy_doorway::prelude::*;
use doorway_offscreen::Offscreen;

use crate::timing::race;

pub const SIZE: UVec2 = UVec2::new(960, 540);

#[derive(clap::Args)]
pub struct Options {
    /// Render on a device that draws nothing, which leaves the CPU's share
    #[arg(long, global = true)]
    pub cpu: bool,
    /// Frames to time for each figure [default: 15, or 301 with --cpu]
    #[arg(long, global = true)]
    frames: Option<usize>,
    /// Run only the cases whose name contains this
    #[arg(long, global = true, default_value = "")]
    only: String,
    /// Save what each contender draws in this folder
    #[arg(long, global = true, conflicts_with = "cpu")]
    pictures: Option<PathBuf>,
}

#[derive(Deref, DerefMut)]
pub struct Stage {
    #[deref]
    app: App,
    target: Handle<Image>,
}

pub fn doorway(app: &mut App) {
    app.add_plugins(DoorwayPlugins);
}

impl Options {
    pub fn wants(&self, case: &str) -> bool {
        case.contains(&self.only)
    }

    pub fn frames(&self) -> usize {
        self.frames.unwrap_or(if self.cpu { 301 } else { 15 })
    }

    /// The median milliseconds of a frame on each stage.
    pub fn race(&self, case: &str, stages: &mut [Stage]) -> Vec<f64> {
        stages.iter_mut().for_each(|stage| stage.warm_up());
        let times = race(stages, self.frames(), |stage| stage.frame());
        for ((index, Stage { app, target }), folder) in
            stages.iter_mut().enumerate().zip(self.pictures.iter().cycle())
        {
            let file = folder.join(format!("{case} {index}.png"));
            app.picture(target)
                .save(&file)
                .unwrap_or_else(|error| eprintln!("{}: {error}", file.display()));
        }
        assert!(stages.iter().all(|stage| stage.should_exit().is_none()), "the renderer failed");
        times
    }
}

impl Stage {
    pub fn new(options: &Options, size: UVec2, add_plugins: impl FnOnce(&mut App)) -> Self {
        // Pipelines compile in the background, as in a game.
        let render_creation =
            if options.cpu { doorway_offscreen::device_that_draws_nothing() } else { default() };
        let bevy = doorway_offscreen::plugins().set(RenderPlugin { render_creation, ..default() });
        let mut app = App::new();
        add_plugins(app.add_plugins(bevy.disable::<LogPlugin>()));
        app.start();
        Self { target: app.new_target(size), app }
    }

    pub fn camera(&mut self, pose: Transform) -> EntityWorldMut<'_> {
        self.app.world_mut().spawn((
            Camera3d::default(),
            RenderTarget::from(self.target.clone()),
            pose,
        ))
    }

    /// The share of the screen that each portal view covers.
    pub fn views(&mut self) -> Vec<f64> {
        let world = self.world_mut();
        let mut cameras = world.query::<&PortalViews>();
        let views = cameras.iter(world).flat_map(|views| &views.tree().views);
        views.map(|view| view.sighting.region.pixels(Vec2::ONE)).collect()
    }
}
