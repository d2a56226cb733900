"""A stand-in for ssh that runs its command in another World, with no network."""

from tests.support.world import CCMUX


def put_ssh(world, script):
    """Asked for its settings, it has none."""
    (world.bin / "ssh").write_text(f'#!/bin/sh\n[ "$1" = -G ] && exit\n{script}\n')
    (world.bin / "ssh").chmod(0o755)


def add_hosts(here, far, *names, variables=None):
    """The far ~/.rc stands for a start-up file."""
    (far.bin / "ccmux").symlink_to(CCMUX)
    (far.home / ".rc").touch()
    place = f"HOME={far.home} PATH={far.env['PATH']} LANG=C.UTF-8 TERM=screen"
    variables = variables or f"TMUX={far.socket},0,0"
    login = f'exec env -i {place} {variables} sh -c ". ~/.rc; $last"'
    command = 'for last; do :; done; case $last in sh*) last="exec $last"; esac'
    put_ssh(here, f"{command}; echo $$ > {here.root}/link.pid; echo; {login}")
    here.option("hosts", " ".join(names))
