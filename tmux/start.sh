#!/bin/sh
# Starts the monitor. TPM discards all output, so a failure is shown in tmux itself.
# A terminal may have started tmux by its full path, with none on the PATH. The server's own program will do.
if ! command -v tmux >/dev/null; then
    server=${TMUX%,*}
    program=$(readlink "/proc/${server##*,}/exe" || ps -o comm= -p "${server##*,}")
    export PATH="$PATH:${program%/*}"
fi
said=$(/bin/sh "$(dirname "$0")/ccmux" start 2>&1) && exit 0

# While tmux loads its config, nobody is attached yet to see it.
for _ in $(seq 120); do
    tmux has-session 2>&1 | grep -q 'no server\|error connecting' && exit 1
    [ -n "$(tmux list-clients 2>/dev/null)" ] && break
    sleep 0.5
done
# tmux expands both # and % in a message.
text=$(printf '%s\n' "$said" | tail -n 1 | sed 's/[#%]/&&/g')
tmux display-message -d 20000 -- "$text " || tmux display-message "$text "
