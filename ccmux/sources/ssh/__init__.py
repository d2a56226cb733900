"""The sessions of the hosts in @ccmux-hosts, as their own ccmux reports them."""
