"""Users, links, consent, audit and erasure."""
