"""Exports one level with each of a designer's habits. Run: blender --background --python export.py"""

from collections.abc import Callable
from math import radians
from pathlib import Path

import bmesh
import bpy
from mathutils import Matrix, Vector

FOLDER = Path(__file__).resolve().parent
Habit = Callable[[bpy.types.Object], None]


def standing(x: float, y: float, degrees: float) -> Matrix:
    turn = Matrix.Rotation(radians(degrees), 4, "Z") @ Matrix.Rotation(radians(90), 4, "X")
    return Matrix.Translation((x, y, 1.3)) @ turn


def portals(fill: str = "NGON") -> list[bpy.types.Object]:
    """Two doors and two round windows, all 2 m by 2.6 m."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    made = []
    poses = [standing(1, -2, 30), standing(40, 7, -110), standing(-5, 3, 0), standing(9, 60, 75)]
    for name, pose in zip(["Door", "Far door", "Window", "Far window"], poses):
        if name.lower().endswith("door"):
            bpy.ops.mesh.primitive_plane_add()
        else:
            bpy.ops.mesh.primitive_circle_add(vertices=16, fill_type=fill)
        portal = bpy.context.object
        portal.name = name
        portal.data.transform(Matrix.Diagonal((1, 1.3, 1, 1)))
        portal.matrix_world = pose
        made.append(portal)
    made[0]["portal_to"], made[2]["portal_to"] = "Far door", "Far window"
    return made


def export(name: str, kind: str = "GLB") -> None:
    path = FOLDER / name
    path.parent.mkdir(exist_ok=True)
    bpy.ops.export_scene.gltf(filepath=str(path), export_format=kind, export_extras=True, export_apply=True)


def rebase(portal: bpy.types.Object, pose: Matrix) -> None:
    """Gives the object another transform, and leaves its mesh where it is."""
    portal.data.transform(pose.inverted() @ portal.matrix_world)
    portal.matrix_world = pose


def applied(portal: bpy.types.Object) -> None:
    rebase(portal, Matrix.Identity(4))


def unapplied_scale(portal: bpy.types.Object) -> None:
    rebase(portal, portal.matrix_world @ Matrix.Diagonal((0.01, 7, 3, 1)))


def far_origin(portal: bpy.types.Object) -> None:
    rebase(portal, Matrix.Translation((150, -80, 20)) @ portal.matrix_world)


def under_parent(portal: bpy.types.Object, scale: Vector) -> None:
    parent = bpy.data.objects.new("Parent", None)
    bpy.context.scene.collection.objects.link(parent)
    parent.matrix_world = portal.matrix_world @ Matrix.Diagonal(scale).to_4x4()
    portal.parent = parent
    portal.matrix_basis = Matrix.Diagonal([1 / abs(axis) for axis in scale]).to_4x4()


def subdivided(portal: bpy.types.Object) -> None:
    mesh = bmesh.new()
    mesh.from_mesh(portal.data)
    bmesh.ops.subdivide_edges(mesh, edges=mesh.edges, cuts=6, use_grid_fill=True)
    mesh.to_mesh(portal.data)
    applied(portal)


def several_materials(portal: bpy.types.Object) -> None:
    subdivided(portal)
    for name in ["Red", "Green", "Blue"]:
        portal.data.materials.append(bpy.data.materials.new(name))
    for face in portal.data.polygons:
        face.material_index = face.index % 3


HABITS: dict[str, Habit] = {
    "clean": lambda portal: None,
    "applied": applied,
    "unapplied-scale": unapplied_scale,
    "far-origin": far_origin,
    "scaled-parent": lambda portal: under_parent(portal, Vector((3, 0.5, 2))),
    "mirrored-parent": lambda portal: under_parent(portal, Vector((-2, 2, 2))),
    "subdivided": subdivided,
    "several-materials": several_materials,
}


def main() -> None:
    for name, habit in HABITS.items():
        for portal in portals():
            habit(portal)
        export(f"{name}.glb")

    portals(fill="TRIFAN")
    export("my levels/fan filled.gltf", "GLTF_SEPARATE")

    door, far_door, window, far_window = portals()
    door.name, far_door.name, window.name, far_window.name = "Tür", "Tür.001", "Fenêtre", "Fenêtre.001"
    # One name is typed with a loose accent, as some keyboards give it. The other is picked.
    door["portal_to"], window["portal_to"] = " Tu\u0308r.001", far_window
    export("names.glb")

    made = portals()
    rooms = bpy.data.collections.new("Rooms")
    for portal in made:
        portal.users_collection[0].objects.unlink(portal)
        rooms.objects.link(portal)
    for height in [0, 100]:
        bpy.ops.object.collection_instance_add(collection="Rooms", location=(0, 0, height))
    export("instances.glb")


main()
