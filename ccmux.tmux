#!/bin/sh
# TPM runs this on every load, and waits for it; so the work goes on in the background.
nohup /bin/sh "$(dirname "$0")/tmux/start.sh" </dev/null >/dev/null 2>&1 &
