"""Files that use each other, and a picture of all that an artist would miss."""

import bpy

import studio

D = bpy.data


def save(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return path


def reopen(path):
    save(path)
    bpy.ops.wm.open_mainfile(filepath=str(path))


def bring(path, kind, *names, link=False):
    """Appends or links them. Objects are put in the scene."""
    with D.libraries.load(str(path), link=link) as (_, wanted):
        setattr(wanted, kind, list(names))
    for obj in wanted.objects:
        bpy.context.scene.collection.objects.link(obj)
    return getattr(wanted, kind)


def as_library(path, *objects):
    """Saves the file with these in the collection Set, and starts a new one."""
    kit = D.collections.new("Set")
    kit.use_fake_user = True
    for obj in objects:
        kit.objects.link(obj)
    save(path), studio.new_file()
    return path


def instance(path):
    empty = D.objects.new("Set", None)
    empty.instance_type, empty.instance_collection = (
        "COLLECTION",
        bring(path, "collections", "Set", link=True)[0],
    )
    bpy.context.scene.collection.objects.link(empty)
    return empty


def nodes_of(tree):
    nodes = [
        (node.name, node.bl_idname, node.location[:], getattr(node, "target", ""), list(node.keys()))
        for node in tree.nodes
    ]
    links = [
        (*((end.node.name, end.identifier) for end in (each.from_socket, each.to_socket)), each.is_muted)
        for each in tree.links
    ]
    return sorted(nodes), sorted(links)


def snapshot():
    def ours(block):
        return [name for name in block.keys() if name.startswith("petrichor_")]  # noqa: SIM118

    def of_object(obj):
        slots = [(slot.link, slot.name) for slot in obj.material_slots]
        return slots, ours(obj), obj.instance_type, getattr(obj.instance_collection, "name_full", "")

    found = {
        each.name_full: each.node_tree and (nodes_of(each.node_tree), ours(each)) for each in D.materials
    }
    found |= {f"object {obj.name_full}": of_object(obj) for obj in D.objects}
    found |= {f"group {tree.name_full}": nodes_of(tree) for tree in D.node_groups if not tree.use_fake_user}
    found |= {f"image {each.name_full}": 0 for each in D.images if each.type == "IMAGE"}
    return found | {f"{each.id_type} {each.name_full}": ours(each) for each in (*D.collections, *D.scenes)}


def traces():
    """The names of local things that still have something of the weather's."""
    local = [each for kind in (D.materials, D.objects, D.collections, D.scenes) for each in kind]
    marked = [each for each in local if any(name.startswith("petrichor_") for name in each.keys())]  # noqa: SIM118
    trees = (each.node_tree for each in D.materials if each.is_editable and each.node_tree)
    wired = [node for tree in trees for node in tree.nodes if node.type == "GROUP" or node.label]
    named = [each for each in (*D.node_groups, *D.images) if "Weather" in each.name and each.is_editable]
    return [each.name for each in (*(each for each in marked if each.is_editable), *wired, *named)]
