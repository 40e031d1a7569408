"""Local copies of materials that cannot take the weather themselves, and whether either has changed since."""

import bpy
from bpy.types import Material

from ...blender.read import digest
from ...blender.write import traits
from ...nodes import edits, material_outputs, overlay
from ...nodes.builder import IS_MANAGED
from ...props import has_custom
from . import materials

_STAMP = "petrichor_weather_stamp"  # on a copy: the digests of its source and of itself, as it was made


def _digest(material: Material | None) -> str:
    """Leaves out what the weather has put there."""
    if not material:
        return ""
    tree = material.node_tree
    ours = set(materials.nodes_of(material))
    nodes = [node for node in tree.nodes if node not in ours and not node.get(IS_MANAGED)] if tree else []
    return str(digest.of_material(material, [node for node in nodes if not material_outputs.is_ours(node)]))


def new(theirs: Material | None, suffix: str) -> Material:
    """Call `stamp` once it is ready. Any weather that the source has in its own file is taken out."""
    made = overlay.copy_to_lay_on(theirs, suffix, suffix)
    made.use_fake_user = False
    for name in [name for name in made.keys() if name.startswith("petrichor_")]:  # noqa: SIM118
        del made[name]
    if made.asset_data:
        made.asset_clear()
    if material_outputs.tree_of(made) == made.node_tree:
        overlay.upgrade(made.node_tree)
        materials.dry(made)
    edits.name(made)
    return made


def stamp(made: Material, theirs: Material | None) -> None:
    made[_STAMP] = {"dialect": edits.dialect(), "source": _digest(theirs), "own": _digest(made)}


def _stamp_of(made: Material) -> dict[str, str] | None:
    """Returns None if another Blender or release made the copy, whose digests cannot be compared."""
    found = made[_STAMP].to_dict() if has_custom(made, _STAMP) else None
    return found if found and found["dialect"] == edits.dialect() else None


def has_stamp(made: Material) -> bool:
    return bool(_stamp_of(made))


def restamp(made: Material, theirs: Material | None) -> None:
    """For a plain copy that has no valid stamp. If it differs from a fresh one, it counts as edited."""
    fresh = new(theirs, "Fresh")
    made[_STAMP] = {"dialect": edits.dialect(), "source": _digest(theirs), "own": _digest(fresh)}
    bpy.data.materials.remove(fresh)


def is_edited(made: Material) -> bool:
    noted = _stamp_of(made)
    is_changed = noted and noted["own"] != _digest(made)
    return bool(
        edits.is_renamed(made) or is_changed or any(map(traits.is_set_by_hand, materials.nodes_of(made)))
    )


def is_stale(made: Material, theirs: Material | None) -> bool:
    """Tells whether the library has changed since, and the copy has no edit that a new one would lose."""
    noted = _stamp_of(made)
    if theirs and theirs.is_missing:
        return False
    return (not noted or noted["source"] != _digest(theirs)) and not is_edited(made)


def hand_over(made: Material, *marks: str) -> None:
    """Makes an edited copy an ordinary material, which stays in the file even if nothing uses it."""
    for name in (_STAMP, *marks):
        if isinstance(made.get(name), bpy.types.ID):
            made[name] = None  # Or Blender would go on counting it as a user.
        made.pop(name, None)
    made.use_fake_user |= not made.users
