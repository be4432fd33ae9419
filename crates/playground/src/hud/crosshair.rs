//! What a window shows of the gun, the lasers and the guards' shots.

use bevy::prelude::*;
use bevy_doorway::prelude::*;

use crate::{
    bots::guard::Shot,
    level::lasers::Laser,
    player::Player,
    player::gun::{ENDS, Gun, Misfire},
};

const BEAM: Color = Color::srgb(1.0, 0.1, 0.05);
const TRACER: Color = Color::srgb(1.0, 0.85, 0.2);
const TRACER_SECONDS: f32 = 0.3;
/// How long a notice stays up.
const NOTICE_SECONDS: f32 = 4.0;

pub struct CrosshairPlugin;

impl Plugin for CrosshairPlugin {
    fn build(&self, app: &mut App) {
        app.add_systems(Startup, spawn_crosshair)
            .add_systems(Update, (fill_halves, show_notices))
            .add_systems(PostUpdate, (draw_beams, draw_shots).after(TransformSystems::Propagate));
    }
}

/// The half of the crosshair for one of the gun's portals. It is filled while that is placed.
#[derive(Component)]
struct Half(usize);

/// Reddens the screen when the player is hit.
#[derive(Component)]
struct Flash;

#[derive(Component, Default)]
struct NoticeBoard {
    until: f32,
}

fn spawn_crosshair(mut commands: Commands) {
    let half = |end: usize, border_radius| {
        let node =
            Node { width: px(8), height: px(16), border: px(2).all(), border_radius, ..default() };
        (Half(end), node, BorderColor::all(ENDS[end].1))
    };
    let centred = Node {
        width: percent(100),
        height: percent(100),
        justify_content: JustifyContent::Center,
        align_items: AlignItems::Center,
        column_gap: px(3),
        ..default()
    };
    let below = Node { position_type: PositionType::Absolute, top: percent(56), ..default() };
    let notice = (
        NoticeBoard::default(),
        Text::default(),
        TextFont::from_font_size(16.0),
        TextShadow { offset: Vec2::ONE, ..default() },
        below,
    );
    commands.spawn((
        Flash,
        centred,
        children![half(0, BorderRadius::left(px(8))), half(1, BorderRadius::right(px(8))), notice],
    ));
}

fn fill_halves(mut halves: Query<(&Half, &mut BackgroundColor)>, gun: Res<Gun>) {
    for (&Half(end), mut fill) in &mut halves {
        fill.0 = gun.portals[end].map_or(Color::NONE, |_| ENDS[end].1);
    }
}

fn show_notices(
    notice: Single<(&mut NoticeBoard, &mut Text)>,
    (mut misfires, mut notices): (MessageReader<Misfire>, MessageReader<super::Notice>),
    time: Res<Time>,
) {
    let (mut notice, mut text) = notice.into_inner();
    let misfires = misfires.read().map(|Misfire(reason)| format!("No portal: {reason}"));
    if let Some(line) = misfires.chain(notices.read().map(|notice| notice.0.clone())).last() {
        (text.0, notice.until) = (line, time.elapsed_secs() + NOTICE_SECONDS);
    } else if time.elapsed_secs() > notice.until && !text.is_empty() {
        text.clear();
    }
}

fn draw_beams(mut gizmos: Gizmos, lasers: Query<&Laser>) {
    for segment in lasers.iter().flat_map(|laser| laser.0.segments()) {
        gizmos.line(segment.start, segment.end, BEAM);
    }
}

fn draw_shots(
    mut gizmos: Gizmos,
    mut shots: MessageReader<Shot>,
    mut flash: Single<&mut BackgroundColor, With<Flash>>,
    (player, time): (Query<(), With<Player>>, Res<Time>),
    mut tracers: Local<Vec<(f32, RayPath)>>,
) {
    let now = time.elapsed_secs();
    tracers.retain(|&(until, _)| now < until);
    tracers.extend(shots.read().map(|shot| (now + TRACER_SECONDS, shot.path.clone())));
    for segment in tracers.iter().flat_map(|(_, path)| path.segments()) {
        gizmos.line(segment.start, segment.end, TRACER);
    }
    let hits =
        tracers.iter().filter(|(_, path)| path.hit.is_some_and(|hit| player.contains(hit.entity)));
    flash.0 = BEAM.with_alpha(hits.map(|(until, _)| 0.3 * (until - now)).fold(0.0, f32::max));
}
