"""A stand-in for ssh that runs its command in another World, with no network."""

from tests.support.world import CCMUX


def add_hosts(here, far, *names):
    (far.bin / "ccmux").symlink_to(CCMUX)
    place = f"HOME={far.home} PATH={far.env['PATH']} LANG=C.UTF-8 TMUX={far.socket},0,0"
    script = f'for last; do :; done; echo $$ > {here.root}/link.pid; exec env -i {place} sh -c "exec $last"'
    (here.bin / "ssh").write_text(f"#!/bin/sh\n{script}\n")
    (here.bin / "ssh").chmod(0o755)
    here.option("hosts", " ".join(names))
