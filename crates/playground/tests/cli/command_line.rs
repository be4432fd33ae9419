use crate::support::{Folder, TWO_ROOMS, position};

#[test]
fn each_headless_frame_is_one_tick_and_needs_no_graphics_adapter() {
    let folder = Folder::new();
    let mut blind = folder.command(TWO_ROOMS, "--headless --frames 2");
    assert!(
        blind
            .env("VK_ICD_FILENAMES", "none")
            .env("WGPU_BACKEND", "vulkan")
            .status()
            .unwrap()
            .success()
    );

    let trace = folder.trace(TWO_ROOMS, "--fly --walk 2 --frames 32");
    assert_eq!(
        trace.iter().map(|line| line["frame"].as_u64().unwrap()).collect::<Vec<_>>(),
        Vec::from_iter(0..32)
    );
    let start = bevy::math::Vec3::new(-0.6, 1.6, 3.0);
    assert!((position(&trace[31], "player").distance(start) - 1.0).abs() < 1e-4);
}

#[test]
fn recording_has_every_frame_and_its_first_is_complete() {
    let folder = Folder::new();
    let trace = folder
        .trace(TWO_ROOMS, "--fly --frames 3 --size 160x90 --record new/film --screenshot last.png");
    assert_eq!(std::fs::read_dir(folder.path("new/film")).unwrap().count(), 3);
    assert!(folder.picture("new/film/00002.png") == folder.picture("last.png"));
    assert!(
        trace.iter().all(|line| line["views"] == 2 && line["frame_ms"].as_f64().unwrap() > 0.0)
    );

    let first = folder.picture("new/film/00000.png");
    assert_eq!(first.dimensions(), (160, 90));
    let [red, _, blue] = first.get_pixel(90, 70).0;
    assert!(blue > red + 30, "the blue room's floor is not seen through the door");
}

#[test]
fn without_a_display_it_renders_a_tour_and_says_where() {
    let folder = Folder::new();
    let output = folder.play(
        "endless-corridor",
        if cfg!(target_os = "linux") {
            "--size 32x18"
        } else {
            "--size 32x18 --tour doorway-tour.gif"
        },
    );
    assert!(String::from_utf8_lossy(&output.stdout).contains("doorway-tour.gif"));
    let tour =
        gif::Decoder::new(std::fs::File::open(folder.path("doorway-tour.gif")).unwrap()).unwrap();
    let frames: Vec<_> = tour.into_iter().map(|frame| frame.unwrap().buffer).collect();
    assert!(frames.len() > 20 && frames[0] != frames[5]);
}
