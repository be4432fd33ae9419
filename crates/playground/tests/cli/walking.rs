use crate::support::{Folder, crossings, position, vector};

#[test]
fn player_walks_the_endless_corridor_at_an_even_pace() {
    let trace = Folder::new().trace("endless-corridor", "--walk 4 --frames 400");
    assert_eq!(crossings(&trace, "player"), ["Ahead>Behind"; 3]);
    for line in &trace[2..] {
        assert!(
            (vector(&line["nodes"]["player"]["velocity"]).length() - 4.0).abs() < 0.01,
            "{line}"
        );
        assert!((position(line, "player").y - 0.86).abs() < 0.01, "{line}");
    }
}

#[test]
fn player_walks_from_the_gallery_through_the_long_tunnel_to_a_wall() {
    let trace = Folder::new().trace("gallery", "--walk 8 --frames 520");
    assert_eq!(
        crossings(&trace, "player"),
        ["long-tunnel>To the gallery", "South mouth>South end", "North end>North mouth"]
    );
    assert!(position(&trace[519], "player").distance(position(&trace[500], "player")) < 1e-3);
}

#[test]
fn player_stays_in_the_room_with_three_corners() {
    let trace = Folder::new().trace("three-corners", "--walk 4 --frames 300");
    assert_eq!(crossings(&trace, "player"), ["North>East"]);
    assert!(trace.iter().map(|line| position(line, "player")).all(|at| at.x <= 0.0 || at.z >= 0.0));
}
