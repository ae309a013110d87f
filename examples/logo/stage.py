"""Sets up logo.glb in Blender, ready to render, and saves it as logo.blend."""

from pathlib import Path

import bpy

FPS = 24
FILLER = (0.044, 0.023, 0.107, 1.0)  # #3b2a5c, in linear light.


def stage(glb: Path) -> None:
    """Replaces the open scene with the file's, and adds the lights that it lacks."""
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    bpy.data.batch_remove(list(bpy.data.objects))
    scene = bpy.context.scene
    # glTF counts in seconds, and the importer turns them into frames at the scene's rate.
    scene.render.fps = FPS
    bpy.ops.import_scene.gltf(filepath=str(glb))
    scene.frame_start = 0
    scene.frame_end = round(max(action.frame_range[1] for action in bpy.data.actions))
    scene.frame_set(scene.frame_end)  # No brick is there at frame 0.
    scene.camera = scene.objects["camera"]
    scene.view_settings.view_transform = "Standard"  # The default would dull the logo's colours.

    filler = scene.objects["filler"].children[0].active_material
    filler.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = FILLER

    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.6, 0.63, 0.68, 1.0)
    bpy.ops.object.light_add(type="SUN", rotation=(0.9, 0.0, -0.6))
    bpy.context.object.data.energy = 2.0


if __name__ == "__main__":
    stage(Path("logo.glb"))
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("logo.blend").resolve()))
