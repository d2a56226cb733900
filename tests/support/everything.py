def everything(world):
    """Options, hooks, keys, variables and titles."""
    shown = [("show-options", "-g"), ("show-options", "-gw"), ("show-options", "-s"), ("list-keys",)]
    shown.append(("list-keys", "-N"))
    shown += [("show-hooks", "-g"), ("show-hooks", "-gw"), ("show-environment", "-gh")]
    shown.append(("list-panes", "-aF", "#{pane_id} #{pane_title} #{pane_height} #{window_name}"))
    for pane in world.tmux("list-panes", "-aF", "#{pane_id}").split():
        shown += [("show-options", scope, "-t", pane) for scope in ("-wH", "-pH", "-H")]
    lines = [line for command in shown for line in world.tmux(*command).split("\n")]
    return [" ".join(line.split()) for line in lines if "@mine-ran" not in line.partition(" ")[0]]
